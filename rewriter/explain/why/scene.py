"""One step of the algebra, with all that is needed to talk about it."""

from collections.abc import Callable, Container, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rewriter.algebra.rounds import Algebra
from rewriter.analysis.ranges import Ranges
from rewriter.cost.pricing import Pricing
from rewriter.egraph.history import BottomUpPass, Reason, Search
from rewriter.explain.derive import Derivation, deriver_for, each_once
from rewriter.explain.why.graphs import PlainGraph
from rewriter.explain.why.matcher import Match
from rewriter.explain.wording import Wording
from rewriter.ir.node import Node, postorder, transform, users_of
from rewriter.ir.operator import VARIABLE
from rewriter.ir.places import base_of
from rewriter.ir.program import INPUT, Variable
from rewriter.rulebook.instance import Instance

_MOST_NAMED = 4


class Request(NamedTuple):
    """The instances of the rule that was asked about, and the options of the run."""

    instances: Sequence[Instance]
    algebra: Algebra
    mode: int  # that the options allow


@dataclass
class Scene:
    """A step, the graph that it worked on, and the conditions that it worked under."""

    request: Request
    step: BottomUpPass | Search
    graph: PlainGraph
    wording: Wording
    ranges: Ranges
    pricing: Pricing
    position: Set[Node]  # the operations of the position, once it is fixed

    def __post_init__(self) -> None:
        # The wording goes on to name later forms. A part of a variable is as short as any name for it.
        self._names = {x: name for x, name in self.wording.names.items() if not x.args or base_of(x).args}

    @cached_property
    def derive(self) -> Callable[[Node], Derivation]:
        """The function that derives what the step made of a node."""
        return deriver_for(self.step)

    @cached_property
    def survivors(self) -> dict[Node, Node]:
        """What each node became, if the step's result still computes its value."""
        forms = self.step.forms
        needed = set(postorder(forms[root] for root in self.graph.roots))
        return {node: form for node, form in forms.items() if form in needed}

    def users(self, node: Node) -> list[Node]:
        """Return the node and all that depends on it, the nearest first."""
        users, reached, seen = users_of(self.graph.order), [node], {node}
        for used in reached:  # which grows as it is read
            reached += [user for user in dict.fromkeys(users.get(used, ())) if user not in seen]
            seen.update(users.get(used, ()))
        return reached

    def fate_of(self, node: Node) -> list[str]:
        """Say what the step made of a node, or else of its nearest user that survived, and by what."""
        node = next(x for x in self.users(node) if x in self.survivors)
        result = self.survivors[node]
        by = rewrites_in_words(move.rewrite.reason for move in each_once([self.derive(node)]))
        return [f"{self.text(node, [node])} became {self.text(result, [result])}, by {by}"] if by else []

    def text(self, node: Node, opened: Container[Node] = ()) -> str:
        """Return a value as GLSL, under the author's names but for the `opened` nodes."""
        return self.wording.text(node, {x: name for x, name in self._names.items() if x not in opened})

    def text_of(self, match: Match) -> str:
        """Return the expression that was matched, written out as far as the pattern reaches."""
        return self.text(match.node, {match.node, *match.operations, *(x.value for x in match.misses)})

    def mode_of(self, match: Match) -> int:
        """Return the mode that a match is tried in. A pattern that only moves values is tried in each."""
        return max(match.modes or (x.mode for x in self.graph.order), key=int.bit_count)


def pattern_text(part: Node) -> str:
    """Return a part of a rule as GLSL."""
    (named,) = transform([part], lambda x: Variable(x.detail, x.type, INPUT).leaf if x.op is VARIABLE else x)
    return Wording([], 100).text(named)


def rewrites_in_words(reasons: Iterable[Reason]) -> str:
    """Return the rules and passes that these reasons name, in words."""
    names = dict.fromkeys(
        f"rule {x.instance.rule.name}" if x.instance else "folding" if x.pass_name == "fold" else x.pass_name
        for x in reasons
    )
    named = [name for name in names if name]
    return listed(named if len(named) <= _MOST_NAMED else [*named[-_MOST_NAMED:], "others"])


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Return words as a list in a sentence."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
