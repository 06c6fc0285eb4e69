"""Every rule in rules/ is tested against its claim. test_proofs.py proves them."""

from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.duplicates import original_of
from rewriter.soundness.named_rule import named_rules
from rewriter.testing import rule_tests

test_rule_claims_nothing_false = rule_tests(prove=False)


def test_no_rule_repeats_another():
    rulebook = load_rulebook()
    assert [rule.name for rule in named_rules(rulebook) if original_of(rule, rulebook)] == []
