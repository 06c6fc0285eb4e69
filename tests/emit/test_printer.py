"""Where locals are declared, and how branches are printed."""

from rewriter.ir.program import Comment, If, Return, Store
from tests.support.lowering import OUT, A, B, P, less, printed, temporary


def test_a_local_of_one_arm_is_declared_in_it():
    x = temporary("x")
    assert printed([If(P, [Store(x, A), Store(OUT, x)], [])]) == "if (p) { var x = a; out = x; }"


def test_a_local_that_outlives_a_branch_is_declared_before_it():
    x = temporary("x")
    block = [If(P, [Store(x, A)], [Store(x, B)]), Return(x)]
    assert printed(block) == "var x; if (p) { x = a; } else { x = b; } return x;"


def test_an_empty_first_arm_negates_the_condition():
    assert printed([If(less(A, B), [], [Store(OUT, A)])]) == "if (a >= b) { out = a; }"


def test_a_lone_branch_in_an_else_is_chained():
    block = [If(P, [Return(A)], [If(less(A, B), [Return(B)], [])])]
    assert printed(block) == "if (p) { return a; } else if (a < b) { return b; }"


def test_a_trailing_comment_follows_the_next_statement():
    assert printed([Comment("// why", trails=True), Store(OUT, A)]) == "out = a; // why"
