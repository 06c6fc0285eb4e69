"""What the qualifiers of precision and of memory mean."""

from collections.abc import Iterable, Mapping

from rewriter.ir.node import HIGH, LOW, MEDIUM
from rewriter.ir.types import Type

PRECISIONS = {"highp": HIGH, "mediump": MEDIUM, "lowp": LOW}
CHANGES_UNSEEN = ("volatile", "coherent")  # also as the ends of longer qualifiers


def default_precision(defaults: Mapping[str, int], type_: Type) -> int:
    """`defaults` is what `precision` statements have set, by the type that each names."""
    element = type_.innermost
    return defaults.get("int" if element.is_integer else element.name or element.kind, HIGH)


def changes_unseen(qualifiers: Iterable[str]) -> bool:
    return any(word.endswith(CHANGES_UNSEEN) for word in qualifiers)
