"""Which values get a variable."""

from rewriter.emit.out_of_ssa import leave_ssa
from rewriter.emit.schedule import DEEPEST_NESTING
from rewriter.ir.program import LOCAL, Name, Store, Variable
from rewriter.ir.types import INT
from tests.support.lowering import LANGUAGE, OUT, A, B, add, mul, printed

PRODUCT = mul(A, B)


def scheduled(block, language=LANGUAGE, keeps_names=True):
    return printed(leave_ssa(block, language, keeps_names))


def test_a_value_with_one_use_is_written_in_place():
    assert scheduled([Store(OUT, add(PRODUCT, A))]) == "out = a * b + a;"


def test_a_value_with_two_uses_gets_a_variable():
    assert scheduled([Store(OUT, add(PRODUCT, PRODUCT))]) == "var t0 = a * b; out = t0 + t0;"


def test_a_value_that_the_language_cannot_declare_is_repeated():
    language = LANGUAGE._replace(can_declare=lambda _: False)
    assert scheduled([Store(OUT, add(PRODUCT, PRODUCT))], language) == "out = a * b + a * b;"


def test_a_named_value_keeps_its_variable_only_on_request():
    block = [Name(Variable("area", INT, LOCAL), PRODUCT), Store(OUT, PRODUCT)]
    assert scheduled(block) == "var area = a * b; out = area;"
    assert scheduled(block, keeps_names=False) == "out = a * b;"


def test_a_long_chain_is_cut_only_where_the_language_nests_it():
    chain = A
    for _ in range(2 * DEEPEST_NESTING):
        chain = add(chain, B)
    assert "var" not in scheduled([Store(OUT, chain)])
    assert "var" in scheduled([Store(OUT, chain)], LANGUAGE._replace(has_symbol=lambda _: False))
