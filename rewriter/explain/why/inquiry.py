"""Collects the findings on one rule from every function, and ranks them."""

from collections.abc import Sequence

from rewriter.algebra.rounds import Algebra
from rewriter.explain.why.findings import Cause, Finding, Site
from rewriter.explain.why.scene import Request
from rewriter.explain.why.walk import Walk
from rewriter.ir.node import bit_sizes, postorder
from rewriter.ir.program import Function
from rewriter.ir.skeleton import roots_of
from rewriter.passes.pipeline import Stage
from rewriter.rulebook.rule import Rule


class Inquiry:
    """The witness of a run, which keeps the most telling finding on one rule at each site."""

    def __init__(self, rules: Sequence[Rule], algebra: Algebra, mode: int) -> None:
        self._rules, self._algebra, self._mode = rules, algebra, mode
        self._best: dict[Site, Finding] = {}

    def __call__(self, function: Function, stages: Sequence[Stage], is_written: bool) -> None:
        """Examine the stages of one function."""
        sizes = bit_sizes(postorder(root for x in stages for root in roots_of(x.before)))
        instances_of = self._algebra.rulebook.instances_of
        instances = [x for bits in sizes for rule in self._rules for x in instances_of(rule, bits)]
        walk = Walk(Request(instances, self._algebra, self._mode), function.name, is_written)
        for finding in walk.findings(stages):
            if finding.rank < self._best.setdefault(finding.site, finding).rank:
                self._best[finding.site] = finding

    def findings(self) -> list[Finding]:
        """Return the findings, the most telling first. Those that a better one makes moot are left out."""
        ranked = sorted(self._best.values(), key=lambda finding: (finding.rank, finding.site.position))
        matched = {x.site.origin for x in ranked if x.cause is not Cause.MISMATCH}
        used = {x.site.origin for x in ranked if x.cause is Cause.USED}
        written = {x.site.origin for x in ranked if x.cause is not Cause.MISMATCH and not x.is_derived}

        def is_moot(finding: Finding) -> bool:
            if finding.cause is Cause.MISMATCH:
                farthest = 1 if matched else ranked[0].distance
                return finding.site.origin in matched or finding.distance > farthest
            settled = used if finding.cause is Cause.LIMIT else written
            return finding.is_derived and finding.site.origin in settled

        return [finding for finding in ranked if not is_moot(finding)]
