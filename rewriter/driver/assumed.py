"""The ranges that `--assume` gives."""

from collections.abc import Iterable, Sequence

from rewriter.analysis.ranges import Ranges
from rewriter.errors import OptionError
from rewriter.ir.node import Node, transform
from rewriter.ir.shuffle import normalise
from rewriter.support.source import Source


def assumed_ranges(conditions: Sequence[Node], sources: Sequence[Source]) -> Ranges:
    """A range analysis that takes these conditions to hold. `sources` locates the error if they cannot."""
    if not conditions:
        return Ranges()
    from rewriter.analysis.assumptions import facts_from

    facts = facts_from(transform(conditions, normalise))
    if facts is None:
        raise OptionError("the assumptions cannot all hold", sources[-1].at(0))
    return Ranges(facts)


def as_options(conditions: Iterable[str]) -> list[str]:
    """Spell each condition as the option that gives it."""
    return [f"--assume '{text}'" for text in conditions]
