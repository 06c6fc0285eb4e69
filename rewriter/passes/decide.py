"""Correlated value propagation: uses a branch's condition in its arms, and after it if one arm leaves.

if (i > 4) { y = min(i, 2); }   ->   if (i > 4) { y = 2; }
"""

from collections.abc import Callable, Iterable

from rewriter.algebra.conditions import PathCondition
from rewriter.analysis.leaf_facts import NO_LEAF_FACTS, LeafFacts
from rewriter.cost.block import BlockCosts
from rewriter.ir.node import Node
from rewriter.ir.program import Block, If, Jump, Return, Statement
from rewriter.ir.skeleton import Rebuilder, walk
from rewriter.rulebook.book import Rulebook
from rewriter.support.scopes import scope_of

_MOST_CONDITIONS = 4  # the innermost


def decide(
    block: Block,
    rulebook: Rulebook,
    costs: BlockCosts,
    can_write: Callable[[Node], bool],
    leaf_facts: LeafFacts = NO_LEAF_FACTS,
) -> Block:
    """Simplify operations by the conditions under which they run.

    The same block is returned unless it gets cheaper: code after the branch may still need the old value.
    """
    if not any(isinstance(statement, If) for statement in walk(block)):
        return block
    decider = _Decider(rulebook, can_write, leaf_facts)
    decided = decider.block(block)
    return decided if decider.has_changed and costs.total(decided) < costs.total(block) else block


class _Decider(Rebuilder):
    def __init__(self, rulebook: Rulebook, can_write: Callable[[Node], bool], leaf_facts: LeafFacts) -> None:
        super().__init__()
        self.has_changed = False
        self._rulebook, self._can_write, self._leaf_facts = rulebook, can_write, leaf_facts
        self._enclosing: list[PathCondition] = []

    def block(self, block: Block, *known: PathCondition) -> list[Statement]:
        depth = len(self._enclosing)
        self._enclosing += known
        with scope_of(self.values):
            rebuilt = super().block(block)
        del self._enclosing[depth:]
        return rebuilt

    def statement(self, statement: Statement) -> Iterable[Statement]:
        statement = self.own(statement)
        if not isinstance(statement, If):
            return [self.inside(statement)]
        holds, fails = (
            PathCondition(statement.condition, truth, self._rulebook, self._can_write, self._leaf_facts)
            for truth in (True, False)
        )
        then, otherwise = self.block(statement.then, holds), self.block(statement.otherwise, fails)
        for arm, afterwards in ((then, fails), (otherwise, holds)):
            if arm and isinstance(arm[-1], Jump | Return):
                self._enclosing.append(afterwards)
        return [statement._replace(then=then, otherwise=otherwise)]

    def changed(self, node: Node) -> Node:
        decided = node
        for condition in self._enclosing[-_MOST_CONDITIONS:]:
            decided = condition.decided(decided)
        self.has_changed |= decided is not node
        return decided
