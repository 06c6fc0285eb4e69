"""The ways to encode floats, each with the solver that suits it."""

from collections.abc import Callable
from typing import NamedTuple

from rewriter.soundness.proof.algebra import Algebra
from rewriter.soundness.proof.extended import ExtendedReals, RoundedReals
from rewriter.soundness.proof.floats import TINY_FLOAT, Floats
from rewriter.soundness.proof.naturals import in_naturals
from rewriter.soundness.proof.reals import Reals
from rewriter.soundness.proof.solver import Engine, by_cases, by_gates, by_polynomials, by_substitution
from rewriter.soundness.proof.terms import (
    Formula,
    Sort,
)


class Theory(NamedTuple):
    """One way to encode floats, and to ask Z3."""

    name: str
    sort: Callable[[list[Formula], int], Sort]  # from a list to state facts in, and the width
    engine: Engine
    rounds: bool = True
    knows_width: bool = False
    restate: Callable[[Formula], Formula] = lambda formula: formula
    is_shortcut: bool = False  # so it proves a goal quickly or never


REALS = Theory("reals", lambda facts, _: Reals(facts), by_cases, rounds=False)
POLYNOMIALS = REALS._replace(engine=by_polynomials)  # which gives up at once on floors and unknown functions
ALGEBRA = Theory("algebra", lambda facts, _: Algebra(facts), by_cases, rounds=False, is_shortcut=True)
EXTENDED_REALS = Theory("extended reals", lambda facts, _: ExtendedReals(facts), by_cases, rounds=False)
ROUNDED_REALS = Theory("rounded reals", RoundedReals, by_cases)
FLOATS = Theory("floats", lambda _, bits: Floats(bits), by_gates, knows_width=True)
NATURALS = FLOATS._replace(name="naturals", engine=by_substitution, restate=in_naturals, is_shortcut=True)
TINY_FLOATS = Theory("tiny floats", lambda *_: Floats(TINY_FLOAT), by_gates)
