"""Finds the relaxations in an `ignoring` clause that a true rule does not need."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rewriter.ir.node import RELAXATIONS, postorder
from rewriter.ir.operators import arithmetic, common, logic, structure, transcendental
from rewriter.soundness.check import CheckOptions, CheckResult, check
from rewriter.soundness.named_rule import NamedRule
from rewriter.soundness.verdict import Verdict

_EFFORT_FACTOR = 4  # times the effort of the rule's own check, since finding nothing is reported

# The operators on floats whose result IEEE 754 fixes. A driver may compute any other in a way of its own.
_FIXED_BY_IEEE = {
    *(arithmetic.NEG, arithmetic.ADD, arithmetic.MUL, arithmetic.DIV, arithmetic.FMA, transcendental.SQRT),
    *(common.ABS, common.SIGN, common.FLOOR, common.CEIL, common.TRUNC, common.ROUND_EVEN),
    *(common.MIN, common.MAX, common.CLAMP, common.STEP, structure.CONVERT, logic.SELECT),
}


class UnusedRelaxations(NamedTuple):
    """The names of relaxations that a rule does not need, and whether it is proved without them."""

    names: tuple[str, ...]
    is_proved: bool


def unused_relaxations(
    named_rule: NamedRule, verdict: Verdict, options: CheckOptions
) -> UnusedRelaxations | None:
    """Return the largest set of relaxations that can be dropped together, if there is one.

    A relaxation that the rule's proof needs is kept, even if the tests pass without it.
    """
    rule_text = named_rule.text

    def check_without(names: Sequence[str], options: CheckOptions) -> CheckResult:
        kept = rule_text.relaxations & ~sum(RELAXATIONS[name] for name in names)
        return check(rule_text._replace(relaxations=kept).compiled(), options)

    declared = [name for name, bit in RELAXATIONS.items() if rule_text.relaxations & bit]
    if "rounding" in declared and _has_approximate_operator(named_rule):
        declared.remove("rounding")
    suspects = [name for name in declared if check_without([name], options._replace(prove=False)).passes]
    for count in range(len(suspects), 0, -1):
        for names in combinations(suspects, count):
            result = check_without(names, options.times(_EFFORT_FACTOR))
            if result.passes and (result.verdict is not Verdict.TESTED or verdict is Verdict.TESTED):
                return UnusedRelaxations(names, result.verdict is Verdict.PROVED)
    return None


def _has_approximate_operator(named_rule: NamedRule) -> bool:
    """Whether the rule uses a float operator whose rounding is left to the driver.

    If so, `rounding` is needed even where the checker computes the same bits for both sides.
    """
    nodes = postorder(side for x in named_rule.instances() for side in (x.pattern, x.replacement))
    return any(x.type.kind == "float" and not x.op.moves and x.op not in _FIXED_BY_IEEE for x in nodes)
