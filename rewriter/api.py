"""The functions that the package exports."""

import threading
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rewriter.algebra.rounds import improve
from rewriter.errors import OptionError
from rewriter.glsl.printer import print_dag
from rewriter.glsl.question import read_question
from rewriter.glsl.type_names import type_name
from rewriter.ir.assumptions import facts_from
from rewriter.ir.node import transform
from rewriter.ir.ranges import Ranges
from rewriter.ir.shuffle import normalise
from rewriter.ir.strictness import without_relaxations
from rewriter.settings import Path, listed, load_settings
from rewriter.source import Source

_ONE_AT_A_TIME = threading.Lock()  # the node table and the egglog database belong to the process


class Stats(NamedTuple):
    """Costs are in the target's units. Read the fields by name: later releases may add more."""

    cost_before: float
    cost_after: float
    nodes: int
    iterations: int
    stop_reason: str


class Simplified(NamedTuple):
    """An answer. Read the fields by name: later releases may add more."""

    text: str
    expression: str
    type: str
    inputs: Mapping[str, str]
    stats: Stats

    def __str__(self) -> str:
        return self.text


def simplify(
    text: str,
    *,
    exact: bool = False,
    keep: str | Iterable[str] = (),
    assume: str | Iterable[str] = (),
    target: Path = "scalar",
    rules: Path | Iterable[Path] = (),
    default_rules: bool = True,
    disable: Path | Iterable[Path] = (),
    filename: str = "<text>",
) -> Simplified:
    """The cheapest form found of a GLSL expression, which declarations may precede.

    >>> simplify("max(max(3, a), max(b, 2))").text
    'max(max(3.0, a), b)'

    docs/api.md describes the options. Bad input raises a subclass of `RewriterError`.
    """
    with _ONE_AT_A_TIME:
        settings = load_settings(exact, keep, target, rules, default_rules, disable)
        conditions = [Source("<assume>", condition) for condition in listed(assume)]
        question = read_question(Source(filename, text), conditions, settings.mode)
        facts = facts_from(transform(question.assumptions, normalise))
        if facts is None:
            raise OptionError("the assumptions cannot all hold", conditions[-1].at(0))
        improved = improve([question.root], settings.rulebook, settings.target, Ranges(facts))
        root, *named = without_relaxations([*improved.roots, *question.names])
        printed = print_dag(root, dict(zip(named, question.names.values())), question.taken)
    return Simplified(
        text="\n".join([*printed.temporaries, printed.expression]),
        expression=printed.expression,
        type=type_name(root.type),
        inputs={name: type_name(type_) for name, type_ in question.inputs.items()},
        stats=Stats(improved.cost_before, improved.cost_after, *improved.effort),
    )
