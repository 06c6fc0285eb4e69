"""A rule-driven optimiser for GPU shaders."""

from rewriter.api import Simplified, Stats, simplify
from rewriter.errors import OptionError, RewriterError, RuleError, SourceError, TargetError
from rewriter.version import __version__

__all__ = [
    "OptionError",
    "RewriterError",
    "RuleError",
    "Simplified",
    "SourceError",
    "Stats",
    "TargetError",
    "__version__",
    "simplify",
]
