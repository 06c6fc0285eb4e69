"""Where an expression needs parentheses."""

from rewriter.emit.expressions import expression_text
from tests.support.lowering import A, B, add, layout, mul


def test_only_a_looser_operand_or_one_on_the_right_is_parenthesised():
    assert expression_text(add(add(mul(A, B), A), add(A, B)), layout) == "a * b + a + (a + b)"
    assert expression_text(mul(add(A, B), A), layout) == "(a + b) * a"
