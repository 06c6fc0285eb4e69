"""Proves a side condition wherever the pattern is defined, which is all that an approximation needs.

`abs(x) <= 1` is seldom provable of the operand of `acos`. But where it fails, any result will do.
"""

import math

from rewriter.analysis.ranges import Ranges, narrowed
from rewriter.ir.intervals import Interval
from rewriter.ir.node import postorder
from rewriter.ir.operators import transcendental
from rewriter.ir.operators.logic import AND, OR, SELECT
from rewriter.ir.operators.structure import SPLAT
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import Bindings, holds, substituted
from rewriter.rulebook.side_conditions import UseCount

_UNIT, _NOT_NEGATIVE, _POSITIVE = Interval(-1, 1), Interval(0, math.inf), Interval(math.ulp(0), math.inf)
# Where the first operand lies, if the operation is defined.
_DOMAINS = {
    **dict.fromkeys((transcendental.ASIN, transcendental.ACOS), _UNIT),
    **dict.fromkeys((transcendental.SQRT, transcendental.POW), _NOT_NEGATIVE),
    **dict.fromkeys((transcendental.LOG, transcendental.LOG2, transcendental.INVERSE_SQRT), _POSITIVE),
    transcendental.ACOSH: Interval(1, math.inf),
    transcendental.ATANH: Interval(math.nextafter(-1, 0), math.nextafter(1, 0)),
}


def holds_where_defined(
    instance: Instance, bindings: Bindings, mode: int, ranges: Ranges, users: UseCount | None = None
) -> bool:
    """Whether the side conditions are proved at a match, given that its pattern is defined."""
    if holds(instance, bindings, mode, ranges, users):
        return True
    parts = [x for x in postorder([instance.pattern]) if x.args]
    if any(x.op in (SELECT, AND, OR) or not (x.op.componentwise or x.op is SPLAT) for x in parts):
        return False  # a part may be undefined while the whole is not
    facts = {x: ranges.of(x) for x in bindings.values()}
    for part in (x for x in parts if x.op in _DOMAINS):
        operand = substituted(part.args[0], bindings, mode)
        known = facts.get(operand) or ranges.of(operand)
        facts[operand] = narrowed(known, (_DOMAINS[part.op],) * operand.type.size)
    is_ever_defined = all(x.low <= x.high for range_ in facts.values() for x in range_)
    return is_ever_defined and holds(instance, bindings, mode, Ranges(facts), users)
