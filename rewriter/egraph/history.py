"""What the algebra did, in enough detail to explain it afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node
from rewriter.rulebook.instance import Instance


class Reason(NamedTuple):
    """A rule at one match, or else a pass. With neither, the two sides are written alike."""

    pass_name: str = ""
    instance: Instance | None = None
    bindings: Mapping[Node, Node] = {}
    ranges: Ranges | None = None  # that proved the condition, or pinned a value


RESPELT, FOLDED = Reason(), Reason("fold")


class Rewrite(NamedTuple):
    before: Node
    after: Node
    reason: Reason


class Sweep(NamedTuple):
    """One pass from the leaves up. `rewrites` has each node as it was met, with its operands changed."""

    forms: Mapping[Node, Node]
    rewrites: Mapping[Node, Rewrite] = {}
    otherwise: Reason = FOLDED

    def matches(self) -> Iterable[Rewrite]:
        return self.rewrites.values()


class Proposal(NamedTuple):
    """A one-way edge: a chain of rewrites, and then a sweep over where it ends."""

    rewrites: Sequence[Rewrite]
    sweep: Sweep | None = None

    @property
    def node(self) -> Node:
        return self.rewrites[0].before

    @property
    def stand_in(self) -> Node:
        last = self.rewrites[-1].after
        return self.sweep.forms[last] if self.sweep else last


class Choice:
    """How the extractor computes a class. With `stands_in`, its one part does so in its place."""

    def __init__(self, class_: Node, node: Node, parts: Sequence["Choice"], stands_in: bool) -> None:
        self.class_, self.node, self.parts, self.stands_in = class_, node, parts, stands_in


class Search(NamedTuple):
    """One saturation, and what was extracted from it."""

    equations: Sequence[Rewrite]
    offers: Sequence[Proposal]
    classes: Classes
    choices: Mapping[Node, Choice]  # for each node of the input whose value is still computed

    @property
    def forms(self) -> dict[Node, Node]:
        return {node: choice.node for node, choice in self.choices.items()}

    def matches(self) -> Iterable[Rewrite]:
        """All that was tried, whether or not it was chosen."""
        sweeps = {id(offer.sweep): offer.sweep for offer in self.offers if offer.sweep}.values()
        offered = (rewrite for offer in self.offers for rewrite in offer.rewrites)
        return [*self.equations, *offered, *(rewrite for sweep in sweeps for rewrite in sweep.matches())]


History = tuple[Sweep | Search, ...]


class Log:
    """Collects each match of one saturation, as an equation between plain nodes."""

    def __init__(self) -> None:
        self.equations: dict[tuple[Node, Node], Rewrite] = {}
        self.offers: dict[tuple[Node, Node], Proposal] = {}

    def add(self, before: Node, after: Node, reason: Reason) -> None:
        rewrite = Rewrite(before, after, reason)
        if reason.instance and reason.instance.is_one_way:
            self.offers.setdefault((before, after), Proposal([rewrite]))
        elif before is not after:
            self.equations.setdefault((before, after), rewrite)
