"""Uses what the enclosing branches say of the values in their arms.

if (i > 4) { y = min(i, 2); }   ->   if (i > 4) { y = 2; }
"""

from collections.abc import Iterable

from rewriter.algebra.conditions import Knowledge
from rewriter.ir.node import Node
from rewriter.ir.program import Block, If, Statement
from rewriter.ir.skeleton import Rebuilder, walk
from rewriter.passes.cost import Costing
from rewriter.rulebook.book import Rulebook

_MOST_CONDITIONS = 4  # the innermost


def decide(block: Block, rulebook: Rulebook, costing: Costing) -> Block:
    """Returns the same block unless it gets cheaper: code after the branch may need the undecided value."""
    if not any(isinstance(statement, If) for statement in walk(block)):
        return block
    decider = _Decider(rulebook)
    decided = decider.block(block)
    return decided if decider.has_changed and costing.total(decided) < costing.total(block) else block


class _Decider(Rebuilder):
    def __init__(self, rulebook: Rulebook) -> None:
        super().__init__()
        self.has_changed = False
        self._rulebook = rulebook
        self._enclosing: list[Knowledge] = []

    def statement(self, statement: Statement) -> Iterable[Statement]:
        statement = self.own(statement)
        if not isinstance(statement, If):
            return [self.inside(statement)]
        then = self._arm(statement.then, statement.condition, True)
        return [
            statement._replace(
                then=then, otherwise=self._arm(statement.otherwise, statement.condition, False)
            )
        ]

    def _arm(self, arm: Block, condition: Node, truth: bool) -> Block:
        count = len(self.values)
        self._enclosing.append(Knowledge(condition, truth, self._rulebook))
        rebuilt = self.block(arm)
        self._enclosing.pop()
        self.forget_since(count)
        return rebuilt

    def changed(self, node: Node) -> Node:
        decided = node
        for knowledge in self._enclosing[-_MOST_CONDITIONS:]:
            decided = knowledge.decided(decided)
        self.has_changed |= decided is not node
        return decided
