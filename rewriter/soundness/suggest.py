"""Suggests the smallest change that makes a refuted rule true."""

from functools import lru_cache

from rewriter.errors import RewriterError
from rewriter.ir.node import STRICT
from rewriter.rulebook.clauses import parse_rules
from rewriter.rulebook.instance import Instance
from rewriter.soundness.check import CheckOptions, CheckResult, check
from rewriter.soundness.claim import Claim, Equality
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import NamedRule, RuleText
from rewriter.soundness.semantics import semantics_of
from rewriter.soundness.variants import variants

# The searches that may be spent on variants. A rule with many instances is slow to compile, and gets fewer.
_MOST_SEARCHES = 30
_MOST_INSTANCES = 600
_LEAST_VALUES = 4  # of each variable: with fewer, a condition has left nothing of the rule


def suggest_fix(
    named_rule: NamedRule, counterexample: Counterexample, options: CheckOptions
) -> RuleText | None:
    """Return the first weaker variant of the rule that passes the same check and is not vacuous."""
    rule_text, known = named_rule.text, [counterexample]
    useless: set[RuleText] = set()  # whatever they ignore
    searches = min(_MOST_SEARCHES, 2 + _MOST_INSTANCES // (1 + len(named_rule.instances())))
    for variant in variants(rule_text, counterexample):
        restriction = variant._replace(relaxations=STRICT)
        if restriction in useless or any(_rules_out(x, variant, rule_text) for x in known):
            continue
        result = _tested(variant, options)
        if (
            result
            and result.passes
            and (variant.condition == rule_text.condition or _admits_enough_values(result))
        ):
            result = check(variant.compiled(), options) if options.prove else result
            if result.passes:
                return variant
        if result and result.counterexample:
            known.insert(0, result.counterexample)
        else:
            useless.add(restriction)
        if not (searches := searches - 1):
            break
    return None


def _tested(variant: RuleText, options: CheckOptions) -> CheckResult | None:
    try:
        return check(variant.compiled(), options._replace(prove=False))
    except RewriterError:
        return None


def _rules_out(known: Counterexample, variant: RuleText, original: RuleText) -> bool:
    """Whether a known counterexample refutes the variant too, which is far quicker than a search.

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
def _claims(rule_text: RuleText, like: Equality) -> list[Claim]:
    """Return the claim of each direction, at the types of the instance `like`."""
    typing = {x.detail: x.type for x in like.variables}
    bits = next((type_.bits for type_ in typing.values() if type_.kind != "bool"), 32)
    rules = parse_rules(rule_text.source)
    return [Claim(semantics_of(Instance(rule, typing, bits))) for rule in rules]


def _admits_enough_values(result: CheckResult) -> bool:
    values: dict[str, set[float]] = {}
    for inputs in result.agreements:
        for x, (value, _) in inputs.items():
            if x.type.kind != "bool":
                values.setdefault(x.detail, set()).update(number for number in value if number == number)
    return all(len(taken) >= _LEAST_VALUES for taken in values.values())
