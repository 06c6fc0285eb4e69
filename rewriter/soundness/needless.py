"""Finds the words of an `ignoring` clause that a true rule can do without."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from rewriter.ir.node import RELAXATIONS, postorder
from rewriter.ir.operators import arithmetic, common, logic, structure, transcendental
from rewriter.soundness.check import CheckOptions, Result, check
from rewriter.soundness.named_rule import NamedRule
from rewriter.soundness.verdict import Verdict

_HARDER = 4  # than the rule's own check: here, finding nothing is the result

# The operators on floats whose result IEEE 754 fixes. A driver may compute any other in a way of its own.
_FIXED_BY_IEEE = {
    *(arithmetic.NEG, arithmetic.ADD, arithmetic.MUL, arithmetic.DIV, arithmetic.FMA, transcendental.SQRT),
    *(common.ABS, common.SIGN, common.FLOOR, common.CEIL, common.TRUNC, common.ROUND_EVEN),
    *(common.MIN, common.MAX, common.CLAMP, common.STEP, structure.CONVERT, logic.SELECT),
}


class Needless(NamedTuple):
    words: tuple[str, ...]
    is_proved: bool


def needless_words(statement: NamedRule, standing: Verdict, rigour: CheckOptions) -> Needless | None:
    """The most that can go together. A word that the rule's proof needs is needed."""
    wording = statement.wording

    def check_without(words: Sequence[str], rigour: CheckOptions) -> Result:
        kept = wording.relaxations & ~sum(RELAXATIONS[word] for word in words)
        return check(wording._replace(relaxations=kept).stated(), rigour)

    said = [word for word, bit in RELAXATIONS.items() if wording.relaxations & bit]
    if "rounding" in said and _rounds_as_the_driver_likes(statement):
        said.remove("rounding")
    suspects = [word for word in said if check_without([word], rigour._replace(prove=False)).passes]
    for count in range(len(suspects), 0, -1):
        for words in combinations(suspects, count):
            result = check_without(words, rigour.times(_HARDER))
            if result.passes and (result.standing is not Verdict.TESTED or standing is Verdict.TESTED):
                return Needless(words, result.standing is Verdict.PROVED)
    return None


def _rounds_as_the_driver_likes(statement: NamedRule) -> bool:
    """If so, `rounding` is needed even where the checker's own way gives both sides the same bits."""
    nodes = postorder(side for x in statement.instances() for side in (x.pattern, x.replacement))
    return any(x.type.kind == "float" and not x.op.moves and x.op not in _FIXED_BY_IEEE for x in nodes)
