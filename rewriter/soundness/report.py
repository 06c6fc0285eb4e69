"""All that the checker has to say of one rule."""

from collections.abc import Iterator
from typing import NamedTuple

from rewriter.rulebook.book import Rulebook
from rewriter.soundness.check import CheckOptions, Result, check
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.duplicates import original_of
from rewriter.soundness.mend import mended
from rewriter.soundness.named_rule import NamedRule, RuleText, place_of
from rewriter.soundness.needless import needless_words
from rewriter.soundness.overflow import excursion

DUPLICATE, NEEDLESS, OVERFLOW = "duplicate", "needless", "overflow"


class Caution(NamedTuple):
    """A warning, which does not fail the rule."""

    kind: str
    message: str
    example: Counterexample | None = None


class Report(NamedTuple):
    statement: NamedRule
    result: Result
    suggestion: RuleText | None = None
    cautions: tuple[Caution, ...] = ()

    def __str__(self) -> str:
        statement, result = self.statement, self.result
        headline = f"{statement.place}: {statement.name}: {result.standing.value}"
        lines = [f"{headline}: {result.detail}" if result.detail else headline]
        lines += result.counterexample.lines() if result.counterexample else []
        lines += [f"it passes as: {self.suggestion.body}"] if self.suggestion else []
        for caution in self.cautions:
            lines.append(f"warning: {caution.message}")
            lines += [f"    {line}" for line in caution.example.lines()] if caution.example else []
        return "\n    ".join(lines)


def report_on(statement: NamedRule, rigour: CheckOptions) -> Report:
    """Without its warnings."""
    result = check(statement, rigour)
    return Report(
        statement, result, result.counterexample and mended(statement, result.counterexample, rigour)
    )


def with_cautions(report: Report, others: Rulebook, rigour: CheckOptions) -> Report:
    """`others` holds the rule itself, and those that it might repeat."""
    return report._replace(cautions=tuple(_cautions(report, others, rigour)))


def _cautions(report: Report, others: Rulebook, rigour: CheckOptions) -> Iterator[Caution]:
    if original := original_of(report.statement, others):
        yield Caution(DUPLICATE, f"a duplicate of '{original.name}' at {place_of(original)}")
    if not report.result.passes:
        return
    if needless := needless_words(report.statement, report.result.standing, rigour):
        evidence = (
            "the rule is proved without it" if needless.is_proved else "no input was found that needs it"
        )
        yield Caution(NEEDLESS, f"'ignoring {', '.join(needless.words)}' is not needed: {evidence}")
    if found := excursion(report.statement):
        yield Caution(OVERFLOW, f"the replacement can {found.what} where the pattern does not", found.example)
