"""Intrinsics: the derivatives and texture lookups, as operators that rules can match.

In a body each is a `Call`, which has a position. It is a node only in a rule, and while
`passes/intrinsics/` rewrites one basic block. None can be evaluated in one invocation, so
they are not in the operator table; `rulebook/meaning.py` says what they mean.
"""

from collections.abc import Sequence

from rewriter.ir.node import Node, filled
from rewriter.ir.operator import Operator
from rewriter.ir.program import Call, Statement
from rewriter.ir.types import FLOAT, INT, UINT, Type

INTRINSICS: dict[str, "Intrinsic"] = {}  # by their names in GLSL

# The components of a coordinate, and those of a gradient or an offset.
_SPACES = {
    "2D": (2, 2),
    "3D": (3, 3),
    "Cube": (3, 3),
    "1D": (1, 1),
    "2DArray": (3, 2),
    "CubeArray": (4, 3),
    "1DArray": (2, 1),
}
_SAMPLED = {
    Type("opaque", name=f"{prefix}sampler{space}"): (texel.shaped(4), space)
    for prefix, texel in (("", FLOAT), ("i", INT), ("u", UINT))
    for space in _SPACES
}
SAMPLERS = {type_.name: type_ for type_ in _SAMPLED}

FLOAT_ROLES = ("coordinate", "lod", "bias", "dx", "dy")
ZERO_BY_DEFAULT = ("offset", "bias", "component")

Typing = tuple[Sequence[Type], Type]  # of the operands, and of the result


class Intrinsic(Operator):
    """A built-in function whose result depends on other invocations, or on a texture."""

    kind: str  # the row of a target that prices it
    stem: str  # what it is a variant of
    is_convergent: bool

    def __init__(self, name: str) -> None:
        super().__init__(name, componentwise=False, listed=False)
        INTRINSICS[name] = self

    def typing(self, operands: Sequence[Type]) -> Typing | None:
        """Return the overload for the first operand and the number of operands, if there is one."""
        raise NotImplementedError


class Derivative(Intrinsic):
    """A difference across a 2x2 quad along one axis, or the sum of the magnitudes of those along both."""

    kind, stem, is_convergent = "derivative", "derivative", True

    def __init__(self, name: str, axes: str, grain: str) -> None:
        super().__init__(name + grain)
        self.axes, self.grain = axes, grain  # without a grain, the driver chooses "Fine" or "Coarse"

    def typing(self, operands: Sequence[Type]) -> Typing | None:
        is_typed = len(operands) == 1 and operands[0].kind == "float" and not operands[0].is_matrix
        return (operands, operands[0]) if is_typed else None


class Lookup(Intrinsic):
    """A read of a texture. `roles` name the operands after the sampler.

    Lookups with one `stem` are one function, whose offset, bias and component are zero unless they are given.
    """

    kind = "texture"

    def __init__(self, name: str, roles: str) -> None:
        super().__init__(name)
        self.stem, self.roles = name.removesuffix("Offset"), roles.split()
        self.is_convergent = self.stem == "texture"  # it takes its level of detail from derivatives

    def typing(self, operands: Sequence[Type]) -> Typing | None:
        given = self.roles[: len(operands) - 1]
        if not operands or operands[0] not in _SAMPLED or len(given) != len(operands) - 1:
            return None
        texel, space = _SAMPLED[operands[0]]
        is_complete = set(self.roles[len(given) :]) <= {"bias", "component"}
        lacks_texels = space.startswith("Cube") and not {"offset", "texel"}.isdisjoint(given)
        if (
            not is_complete
            or lacks_texels
            or (self.stem == "textureGather" and space in ("3D", "1D", "1DArray"))
        ):
            return None
        return [operands[0], *(role_type(role, operands[0]) for role in given)], texel

    def completed(self, args: Sequence[Node]) -> list[Node]:
        """Return the operands with a gather's component, which GLSL lets an author leave out."""
        return [*args, *[filled(INT, 0)] * (self.roles[len(args) - 1 :] == ["component"])]

    def extras(self, count: int) -> int:
        """Return how many of `count` operands are an offset or a bias, each of which takes a register."""
        return sum(role in ("offset", "bias") for role in self.roles[: count - 1])


def intrinsic_of(statement: Statement) -> Intrinsic | None:
    """Return the intrinsic that a statement calls, if it calls one."""
    op = statement.intrinsic.op if isinstance(statement, Call) and statement.intrinsic else None
    return op if isinstance(op, Intrinsic) else None


def role_type(role: str, sampler: Type) -> Type:
    """Return the type of a lookup's operand."""
    coordinates, dimensions = _SPACES[_SAMPLED[sampler][1]]
    element = FLOAT if role in FLOAT_ROLES else INT
    if role in ("coordinate", "texel"):
        return element.shaped(coordinates)
    return element.shaped(dimensions) if role in ("dx", "dy", "offset") else element


for _grain in ("", "Fine", "Coarse"):
    Derivative("dFdx", "x", _grain)
    Derivative("dFdy", "y", _grain)
    Derivative("fwidth", "xy", _grain)
Lookup("texture", "coordinate bias")
Lookup("textureOffset", "coordinate offset bias")
Lookup("textureLod", "coordinate lod")
Lookup("textureLodOffset", "coordinate lod offset")
Lookup("textureGrad", "coordinate dx dy")
Lookup("textureGradOffset", "coordinate dx dy offset")
Lookup("texelFetch", "texel level")
Lookup("texelFetchOffset", "texel level offset")
Lookup("textureGather", "coordinate component")
Lookup("textureGatherOffset", "coordinate offset component")
