"""All the steps together, for a language that is not GLSL."""

from rewriter.emit.lower import lower
from rewriter.ir.program import BREAK, LOCAL, RESULT, Copies, If, Loop, Merge, Return, Store, Variable
from rewriter.ir.types import INT
from tests.support.lowering import LANGUAGE, ONE, OUT, ZERO, A, add, less, printed, temporary


def test_a_loop_with_phis_gets_its_variables_back():
    source = Variable("total", INT, LOCAL)
    i, total, after = temporary("i"), source.version(RESULT).leaf, source.version(RESULT).leaf
    body = [Merge((i, total)), If(less(i, A), [], [Copies({after: total}), BREAK])]
    loop = Loop(body, [Copies({i: add(i, ONE), total: add(total, i)})], "for", None)
    block = [Copies({i: ZERO, total: ZERO}), loop, Merge((after,)), Store(OUT, after), Return(None)]
    assert printed(lower(block, LANGUAGE, [], keeps_names=True)) == (
        "var total = 0; for (var i = 0; i < a; total = total + i, i = i + 1) { } out = total;"
    )
