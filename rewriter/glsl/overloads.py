"""Overload resolution, where it depends on the version and the extensions.

A call that a version cannot resolve at all is read as in 4.60, since many compilers accept it.
"""

from collections.abc import Sequence, Set
from typing import NamedTuple

from rewriter.glsl.conversions import converts_implicitly
from rewriter.glsl.dialect import FOR_INTEGERS_LATER, Dialect
from rewriter.ir.program import IN, OUT, Function
from rewriter.ir.types import BOOL, DOUBLE, FLOAT, INT, UINT, Type

_COMPARISONS = ("lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual")


class Overloading(NamedTuple):
    """The overloads and conversions that a compiler has. Where one is missing, integers become floats."""

    has_integer_functions: bool = True  # `abs`, `sign`, `min`, `max` and `clamp`
    has_integer_mix: bool = True
    converts_int_to_uint: bool = True

    def takes_floats(self, name: str, types: Sequence[Type]) -> bool:
        """Return whether a built-in converts these integers to floats, though in 4.60 it would not."""
        is_selection = name == "mix" and len(types) == 3 and types[2].kind == "bool"
        elements = {type_.element for type_ in (types[:2] if is_selection else types)}
        if not (is_selection or name in FOR_INTEGERS_LATER or name in _COMPARISONS) or elements - {INT, UINT}:
            return False
        if len(elements) > 1 and not self.converts_int_to_uint:
            return True
        return (
            not self.has_integer_mix
            if is_selection
            else name in FOR_INTEGERS_LATER and not self.has_integer_functions
        )

    def best(self, overloads: Sequence[Function], types: Sequence[Type]) -> list[Function]:
        """Return the overloads that fit the arguments: only the best, if one is better than all the rest."""
        viable = [x for x in overloads if self._fits(x, types)] or [
            x for x in overloads if Overloading()._fits(x, types)
        ]
        return [a for a in viable if all(a is b or _is_better(a, b, types) for b in viable)] or viable

    def _fits(self, function: Function, types: Sequence[Type]) -> bool:
        return len(function.parameters) == len(types) and all(
            (way == OUT or self._converts(given, x.type)) and (way == IN or self._converts(x.type, given))
            for given, x, way in zip(types, function.parameters, function.directions)
        )

    def _converts(self, source: Type, target: Type) -> bool:
        is_lacking = not self.converts_int_to_uint and (source.element, target.element) == (INT, UINT)
        return converts_implicitly(source, target) and not is_lacking


def overloadings(dialect: Dialect) -> set[Overloading]:
    """Return the rules that a compiler may apply: two, if they depend on an extension that may be off."""
    if dialect.is_es or dialect.version < 120:  # these convert nothing, or else all that 4.60 does
        return {Overloading()}
    # Before 1.50 glslang accepts some of these extensions, and then ignores them.
    certain = dialect.extensions - dialect.uncertain_extensions if dialect.version >= 150 else frozenset()
    return {_on_the_desktop(dialect.version, extensions) for extensions in (certain, dialect.extensions)}


def is_disputed(name: str, types: Sequence[Type], chosen: Type, dialect: Dialect) -> bool:
    """Return whether compilers may not pass the first argument of a built-in as the `chosen` type.

    That is so only for the widths that extensions add, whose overloads and conversions are incomplete.
    """
    elements = {type_.element for type_ in types if type_.is_numeric}
    if dialect.has_every_width or elements <= {BOOL, INT, UINT, FLOAT, DOUBLE}:
        return False
    is_lacking = name.startswith(("bit", "find")) or (dialect.is_es and name.startswith(("dFd", "fwidth")))
    return is_lacking or not dialect.since(450, 310) or chosen.element not in elements


def _on_the_desktop(version: int, extensions: Set[str]) -> Overloading:
    def has(*parts: str) -> bool:
        return "all" in extensions or any(part in name for name in extensions for part in parts)

    return Overloading(
        version >= 130 or has("GL_EXT_gpu_shader4"),
        version >= 450 or has("GL_EXT_shader_integer_mix", "GL_ARB_ES3_1_compatibility"),
        version >= 400 or has("_gpu_shader5", "GL_EXT_shader_explicit_arithmetic_types"),
    )


def _is_better(a: Function, b: Function, types: Sequence[Type]) -> bool:
    """Whether `a` converts some argument better than `b` does, and none worse."""
    pairs = [(given, x.type, y.type) for given, x, y in zip(types, a.parameters, b.parameters)]
    return any(_is_closer(given, x, y) for given, x, y in pairs) and not any(
        _is_closer(given, y, x) for given, x, y in pairs
    )


def _is_closer(given: Type, a: Type, b: Type) -> bool:
    # Extensions differ on how they rank the conversions of other widths, so those are left tied.
    return a != b and (
        a == given or (given.element in (INT, UINT) and (a.element, b.element) == (FLOAT, DOUBLE))
    )
