"""Looks for the least change that makes a refuted rule true."""

from functools import lru_cache

from rewriter.errors import RewriterError
from rewriter.ir.node import STRICT
from rewriter.rulebook.grammar import parse_rules
from rewriter.rulebook.instance import Instance
from rewriter.soundness.check import CheckOptions, Result, check
from rewriter.soundness.claim import Claim, Equality
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.meaning import meaning_of
from rewriter.soundness.named_rule import NamedRule, RuleText
from rewriter.soundness.variants import variants
from rewriter.support.source import Source

# The searches that may be spent on variants. A rule with many instances is slow to compile, and gets fewer.
_MOST_SEARCHES = 30
_MOST_INSTANCES = 600
_LEAST_VALUES = 4  # of each variable: with fewer, a condition has left nothing of the rule


def mended(statement: NamedRule, counterexample: Counterexample, rigour: CheckOptions) -> RuleText | None:
    """The first variant that passes the same check, and still applies to something."""
    wording, known = statement.wording, [counterexample]
    useless: set[RuleText] = set()  # whatever they ignore
    searches = min(_MOST_SEARCHES, 2 + _MOST_INSTANCES // (1 + len(statement.instances())))
    for variant in variants(wording, counterexample):
        restriction = variant._replace(relaxations=STRICT)
        if restriction in useless or any(_rules_out(x, variant, wording) for x in known):
            continue
        result = _tested(variant, rigour)
        if result and result.passes and (variant.condition == wording.condition or _is_roomy(result)):
            result = check(variant.stated(), rigour) if rigour.prove else result
            if result.passes:
                return variant
        if result and result.counterexample:
            known.insert(0, result.counterexample)
        else:
            useless.add(restriction)
        if not (searches := searches - 1):
            break
    return None


def _tested(variant: RuleText, rigour: CheckOptions) -> Result | None:
    try:
        return check(variant.stated(), rigour._replace(prove=False))
    except RewriterError:
        return None


def _rules_out(known: Counterexample, variant: RuleText, original: RuleText) -> bool:
    """Whether it refutes the variant too, which is far quicker to tell than a search.

    The condition and the relaxations are judged apart, since many variants share each.
    """
    if not _covers(variant, known.instance):
        return False
    restricted = original._replace(condition=variant.condition)
    relaxed = original._replace(relaxations=variant.relaxations, arrow=variant.arrow)
    try:
        return _claims(restricted, known.instance)[0].applies(known.inputs) and any(
            claim.at(known.inputs).refutes for claim in _claims(relaxed, known.instance)
        )
    except RewriterError:  # it is no rule, or none at these types
        return True


def _covers(variant: RuleText, instance: Equality) -> bool:
    return all(
        (not variant.kinds or x.type.kind in (*variant.kinds, "bool"))
        and (x.type.is_scalar or (x.detail, "scalar") not in variant.shapes)
        for x in instance.variables
    )


@lru_cache(maxsize=1024)
def _claims(wording: RuleText, like: Equality) -> list[Claim]:
    """Of each direction, at the types of that instance."""
    typing = {x.detail: x.type for x in like.variables}
    bits = next((type_.bits for type_ in typing.values() if type_.kind != "bool"), 32)
    rules = parse_rules(Source("<variant>", str(wording)))
    return [Claim(meaning_of(Instance(rule, typing, bits))) for rule in rules]


def _is_roomy(result: Result) -> bool:
    values: dict[str, set[float]] = {}
    for inputs in result.agreements:
        for x, (value, _) in inputs.items():
            if x.type.kind != "bool":
                values.setdefault(x.detail, set()).update(number for number in value if number == number)
    return all(len(taken) >= _LEAST_VALUES for taken in values.values())
