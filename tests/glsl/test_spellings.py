"""The table of GLSL's spellings, against the operator table."""

from rewriter.glsl.spellings import SPELLINGS, Spelling, spelling_of
from rewriter.glsl.syntax.expressions import PRECEDENCE
from rewriter.ir.operators import OPERATORS


def test_the_table_has_one_entry_for_each_operator():
    assert SPELLINGS.keys() == OPERATORS.keys()


def test_only_what_glsl_lacks_has_a_signature_and_no_spelling():
    unspelt = {op.name for op in OPERATORS.values() if op.signature and spelling_of(op) == Spelling()}
    assert unspelt == {"truncated_rem", "ordered_ne"}


def test_whatever_is_spelt_has_a_signature_to_be_read_by():
    assert all(op.signature for op in OPERATORS.values() if spelling_of(op) != Spelling())


def test_the_symbols_are_those_that_the_parser_knows():
    symbols = {spelling.symbol for spelling in SPELLINGS.values() if spelling.symbol}
    assert symbols == {*PRECEDENCE, "!", "~", "?:"}
