"""Simplifies each arm of a select under its condition, and each operand of `&&` or `||` under the other.

    x > 1.0 ? max(x, 0.5) : y   ->   x > 1.0 ? x : y
    i < 0 && (i == 3 || p)      ->   i < 0 && p

The pass of the same name does this for the arms of an `if`.
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.conditions import REWRITE_NAME, PathCondition
from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.analysis.speculation import may_trap
from rewriter.egraph.history import Proposal
from rewriter.ir.node import SPECIALS, Node, postorder
from rewriter.ir.operators.logic import AND, COMPARISONS, NOT, OR, SELECT

_DEEPEST = 4  # operations under an arm of a select, or an operand of `&&` or `||`


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    for node in postorder(roots):
        if node.op is SELECT and node.args[0].type.is_scalar:
            condition, yes, no = node.args
            where_true, where_false = (
                PathCondition(condition, truth, context.rulebook, leaf_facts=context.ranges.leaf_facts)
                for truth in (True, False)
            )
            arms = _decided(yes, where_true, _DEEPEST), _decided(no, where_false, _DEEPEST)
            if (decided := node.with_args([condition, *arms])) is not node:
                yield DECIDE.proposal(node, decided)
        elif node.op in (AND, OR) and node.type.is_scalar:
            yield from (DECIDE.proposal(node, x) for x in _with_an_operand_decided(node, context))


def _with_an_operand_decided(join: Node, context: Context) -> Iterator[Node]:
    """One operand of `&&` matters only where the other is true, and one of `||` only where it is false."""
    for at in (0, 1):
        tested, given = join.args[at], join.args[1 - at]
        if terms := _nearest_terms(given, join, _DEEPEST):
            condition, leaf_facts = join.head.joining(terms), context.ranges.leaf_facts
            path = PathCondition(condition, join.op is AND, context.rulebook, leaf_facts=leaf_facts)
            if (decided := _tests_decided(tested, join, path, _DEEPEST)) is not tested:
                yield join.with_args([given, decided] if at else [decided, given])


def _nearest_terms(node: Node, join: Node, depth: int) -> list[Node]:
    """To assume all of a long chain at each of its links would take quadratic time."""
    if node.head != join.head:
        return [node]
    return [term for arg in node.args for term in _nearest_terms(arg, join, depth - 1)] if depth else []


def _tests_decided(node: Node, join: Node, path: PathCondition, depth: int) -> Node:
    if not depth or join.mode & ~node.mode & SPECIALS:  # a NaN test stays, even where another test implies it
        return node
    if node.op in (AND, OR, NOT):
        return node.with_args([_tests_decided(arg, join, path, depth - 1) for arg in node.args])
    return path.decided(node) if node.op in COMPARISONS else node


def _decided(node: Node, path: PathCondition, depth: int) -> Node:
    if not depth or may_trap(node):  # both arms run, so a limit on a divisor or an index must stay
        return node
    return path.decided(node.with_args([_decided(arg, path, depth - 1) for arg in node.args]))


DECIDE = ProposingRewrite(
    name=REWRITE_NAME,
    identity="p ? a : b => p ? c : d  if a == c wherever p holds, and b == d wherever it does not",
    summary="Simplifies comparisons, limits, signs and divisions under the condition of a select or an if.",
    propose=_propose,
)
