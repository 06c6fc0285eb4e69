"""What the qualifiers of precision and of memory mean."""

from collections.abc import Iterable, Mapping, Set

from rewriter.ir.node import HIGH, LOW, MEDIUM
from rewriter.ir.types import Type

PRECISIONS = {"highp": HIGH, "mediump": MEDIUM, "lowp": LOW}
VOLATILE_QUALIFIERS = ("volatile", "coherent")  # also as the ends of longer qualifiers


def default_precision(defaults: Mapping[str, int], type_: Type) -> int:
    """Return the precision of a declaration that has no qualifier.

    `defaults` is what `precision` statements have set, by the type that each names.
    """
    element = type_.innermost
    return defaults.get("int" if element.is_integer else element.name or element.kind, HIGH)


def is_uniform(qualifiers: Set[str]) -> bool:
    """Return whether a global with these qualifiers has one value for a whole draw or dispatch."""
    is_record = any(word.lower().startswith("layout shaderrecord") for word in qualifiers)  # one for each hit
    is_read_only = {"readonly", "buffer"} <= qualifiers and not (is_volatile(qualifiers) or is_record)
    return is_read_only or not qualifiers.isdisjoint(("uniform", "const"))


def is_volatile(qualifiers: Iterable[str]) -> bool:
    """Return whether the qualifiers say that memory may change between two reads."""
    return any(word.endswith(VOLATILE_QUALIFIERS) for word in qualifiers)
