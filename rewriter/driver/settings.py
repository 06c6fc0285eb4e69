"""The options that every way into the optimiser takes, checked and loaded."""

import os
import threading
from collections.abc import Iterable, Sequence

from rewriter.algebra.rounds import Algebra
from rewriter.analysis.ranges import Ranges
from rewriter.cost.load import load_target
from rewriter.egraph.budget import Budget
from rewriter.errors import OptionError, did_you_mean
from rewriter.ir.node import RELAXATIONS, RELAXED, STRICT, Node, transform
from rewriter.ir.shuffle import normalise
from rewriter.passes.settings import Settings
from rewriter.rulebook.load import load_rulebook
from rewriter.support.source import Source

Path = str | os.PathLike[str]

ONE_AT_A_TIME = threading.Lock()  # the node table and the numbers of symbols belong to the process


def load_settings(
    exact: bool,
    keep: str | Iterable[str],
    target: Path,
    rules: Path | Iterable[Path],
    default_rules: bool,
    disable: Path | Iterable[Path],
    budget: Budget,
    explain: bool,
    verify: bool,
) -> Settings:
    mode, rulebook = mode_from(exact, keep), load_rulebook(listed(rules), default_rules, listed(disable))
    return Settings(mode, load_target(os.fspath(target)), Algebra(rulebook, budget, explain), verify)


def mode_from(exact: bool, keep: str | Iterable[str]) -> int:
    mode = STRICT if exact else RELAXED
    for name in (word.strip() for words in listed(keep) for word in words.split(",")):
        if name not in RELAXATIONS:
            hint = did_you_mean(name, RELAXATIONS) or f"; expected {', '.join(RELAXATIONS)}"
            raise OptionError(f"there is no relaxation '{name}' to keep{hint}")
        mode &= ~RELAXATIONS[name]
    return mode


def assumptions_in(assume: str | Iterable[str]) -> list[Source]:
    return [Source("<assume>", text) for text in listed(assume)]


def assumed_ranges(conditions: Sequence[Node], sources: Sequence[Source]) -> Ranges:
    if not conditions:
        return Ranges()
    from rewriter.analysis.assumptions import facts_from

    facts = facts_from(transform(conditions, normalise))
    if facts is None:
        raise OptionError("the assumptions cannot all hold", sources[-1].at(0))
    return Ranges(facts)


def listed(items: Path | Iterable[Path]) -> list[str]:
    """Lets one item stand for a list of one."""
    return [os.fspath(item) for item in ([items] if isinstance(items, str | os.PathLike) else items)]
