"""The names that locals take."""

from rewriter.emit.names import Namer


def test_a_name_that_is_not_free_is_numbered():
    namer = Namer({"x", "t0"})
    assert [namer.take(wanted) for wanted in ("x", "x", "y", "")] == ["x_1", "x_2", "y", "t1"]


def test_a_name_is_free_again_after_its_scope():
    namer = Namer(set())
    with namer.scope():
        namer.take("x")
    assert namer.take("x") == "x"
