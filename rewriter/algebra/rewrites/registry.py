"""The table of procedural rewrites, which the search, `rules list` and `--disable` all read."""

from rewriter.algebra.rewrites.decide import DECIDE
from rewriter.algebra.rewrites.fields import FIELDS
from rewriter.algebra.rewrites.kinds import ProceduralRewrite
from rewriter.algebra.rewrites.linear import LINEAR
from rewriter.algebra.rewrites.narrow import NARROW
from rewriter.algebra.rewrites.prune import PRUNE
from rewriter.algebra.rewrites.ranges import RANGES
from rewriter.algebra.rewrites.reciprocals import RECIPROCALS
from rewriter.algebra.rewrites.regroup import REGROUP
from rewriter.algebra.rewrites.scalars import SCALARS
from rewriter.algebra.rewrites.scales import SCALES
from rewriter.rulebook.book import Rulebook

# The order matters: of two proposals for one node, the extractor favours the later.
REWRITES: dict[str, ProceduralRewrite] = {
    x.name: x for x in (NARROW, REGROUP, SCALES, LINEAR, RECIPROCALS, FIELDS, DECIDE, PRUNE, SCALARS, RANGES)
}


def enabled_rewrites(rulebook: Rulebook) -> list[ProceduralRewrite]:
    """Return the rewrites that are not disabled, in the table's order."""
    return [rewrite for name, rewrite in REWRITES.items() if name not in rulebook.disabled_rewrites]
