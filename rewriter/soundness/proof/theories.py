"""The ways to encode floats, each with the solver that suits it."""

from collections.abc import Callable
from typing import NamedTuple

from rewriter.soundness.proof.algebra import PolynomialReals
from rewriter.soundness.proof.extended import ExtendedReals, RoundedReals
from rewriter.soundness.proof.floats import TINY_FLOAT, Floats
from rewriter.soundness.proof.naturals import in_naturals
from rewriter.soundness.proof.reals import ExactReals
from rewriter.soundness.proof.solver import (
    Engine,
    by_bit_blasting,
    by_polynomials,
    by_smt_core,
    by_substitution,
)
from rewriter.soundness.proof.terms import (
    Formula,
    Sort,
)


class Theory(NamedTuple):
    """One encoding of floats, with the solver to use for it."""

    name: str
    sort: Callable[[list[Formula], int], Sort]  # from a list to state facts in, and the width
    engine: Engine
    rounds: bool = True
    knows_width: bool = False
    restate: Callable[[Formula], Formula] = lambda formula: formula
    is_shortcut: bool = False  # so it proves a goal quickly or never


REALS = Theory("reals", lambda facts, _: ExactReals(facts), by_smt_core, rounds=False)
POLYNOMIALS = REALS._replace(engine=by_polynomials)  # which refuses floors and uninterpreted functions
ALGEBRA = Theory(
    "algebra", lambda facts, _: PolynomialReals(facts), by_smt_core, rounds=False, is_shortcut=True
)
EXTENDED_REALS = Theory("extended reals", lambda facts, _: ExtendedReals(facts), by_smt_core, rounds=False)
ROUNDED_REALS = Theory("rounded reals", RoundedReals, by_smt_core)
FLOATS = Theory("floats", lambda _, bits: Floats(bits), by_bit_blasting, knows_width=True)
NATURALS = FLOATS._replace(name="naturals", engine=by_substitution, restate=in_naturals, is_shortcut=True)
TINY_FLOATS = Theory("tiny floats", lambda *_: Floats(TINY_FLOAT), by_bit_blasting)
