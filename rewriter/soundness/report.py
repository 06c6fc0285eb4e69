"""The checker's report on one rule: its verdict, a suggested fix, its accuracy and warnings."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rewriter.ir.node import ROUNDING
from rewriter.rulebook.book import Rulebook
from rewriter.soundness.accuracy import AccuracyLoss, find_accuracy_loss
from rewriter.soundness.bounds.suggest import suggest_bound
from rewriter.soundness.check import CheckOptions, CheckResult, check
from rewriter.soundness.counterexample import Counterexample, listed
from rewriter.soundness.duplicates import original_of
from rewriter.soundness.named_rule import NamedRule, RuleText, place_of
from rewriter.soundness.overflow import find_out_of_range
from rewriter.soundness.suggest import suggest_fix
from rewriter.soundness.unused_relaxations import unused_relaxations

DUPLICATE, UNUSED_RELAXATION, OVERFLOW, NEVER_FIRES = "duplicate", "needless", "overflow", "never-fires"


class RuleWarning(NamedTuple):
    """A warning, which does not fail the rule."""

    kind: str
    message: str
    example: Counterexample | None = None


class Report(NamedTuple):
    """The result of checking one rule, with a suggested fix and warnings. `str` formats it."""

    named_rule: NamedRule
    result: CheckResult
    suggestion: RuleText | None = None
    warnings: tuple[RuleWarning, ...] = ()
    accuracy_loss: AccuracyLoss | None = None

    @property
    def has_accuracy_result(self) -> bool:
        """Whether a loss of accuracy is looked for, which is so of a `rounding` rule that passes."""
        rule = self.named_rule.rule
        return bool(self.result.passes and rule.relaxations & ROUNDING and not rule.bound)

    def __str__(self) -> str:
        return self.formatted()

    def formatted(self, is_brief: bool = False) -> str:
        """Format the report. A brief one has no overflow warning, and one line on accuracy."""
        named_rule, result = self.named_rule, self.result
        headline = f"{named_rule.place}: {named_rule.name}: {result.verdict.value}"
        detail = "; ".join(filter(None, [result.detail, *(f"skipped {x}" for x in result.skipped)]))
        lines = [f"{headline}: {detail}" if detail else headline]
        lines += result.counterexample.lines() if result.counterexample else []
        lines += [str(result.worst)] if result.worst and math.isfinite(result.worst.error) else []
        lines += [f"it passes as: {self.suggestion.body}"] if self.suggestion else []
        lines += _accuracy_lines(self.accuracy_loss, is_brief) if self.has_accuracy_result else []
        for warning in (x for x in self.warnings if not (is_brief and x.kind == OVERFLOW)):
            lines.append(f"warning: {warning.message}")
            lines += [f"    {line}" for line in warning.example.lines()] if warning.example else []
        return "\n    ".join(lines)


def _accuracy_lines(loss: AccuracyLoss | None, is_brief: bool) -> list[str]:
    if loss is None:
        return ["no loss of accuracy found at moderate inputs"]
    headline = f"can lose accuracy by {loss.cause.value}"
    if is_brief:
        return [f"{headline}, as at {listed(loss.example.inputs)}"]
    return [headline, *(f"    {x}" for x in (*loss.example.lines(), f"the exact value is {loss.exact}"))]


def report_on(named_rule: NamedRule, options: CheckOptions) -> Report:
    """Check a rule, and suggest a fix if it is refuted. The report has no warnings yet."""
    result = check(named_rule, options)
    if named_rule.rule.bound:
        return Report(named_rule, result, suggest_bound(named_rule.text, result, options))
    return Report(
        named_rule, result, result.counterexample and suggest_fix(named_rule, result.counterexample, options)
    )


def with_warnings(report: Report, others: Rulebook, options: CheckOptions) -> Report:
    """Add the warnings to a report, and any loss of accuracy.

    `others` holds the rule itself, and those it might duplicate.
    """
    loss = find_accuracy_loss(report.named_rule) if report.has_accuracy_result else None
    return report._replace(warnings=tuple(_warnings(report, others, options)), accuracy_loss=loss)


def _warnings(report: Report, others: Rulebook, options: CheckOptions) -> Iterator[RuleWarning]:
    if original := original_of(report.named_rule, others):
        yield RuleWarning(DUPLICATE, f"a duplicate of '{original.name}' at {place_of(original)}")
    if not report.result.passes or report.named_rule.rule.bound:
        return
    if unused := unused_relaxations(report.named_rule, report.result.verdict, options):
        evidence = "the rule is proved without it" if unused.is_proved else "no input was found that needs it"
        yield RuleWarning(
            UNUSED_RELAXATION, f"'ignoring {', '.join(unused.names)}' is not needed: {evidence}"
        )
    if found := find_out_of_range(report.named_rule):
        yield RuleWarning(
            OVERFLOW, f"the replacement can {found.what} where the pattern does not", found.example
        )
