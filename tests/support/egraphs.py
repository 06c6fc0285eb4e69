"""Small float DAGs, and saturation under a few rules that a test writes out."""

from functools import partial

from rewriter.analysis.ranges import Ranges
from rewriter.egraph.budget import Budget
from rewriter.egraph.saturate import saturate
from rewriter.ir.node import RELAXED, apply, filled, variable
from rewriter.ir.operators.arithmetic import ADD, MUL
from rewriter.ir.operators.common import ABS
from rewriter.ir.operators.transcendental import COS, EXP, LOG, SIN
from rewriter.ir.types import FLOAT
from rewriter.rulebook.book import rulebook_of
from rewriter.support.source import Source

A, B, C = (variable(FLOAT, name) for name in "abc")
AMPLE = Budget(passes=1, rounds=1, iterations=10, growth=2, allowance=1000)

number = partial(filled, FLOAT)
add, mul, abs_, sin, cos, exp, log = (
    partial(apply, op, FLOAT, mode=RELAXED) for op in (ADD, MUL, ABS, SIN, COS, EXP, LOG)
)


def saturated(roots, *rules, stand_ins=(), reassociable=(), opaque=frozenset(), budget=AMPLE):
    """Saturate under these rules alone. Nothing checks that they are true."""
    text = "".join(f"rule-{at}: {rule}\n" for at, rule in enumerate(rules))
    rulebook = rulebook_of((Source("egraph.rules", text),), (), ())
    return saturate(roots, stand_ins, reassociable, opaque, rulebook, Ranges(), budget)
