"""What the algebra did, in enough detail to explain it afterwards."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node
from rewriter.rulebook.instance import Instance


class Reason(NamedTuple):
    """What justifies a rewrite: a rule at one match, a named pass, or a rule within a pass.

    With neither, the two sides are written alike.
    """

    pass_name: str = ""
    instance: Instance | None = None
    bindings: Mapping[Node, Node] = {}
    ranges: Ranges | None = None  # that proved the condition, or pinned a value


SAME_TEXT, FOLDED = Reason(), Reason("fold")


class Rewrite(NamedTuple):
    """One replacement of a node with another, and its reason."""

    before: Node
    after: Node
    reason: Reason


class BottomUpPass(NamedTuple):
    """The record of one bottom-up pass over a DAG.

    `forms` maps each node to what it became. `rewrites` is keyed by each node as the pass met it, with its
    operands already replaced. `otherwise` is the reason for any change that is not listed there.
    """

    forms: Mapping[Node, Node]
    rewrites: Mapping[Node, Rewrite] = {}
    otherwise: Reason = FOLDED

    def matches(self) -> Iterable[Rewrite]:
        """Return every rewrite that the pass recorded."""
        return self.rewrites.values()


class Proposal(NamedTuple):
    """A stand-in for a node, with its derivation: a chain of rewrites, and then a bottom-up pass."""

    rewrites: Sequence[Rewrite]
    reduction: BottomUpPass | None = None

    @property
    def node(self) -> Node:
        """The node that may be replaced."""
        return self.rewrites[0].before

    @property
    def stand_in(self) -> Node:
        """The node that may replace it."""
        last = self.rewrites[-1].after
        return self.reduction.forms[last] if self.reduction else last


class Choice:
    """The extractor's choice of how to compute an e-class.

    With `stands_in`, its one part is a stand-in that is computed in its place.
    """

    def __init__(self, class_: Node, node: Node, parts: Sequence["Choice"], stands_in: bool) -> None:
        self.class_, self.node, self.parts, self.stands_in = class_, node, parts, stands_in


class Search(NamedTuple):
    """The record of one saturation, and of what was extracted from it."""

    equations: Sequence[Rewrite]
    proposals: Sequence[Proposal]
    classes: Classes
    choices: Mapping[Node, Choice]  # for each node of the input whose value is still computed
    opaque: Set[Node] = frozenset()  # the nodes that no rule could look into
    stop_reason: str = "saturated"

    @property
    def forms(self) -> dict[Node, Node]:
        """What each node of the input became."""
        return {node: choice.node for node, choice in self.choices.items()}

    def matches(self) -> Iterable[Rewrite]:
        """Return every rewrite that was tried, whether or not it was chosen."""
        reductions = {id(x.reduction): x.reduction for x in self.proposals if x.reduction}
        proposed = (rewrite for proposal in self.proposals for rewrite in proposal.rewrites)
        reduced = (rewrite for reduction in reductions.values() for rewrite in reduction.matches())
        return [*self.equations, *proposed, *reduced]


History = tuple[BottomUpPass | Search, ...]


class Log:
    """The matches of one saturation, as rewrites between plain nodes."""

    def __init__(self) -> None:
        self.equations: dict[tuple[Node, Node], Rewrite] = {}
        self.proposals: dict[tuple[Node, Node], Proposal] = {}

    def add(self, before: Node, after: Node, reason: Reason, is_one_way: bool = False) -> None:
        """Record a match: as a proposal if its rule is one-way, and otherwise as an equation."""
        rewrite = Rewrite(before, after, reason)
        if is_one_way:
            self.proposals.setdefault((before, after), Proposal([rewrite]))
        elif before is not after:
            self.equations.setdefault((before, after), rewrite)
