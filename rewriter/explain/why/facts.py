"""What the analyses know of a value, in words."""

from collections.abc import Iterable, Iterator

from rewriter.analysis import bit_patterns
from rewriter.analysis.ranges import as_seen_in
from rewriter.explain.why.scene import Scene, listed
from rewriter.explain.wording import range_text
from rewriter.ir.intervals import MAY_BE_UNDEFINED, TRUE, Range, unknown
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.logic import COMPARISONS, GE, LE
from rewriter.ir.shuffle import scalar_of


def facts_of(values: Iterable[Node], mode: int, scene: Scene) -> Iterator[str]:
    """Yield a sentence on each value that is not a constant, and one on all of which nothing is known."""
    strangers = []
    for value in dict.fromkeys(scalar_of(x) or x for x in values if not x.is_constant):
        if facts := list(_facts(value, mode, scene)):
            yield f"{scene.text(value)} {listed(facts)}"
        else:
            strangers.append(scene.text(value))
    if strangers:
        yield f"nothing is known of {listed(strangers, 'or')}"


def order_in(claim: Node, scene: Scene) -> Iterator[str]:
    """Yield the weaker order that is known between the two computed sides of a comparison, if one is."""
    if claim.op in COMPARISONS and not any(x.is_constant for x in claim.args):
        for weaker in (claim.head._replace(op=op)(*claim.args) for op in (LE, GE) if op is not claim.op):
            if set(scene.ranges.compared(weaker)) == {TRUE}:
                yield f"it is known that {scene.text(weaker)}"


def _facts(value: Node, mode: int, scene: Scene) -> Iterator[str]:
    ranges, type_ = scene.ranges, value.type
    range_ = as_seen_in(mode, ranges.of(value))
    if _may_be_undefined(range_):
        source = next(x for x in postorder([value]) if _may_be_undefined(ranges.of(x)))
        yield "may be undefined" + (
            "" if source is value else f", since {scene.text(source, [source])} may be"
        )
        return
    is_whole = type_.kind == "float" and all(ranges.integrality.of(value))
    if is_whole and {x[:2] for x in range_} == {(0, 1)}:
        yield "is 0 or 1"
    else:
        yield from ["is whole"] if is_whole else []
        if any(x[:2] != unknown(type_)[:2] for x in range_):
            yield f"is in {range_text(range_, type_)}"
    if type_.is_integer:
        yield from _known_bits(value, range_, scene)
    if type_.kind == "float" and type_.is_vector and ranges.unit_length.is_unit(value, mode):
        yield "has a length of 1"
    if any(x.taint for x in range_):
        yield "may be NaN"


def _may_be_undefined(range_: Range) -> bool:
    return any(x.taint == MAY_BE_UNDEFINED for x in range_)


def _known_bits(value: Node, range_: Range, scene: Scene) -> Iterator[str]:
    """The bits that are fixed in every component, unless the range alone says as much."""
    bits, mask = bit_patterns.join(scene.ranges.known_bits.of(value)), (1 << value.type.bits) - 1
    if bit_patterns.join(map(bit_patterns.of_interval, range_)).unknown & ~bits.unknown & mask:
        fixed = ((~bits.possible & mask, "clear"), (bits.ones & mask, "set"))
        yield from (f"has the bits {which:#x} {state}" for which, state in fixed if which)
