"""`rewriter rules check`, which tests and proves the claims of rules."""

import math
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rewriter.cli.arguments import Parser, positive_integer
from rewriter.cli.output import FINDING, counted, print_json
from rewriter.cli.rules.selection import rule_as_json
from rewriter.explain.why.never import why_never
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.accuracy import AccuracyLoss
from rewriter.soundness.check import CheckOptions
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.named_rule import named_rules
from rewriter.soundness.report import (
    DUPLICATE,
    NEVER_FIRES,
    OVERFLOW,
    Report,
    RuleWarning,
    report_on,
    with_warnings,
)
from rewriter.soundness.verdict import HOW_TO_PROVE, Verdict, can_prove
from rewriter.support.cache import cache_folder

SUMMARY = "test each rule's claim, and prove it where Z3 can"
_EXAMPLES = """examples:
  rewriter rules check my.rules
  rewriter rules check my.rules --no-prove --effort 10
"""


def run(argv: Sequence[str]) -> int:
    """Check the rules that the arguments name, and return the exit status."""
    args = _parser().parse_with_paths(argv)
    # Hypothesis would leave a folder wherever the command is run.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.path.join(cache_folder(), "hypothesis"))
    # Regrouping a product can overflow, and GLSL allows it: dozens of built-in rules would say so.
    is_brief = not (args.paths or args.verbose)
    reports = []
    for report in _reports(
        args.paths, CheckOptions(not args.no_prove and can_prove(), args.effort, args.seed)
    ):
        reports.append(report)
        if not args.json:
            print(report.formatted(is_brief), flush=True)
    if args.json:
        print_json({"rules": list(map(_as_json, reports)), "summary": _tally(reports)})
    else:
        print(_summary(reports, is_brief), flush=True)
    if not args.no_prove and not can_prove():
        print(f"note: rules are tested but not proved: {HOW_TO_PROVE}", file=sys.stderr)
    return 0 if all(report.result.passes for report in reports) else FINDING


def _parser() -> Parser:
    parser = Parser("rewriter rules check", SUMMARY, _EXAMPLES)
    add = parser.add_argument
    add("paths", metavar="FILE|DIR", nargs="*", help="the rules to check; by default, the built-in ones")
    add("--no-prove", action="store_true", help="test only, even if Z3 is installed")
    add("--effort", metavar="N", type=positive_integer, default=1, help="try N times as many inputs")
    add("--seed", metavar="N", type=int, default=0, help="try other inputs")
    add(
        "--verbose",
        action="store_true",
        help="show the overflow warnings and accuracy losses of the built-in rules in full",
    )
    add("--json", action="store_true", help="print the results as a JSON object")
    return parser


def _reports(paths: Sequence[str], options: CheckOptions) -> Iterator[Report]:
    checked = named_rules(load_rulebook(paths, built_in=not paths))
    others = load_rulebook(paths)
    reports = (with_warnings(report_on(rule, options), others, options) for rule in checked)
    return (_with_warning_if_idle(report, others) for report in reports)


def _with_warning_if_idle(report: Report, rulebook: Rulebook) -> Report:
    """This warning asks the optimiser, which the checker itself may not use."""
    if not report.result.passes or any(x.kind == DUPLICATE for x in report.warnings):
        return report
    reason = why_never(report.named_rule, rulebook, report.result.agreements)
    added = [RuleWarning(NEVER_FIRES, f"it is not expected to fire: {reason}")] if reason else []
    return report._replace(warnings=(*report.warnings, *added))


def _tally(reports: Sequence[Report]) -> dict[str, int]:
    counts = Counter(report.result.verdict for report in reports)
    return {verdict.value: counts[verdict] for verdict in Verdict}


def _summary(reports: Sequence[Report], is_brief: bool) -> str:
    kinds = [warning.kind for report in reports for warning in report.warnings]
    hidden = kinds.count(OVERFLOW) if is_brief else 0
    tally = ", ".join(f"{count} {verdict}" for verdict, count in _tally(reports).items() if count)
    summary = f"{counted(len(reports), 'rule')}: {tally}" if reports else "no rules"
    if len(kinds) > hidden:
        summary += f"; {counted(len(kinds) - hidden, 'warning')}"
    if hidden:
        summary += f"\n{hidden} can overflow or underflow where their pattern does not; --verbose shows how"
    return summary


def _as_json(report: Report) -> dict[str, Any]:
    described = rule_as_json(report.named_rule) | {
        "verdict": report.result.verdict.value,
        "detail": report.result.detail,
        "counterexample": _example_as_json(report.result.counterexample),
        "suggestion": report.suggestion and report.suggestion.body,
        "warnings": [
            {"kind": x.kind, "message": x.message, "example": _example_as_json(x.example)}
            for x in report.warnings
        ],
    }
    if report.result.verdict is Verdict.TESTED:
        described["skipped"] = list(report.result.skipped)
    if report.has_accuracy_result:
        described["accuracy"] = _accuracy_as_json(report.accuracy_loss)
    if worst := report.result.worst:
        error = worst.error if math.isfinite(worst.error) else None
        described["worst"] = {"error": error, "bits": worst.bits, "example": _example_as_json(worst.example)}
    return described


def _accuracy_as_json(loss: AccuracyLoss | None) -> dict[str, Any]:
    return {
        "can_lose": loss is not None,
        "cause": loss and loss.cause.name.lower(),
        "example": loss and _example_as_json(loss.example),
        "exact": loss and loss.exact,
    }


def _example_as_json(example: Counterexample | None) -> dict[str, Any] | None:
    if example is None:
        return None
    pattern, replacement = ({"text": text, "value": value} for text, value in example.sides)
    return {"inputs": example.values, "pattern": pattern, "replacement": replacement}
