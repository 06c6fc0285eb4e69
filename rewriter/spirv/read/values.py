"""Reads the instructions that compute values. One for which there is no node becomes an opaque call."""

from collections.abc import Sequence

from rewriter.ir.aggregates import part, part_types, unset
from rewriter.ir.intrinsics import SAMPLERS
from rewriter.ir.node import DOMAIN, FORMAT_BITS_FROM, PRECISION_BITS, Head, Node, apply
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import MUL, NEG
from rewriter.ir.operators.bits import BIT_COUNT, FIND_LSB, SHIFTS
from rewriter.ir.operators.logic import NOT, SELECT
from rewriter.ir.operators.matrix import TRANSPOSE
from rewriter.ir.operators.structure import CONSTRUCT, CONVERT, INDEX, SPLAT, SWIZZLE, VERBATIM
from rewriter.ir.shuffle import gather, lanes_of, logical_copy, normalise, replaced, scalar_of, splat
from rewriter.ir.types import BOOL, FLOAT, Type
from rewriter.spirv import operations
from rewriter.spirv.float_controls import FloatControls
from rewriter.spirv.grammar import GLSL_STD
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.intrinsics import recognised, sampler_name
from rewriter.spirv.operations import (
    BIT_CASTS,
    CONVERSIONS,
    HALF_PACKINGS,
    NAN_AWARE,
    SUBTRACTIONS,
    UNORDERED,
    OpcodeMapping,
)
from rewriter.spirv.read.constants import constructed, has_listed_parts, is_plain_data
from rewriter.spirv.read.operands import OperandReader
from rewriter.spirv.read.program import Program

_CORE = {x.name: x for x in operations.CORE}
_EXTENDED = {x.name: x for x in operations.EXTENDED}
_EXTENDED |= {aware: _EXTENDED[plain] for plain, aware in NAN_AWARE.items()}
# Unlike `%`, OpSMod is defined on negative operands. A rule may take any value there, even one that keeps the
# domain, so a mode of its own stops patterns from joining it with other operations.
_SIGNED_MODULUS = 1 << FORMAT_BITS_FROM
_HALF = Type("float", 16)
_MOST_PARTS_REBUILT = 64  # to insert one, or to copy them all to another layout


