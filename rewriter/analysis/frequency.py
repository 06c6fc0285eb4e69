"""Static frequency estimation: how often each statement runs, for one run of its function.

A wave takes one arm of a uniform branch. It runs an arm of a divergent one if any invocation takes it.
"""

from collections.abc import Mapping

from rewriter.analysis.dominance import Region
from rewriter.analysis.loops import expected_trips
from rewriter.analysis.uniformity import Uniformity
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.logic import EQ, NE, NOT
from rewriter.ir.program import (
    BREAK,
    CONTINUE,
    DONT_UNROLL,
    UNROLL,
    Block,
    If,
    Loop,
    Return,
    Statement,
    Switch,
)
from rewriter.ir.skeleton import leading_phis

_MOST_FREQUENT = 1 << 20
_EQUAL = 1 / 4  # the chance that a test for equality holds


def statement_frequencies(body: Region, uniformity: Uniformity, trips: Mapping[object, int]) -> list[float]:
    """Return the frequency of each statement, by its order in the body, given the known trip counts."""
    frequencies: list[float] = []

    def visit(region: Region, frequency: float) -> None:
        for statement, inner in zip(region.block, region.inner):
            frequencies.append(frequency)
            factors = _factors(statement, uniformity, trips)
            for each, factor in zip(inner, factors):
                visit(each, min(frequency * factor, _MOST_FREQUENT))
            if isinstance(statement, If):
                frequency *= factors[1] if _skips_the_rest(statement.then) else 1
                frequency *= factors[0] if _skips_the_rest(statement.otherwise) else 1

    visit(body, 1)
    return frequencies


def _factors(statement: Statement, uniformity: Uniformity, trips: Mapping[object, int]) -> list[float]:
    """How often each block of the statement runs, for one run of the statement."""
    match statement:
        case Loop():
            return [1 if _is_unrolled_by_driver(statement) else expected_trips(statement, trips)] * 2
        case If():
            chances = [_chance_of(statement.condition), 1 - _chance_of(statement.condition)]
        case Switch():
            chances = [1 / len(statement.cases)] * len(statement.cases)
        case _:
            return []
    # Neighbours mostly agree, so a wave is taken to make two independent choices.
    return [1 - (1 - chance) ** 2 for chance in chances] if uniformity.diverges(statement) else chances


def _is_unrolled_by_driver(loop: Loop) -> bool:
    """Whether the author asks for unrolling, up to a specialisation constant.

    The driver's CSE then computes each invariant once, and the count may well be 1.
    """
    if UNROLL not in loop.attributes or DONT_UNROLL in loop.attributes:
        return False
    tests = [x.condition for x in loop.body if isinstance(x, If) and BREAK in (*x.then, *x.otherwise)]
    leaves = {x for x in postorder(tests) if x.op is VARIABLE} - set(leading_phis(loop.body))
    return bool(leaves) and all(leaf.detail.is_compile_time for leaf in leaves)


def _chance_of(condition: Node) -> float:
    """The chance that a condition holds, by its operator alone."""
    is_negated = False
    while condition.op is NOT:
        condition, is_negated = condition.args[0], not is_negated
    if condition.op not in (EQ, NE):
        return 1 / 2
    return _EQUAL if (condition.op is EQ) != is_negated else 1 - _EQUAL


def _skips_the_rest(arm: Block) -> bool:
    """Whether it ends in a `return` or a `continue`. A `break` is counted in its loop's trips."""
    return any(isinstance(end, Return) or end is CONTINUE for end in arm[-1:])
