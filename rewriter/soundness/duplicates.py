"""Finds the rule that already says what another does, up to renaming and commutativity."""

from collections.abc import Iterator, Sequence

from rewriter.ir.node import STRICT, Node
from rewriter.ir.operator import VARIABLE
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.index import operand_edges, operator_key
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import Bindings, matches
from rewriter.rulebook.rule import Rule
from rewriter.soundness.named_rule import NamedRule


def original_of(named_rule: NamedRule, others: Rulebook) -> Rule | None:
    """Return a rule that does all that this one does, at all of its types, with no more relaxations.

    Of two that are alike, the first in `others` is the original.
    """
    found = [_covering(named_rule.rulebook.instances_of(rule), others) for rule in named_rule.directions]
    for rule in found[0]:
        if rule.location != named_rule.rule.location and all(
            any((x.location, x.name) == (rule.location, rule.name) for x in rules) for rules in found
        ):
            is_later = others.rules.index(rule) > others.rules.index(named_rule.rule)
            if not (is_later and _is_covered_by(rule, named_rule, others)):
                return rule
    return None


def _is_covered_by(rule: Rule, named_rule: NamedRule, others: Rulebook) -> bool:
    directions = [x for x in others.rules if (x.location, x.name) == (rule.location, rule.name)]
    return all(
        any(x in named_rule.directions for x in _covering(others.instances_of(direction), others))
        for direction in directions
    )


def _covering(instances: Sequence[Instance], rulebook: Rulebook) -> list[Rule]:
    """Return the rules that have an equivalent of each of these instances."""
    regroups = any(instance.is_associativity for instance in instances)
    found = [list(_rules_with_equivalent(instance, regroups, rulebook)) for instance in instances]
    return [rule for first in found[:1] for rule in first if all(rule in rules for rules in found)]


def _rules_with_equivalent(instance: Instance, regroups: bool, rulebook: Rulebook) -> Iterator[Rule]:
    """Yield the rules that have an equivalent instance.

    Associativity is applied to short chains only, so a special case of it is not a duplicate.
    """
    links = set(operand_edges(instance))
    for other, other_regroups in rulebook.matching(operator_key(instance.pattern.symbol), links, 32):
        if (
            other_regroups == regroups
            and (instance.has_fixed_width or not other.has_fixed_width)
            and other.allowed_in(instance.relaxations)
            and _are_equivalent(other, instance)
        ):
            yield other.rule


def _are_equivalent(a: Instance, b: Instance) -> bool:
    return len(a.conditions) == len(b.conditions) and any(
        all(any(_is_renamed(x, y, names) for y in b.conditions) for x in a.conditions)
        and _is_renamed(a.replacement, b.replacement, names)
        for names in matches(a.pattern, b.pattern, STRICT, {})
        if all(x.op is VARIABLE for x in names.values()) and len(set(names.values())) == len(names)
    )


def _is_renamed(a: Node, b: Node, names: Bindings) -> bool:
    return any(True for _ in matches(a, b, STRICT, names))