class ValueReader(OperandReader):
    """The layer of the reader that turns pure instructions into nodes."""

    def __init__(self, program: Program, header: Instruction, controls: FloatControls) -> None:
        super().__init__(program, header)
        self.controls = controls

    def computed(self) -> Node | None:
        """Return the node for the current instruction, or None if no node can express it."""
        name, operands = self.current.name, self.current.operands
        if mapping := _EXTENDED.get(self.module.extended_name(self.current, GLSL_STD) or ""):
            return self._operation(mapping, [self.value(x) for x in operands[2:]])
        if name in _CORE:
            return self._operation(_CORE[name], [self.value(x) for x in operands])
        if name in SUBTRACTIONS:
            return self._operation(
                _CORE[SUBTRACTIONS[name]], [self.value(x) for x in operands], subtracts=True
            )
        if name in UNORDERED:
            opposite = self._operation(_CORE[UNORDERED[name]], [self.value(x) for x in operands])
            return opposite and _made(NOT, opposite.type, [opposite], opposite.mode)
        if name in CONVERSIONS:
            return self._conversion(self.value(operands[0]), *CONVERSIONS[name])
        match name:
            case "VectorTimesScalar" | "MatrixTimesScalar":
                return self._scaled(*map(self.value, operands))
            case "Bitcast":
                return self._bit_cast(self.value(operands[0]))
            case "Select":
                return self._select(*operands)
            case "SampledImage":
                return apply(VERBATIM, self.result_type, *map(self.value, operands), detail=name)
            case "Undef":
                return unset(self.result_type)
        return self._shuffled(name, operands)

    def intrinsic(self) -> tuple[Head, tuple[int, ...]] | tuple[None, None]:
        instruction = self.current
        is_plain = instruction.group in ("Image", "Derivative") and self.decorations.keys() <= {
            "RelaxedPrecision"
        }
        found = recognised(instruction) if is_plain and instruction.type else None
        operands = [self.operand(instruction.operands[at]) for at in found[1]] if found else []
        types = [x.type for x in operands if isinstance(x, Node)]
        if not found or len(types) < len(operands) or (mode := self._mode(self.result_type, FLOAT)) is None:
            return None, None
        op, sampler = found[0], None
        if op.kind == "texture":
            # Its relaxed precision is its result's, and must not reach a new coordinate.
            sampler, mode = self._sampler(types[0]), mode & ~PRECISION_BITS
            types[0] = sampler
        if op.typing(types) != (types, self.result_type):
            return None, None
        return Head(op, self.result_type, mode, sampler), found[1]

    def _sampler(self, handle: Type) -> Type:
        """Return the type of GLSL's sampler for an image or a sampled image, or else the handle's own."""
        if handle.kind != "opaque":
            return handle
        image = self.types.declaration_of(handle)
        image = (
            self.module.definitions.get(image.operands[0], image)
            if image.name == "TypeSampledImage"
            else image
        )
        is_image = image.name == "TypeImage"
        return SAMPLERS.get(sampler_name(image, self.result_type.kind), handle) if is_image else handle

    def _mode(self, *types: Type) -> int | None:
        """Return the mode of an operation on these types, or None if the operator table lacks it."""
        widths = [x.bits for x in types if x.kind == "float"]
        if not all(x.is_numeric for x in types) or not self.controls.unmodelled_widths.isdisjoint(widths):
            return None
        return self.controls.mode(widths, self.decorations)

    def _operation(self, mapping: OpcodeMapping, args: list[Node], subtracts: bool = False) -> Node | None:
        op, wanted = mapping.op, self.result_type
        packed = [_HALF] if mapping.name in HALF_PACKINGS else []
        mode = self._mode(wanted, *packed, *(arg.type for arg in args))
        if mode is None or not args:
            return None
        if mapping.name == "SMod":
            mode = mode & ~DOMAIN | _SIGNED_MODULUS
        first, kind = args[0].type, mapping.kind
        if kind == "integer":
            follows_result = wanted.is_integer and op not in (BIT_COUNT, FIND_LSB)
            kind = wanted.kind if follows_result else first.kind if first.is_integer else "int"
        assert op.signature is not None
        first = first._replace(kind=kind)
        typing = op.signature(first.element, [first, *(arg.type for arg in args[1:])])
        pairs = [*zip((arg.type for arg in args), typing[0]), (wanted, typing[1])] if typing else []
        if not typing or not all(_is_like(given, expected) for given, expected in pairs):
            raise self.malformed("has operands of the wrong types")
        if any(given.bits != expected.bits for given, expected in pairs):
            return None
        args = [_with_sign(arg, type_.kind, mode) for arg, type_ in zip(args, typing[0])]
        if op in SHIFTS and args[1].is_constant:
            args[1] = _with_sign(args[1], "int", mode)
        if subtracts:
            args[1] = _made(NEG, typing[1], args[1:], mode)
        return _with_sign(_made(op, typing[1], args, mode), wanted.kind, mode)

    def _scaled(self, whole: Node, scalar: Node) -> Node | None:
        if (mode := self._mode(whole.type, scalar.type)) is None:
            return None
        if scalar.type != whole.type.element or scalar.type.kind != "float":
            raise self.malformed("has operands of the wrong types")
        return _made(MUL, whole.type, [whole, splat(scalar, whole.type)], mode)

    def _conversion(self, value: Node, source: str, destination: str) -> Node | None:
        wanted = self.result_type
        if (mode := self._mode(wanted, value.type)) is None:
            return None
        given, natural = value.type._replace(kind=source), wanted._replace(kind=destination)
        if (
            not (_is_like(value.type, given) and _is_like(wanted, natural.shaped(given.rows)))
            or given.is_matrix
        ):
            raise self.malformed("has operands of the wrong types")
        signed = _with_sign(value, source, mode)
        return _with_sign(
            signed if given == natural else _made(CONVERT, natural, [signed], mode), wanted.kind, mode
        )

    def _bit_cast(self, value: Node) -> Node | None:
        given, wanted = value.type, self.result_type
        mode = self._mode(given, wanted)
        if mode is None or given._replace(kind=wanted.kind) != wanted or given.is_matrix:
            return None
        if given.is_integer and wanted.is_integer:
            return _with_sign(value, wanted.kind, mode)
        cast = BIT_CASTS.get((given.kind, wanted.kind))
        return _made(cast, wanted, [value], mode) if cast and given.bits == 32 else None

    def _select(self, *operands: int) -> Node | None:
        type_ = self.result_type
        if not is_plain_data(type_):
            return None
        condition, yes, no = self.value(operands[0]), *(self.value(x, type_) for x in operands[1:])
        if condition.type not in (BOOL, BOOL.shaped(type_.rows if type_.is_vector else 1)):
            raise self.malformed("has a condition of the wrong type")
        mode = self._mode(type_) if type_.is_numeric else self._mode()
        return (
            None if mode is None else _made(SELECT, type_, [scalar_of(condition) or condition, yes, no], mode)
        )

    def _shuffled(self, name: str, operands: Sequence[int]) -> Node | None:
        match name:
            case "CompositeConstruct" if has_listed_parts(self.result_type):
                whole = constructed(self.result_type, [self.value(x) for x in operands], self.current)
                return self._as_transpose(whole) or whole
            case "CompositeExtract":
                value = self.value(operands[0])
                for position in operands[1:]:
                    value = normalise(self.part_of(value, position))
                return value
            case "CompositeInsert":
                return self._inserted(self.value(operands[0]), self.value(operands[1]), operands[2:])
            case "VectorShuffle":
                return self._vector_shuffle(self.value(operands[0]), self.value(operands[1]), operands[2:])
            case "VectorExtractDynamic":
                vector, index = map(self.value, operands)
                return normalise(self.item_of(vector, index)) if vector.type.is_vector else None
            case "CopyLogical":
                value = self.value(operands[0])
                if not _match_logically(value.type, self.result_type):
                    raise self.malformed("copies between types that do not match")
                return _copied_as(value, self.result_type)
        return None

    def _as_transpose(self, matrix: Node) -> Node | None:
        """Recognise a transpose that is written component by component, as Slang writes it."""
        mode = self._mode(matrix.type)
        if matrix.op is not CONSTRUCT or not matrix.type.is_matrix or mode is None:
            return None
        rows = [gather(lanes) for lanes in zip(*map(lanes_of, matrix.args))]
        if any(row.op in (CONSTRUCT, SWIZZLE, SPLAT) or row.is_constant for row in rows):
            return None
        flipped = matrix.type.shaped(matrix.type.columns, matrix.type.rows)
        return _made(TRANSPOSE, matrix.type, [_made(CONSTRUCT, flipped, rows, mode)], mode)

    def part_of(self, whole: Node, position: int) -> Node:
        """Return the member or element at a literal position, which must be in range."""
        type_ = whole.type
        count = len(type_.members) if type_.kind == "struct" else type_.length or position + 1
        if type_.is_scalar or not (type_.is_numeric or type_.members) or not 0 <= position < count:
            raise self.malformed(f"asks for part {position}, which there is not")
        return part(whole, position)

    def item_of(self, whole: Node, index: Node) -> Node:
        """Return the member or element at an index that is a value, as in an access chain."""
        if not (index.type.is_scalar and index.type.is_integer):
            raise self.malformed("has an index that is not an integer")
        if whole.type.kind == "struct":
            return self.part_of(whole, int(index.value[0]) if index.is_constant else -1)
        self.part_of(whole, 0)
        is_small = index.is_constant and abs(index.value[0]) < 1 << 31
        return part(whole, int(index.value[0])) if is_small else apply(INDEX, whole.type.item, whole, index)

    def _inserted(self, value: Node, whole: Node, positions: Sequence[int]) -> Node | None:
        steps, inner = [], whole
        for position in positions:
            if inner.type.kind == "array" and not 0 < inner.type.length <= _MOST_PARTS_REBUILT:
                return None
            inner = self.part_of(inner, position)
            steps.append(inner)
        if inner.type != value.type:
            raise self.malformed("inserts a value of the wrong type")
        return replaced(whole, steps, value)

    def _vector_shuffle(self, a: Node, b: Node, components: Sequence[int]) -> Node | None:
        if not (a.type.is_vector and b.type.is_vector and self.result_type.is_vector):
            return None
        lanes = dict(enumerate(lanes_of(a) + lanes_of(b))) | {
            operations.UNDEFINED_COMPONENT: (unset(a.type.element), 0)
        }
        if a.type.element != b.type.element or not components or not all(x in lanes for x in components):
            raise self.malformed("asks for components that there are not")
        return gather([lanes[component] for component in components])


