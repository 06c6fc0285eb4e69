"""`rewriter rules check`, as tests in a pytest suite."""

from collections.abc import Callable
from os import PathLike

import pytest

from rewriter.driver.settings import listed
from rewriter.errors import OptionError, RuleError
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.check import CheckOptions
from rewriter.soundness.named_rule import NamedRule, named_rules
from rewriter.soundness.report import report_on
from rewriter.soundness.verdict import can_prove
from rewriter.support.recursion import deep_recursion

__all__ = ["rule_tests"]


def rule_tests(
    *paths: str | PathLike[str], prove: bool = True, effort: int = 1, seed: int = 0
) -> Callable[..., None]:
    """A test function with a case for each rule in these files and folders, or else for each built-in one.

    Give it a name that pytest collects: `test_rules = rule_tests("my.rules")`.
    """
    if effort < 1:
        raise OptionError(f"the effort must be 1 or more, not {effort}")
    with deep_recursion():
        rules = named_rules(load_rulebook(listed(paths), built_in=not paths))
    if not rules:  # pytest would only skip
        raise RuleError(f"there is no rule to test in {', '.join(listed(paths))}")
    options = CheckOptions(prove and can_prove(), effort, seed)

    @pytest.mark.parametrize("rule", rules, ids=[rule.name for rule in rules])
    def test_rule(rule: NamedRule) -> None:
        with deep_recursion():
            report = report_on(rule, options)
        if not report.result.passes:
            pytest.fail(str(report), pytrace=False)

    return test_rule
