"""The two kinds of procedural rewrite: those that propose a form, and those that apply one in place."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.cost.pricing import Frequencies
from rewriter.egraph.history import Proposal, Reason, Rewrite
from rewriter.ir.node import Node
from rewriter.rulebook.book import Rulebook


class Context(NamedTuple):
    """What a proposing rewrite may consult, besides the DAG."""

    rulebook: Rulebook
    ranges: Ranges
    frequencies: Frequencies
    explains: bool = False  # whether a proposal should spell out each of its steps


class ProposingRewrite(NamedTuple):
    """A rewrite that proposes stand-ins before each saturation. The extractor takes those that pay."""

    name: str  # as `--explain` prints it and `--disable` takes it
    identity: str  # on one line
    summary: str
    propose: Callable[[Sequence[Node], Context], Iterable[Proposal]]
    needs: str = ""  # the rule without which it does nothing, in words

    def proposal(self, node: Node, stand_in: Node) -> Proposal:
        """Return the proposal to replace `node` with `stand_in`, as one step of this rewrite."""
        return Proposal([Rewrite(node, stand_in, Reason(self.name))])


class InPlaceRewrite(NamedTuple):
    """A rewrite that never costs more on any target, so `reduce` applies it without pricing it."""

    name: str
    identity: str
    summary: str
    apply: Callable[[Node, Ranges], Node | None]  # None where it does not apply
    needs: str = ""


ProceduralRewrite = ProposingRewrite | InPlaceRewrite