def _match_logically(a: Type, b: Type) -> bool:
    if a == b or not (a.members and b.members):
        return a == b
    is_same_shape = (a.kind, a.length, len(a.members)) == (b.kind, b.length, len(b.members))
    return is_same_shape and all(_match_logically(x, y) for (_, x), (_, y) in zip(a.members, b.members))


def _copied_as(value: Node, type_: Type) -> Node:
    """Return the value in another layout. A small one is rebuilt, so that its parts can be seen."""
    if value.type == type_ or not is_plain_data(type_, _MOST_PARTS_REBUILT):
        return logical_copy(value, type_)
    parts = (_copied_as(normalise(part(value, at)), x) for at, x in enumerate(part_types(type_)))
    return normalise(apply(CONSTRUCT, type_, *parts))


def _made(op: Operator, type_: Type, args: Sequence[Node], mode: int) -> Node:
    return normalise(apply(op, type_, *args, mode=mode))


def _is_like(given: Type, expected: Type) -> bool:
    """Whether they differ at most in width, and in the sign of an integer."""
    is_same_kind = given.kind == expected.kind or (given.is_integer and expected.is_integer)
    return is_same_kind and (given.rows, given.columns) == (expected.rows, expected.columns)


def _with_sign(value: Node, kind: str, mode: int) -> Node:
    """Convert an integer to this signedness, which SPIR-V puts in instructions and the IR in types."""
    if value.type.kind == kind:
        return value
    type_ = value.type._replace(kind=kind)
    if value.op is CONVERT and value.args[0].type == type_:
        return value.args[0]
    return _made(CONVERT, type_, [value], mode)
