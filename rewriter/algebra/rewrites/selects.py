"""Moves a select through any operation. As rules, this would take one for each operator.

p ? sin(a) : sin(b)   ->   sin(p ? a : b)
sqrt(p ? 4.0 : 9.0)   ->   p ? 2.0 : 3.0
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.analysis.speculation import may_trap
from rewriter.egraph.history import Proposal
from rewriter.ir.node import PRECISION_BITS, Head, Node, postorder
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.transcendental import POW
from rewriter.ir.shuffle import lanes_of, normalise


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    for node in postorder(roots):
        if choice := node if _is_choice(node) else _choice_of_constants_in(node):
            moved = _into_operand(choice) if choice is node else _folded_in_arms(node, choice)
            if moved and context.rulebook.collapsing(choice, choice.type.bits):
                yield SELECTS.proposal(node, moved)


def _is_choice(node: Node) -> bool:
    return node.op is SELECT and node.args[0].type.is_scalar


def _into_operand(choice: Node) -> Node | None:
    condition, yes, no = choice.args
    if yes.symbol != no.symbol or yes.op.moves or yes.mode != choice.mode:
        return None
    if yes.op is POW and yes.args[1] is not no.args[1] and any(map(_has_whole_exponent, (yes, no))):
        return None
    match [at for at, (a, b) in enumerate(zip(yes.args, no.args)) if a is not b]:
        case [at] if yes.args[at].type.is_numeric and not yes.args[at].type.is_matrix:
            # An operand can need more precision than the result, as that of `bitCount` does.
            select = Head(SELECT, yes.args[at].type, choice.mode & ~PRECISION_BITS)
            operand = select(condition, yes.args[at], no.args[at])
            moved = yes.with_args([*yes.args[:at], operand, *yes.args[at + 1 :]])
            # A driver divides by a constant with no division.
            return None if may_trap(moved) and not (may_trap(yes) and may_trap(no)) else moved
    return None


def _has_whole_exponent(power: Node) -> bool:
    """Drivers multiply out such a power, and authors rely on that for a negative base."""
    return any(x.is_constant and x.value[0] % 1 == 0 for x, _ in lanes_of(power.args[1]))


def _choice_of_constants_in(node: Node) -> Node | None:
    match [arg for arg in node.args if not arg.is_constant]:
        case [choice] if _is_choice(choice) and all(arm.is_constant for arm in choice.args[1:]):
            return choice
    return None


def _folded_in_arms(node: Node, choice: Node) -> Node | None:
    if node.op.moves or node.mode != choice.mode or not node.type.is_numeric:
        return None
    condition, *arms = choice.args
    folded = [normalise(node.with_args([arm if x is choice else x for x in node.args])) for arm in arms]
    return (
        choice.head._replace(type=node.type)(condition, *folded)
        if all(x.is_constant for x in folded)
        else None
    )


SELECTS = ProposingRewrite(
    name="selects",
    identity="p ? f(a) : f(b) <=> f(p ? a : b)  for any f; from right to left for constants a and b",
    summary="Moves a select into an operation that both arms share, or folds one into constant arms.",
    propose=_propose,
    needs="a rule that reduces a select to a variable or a constant",
)
