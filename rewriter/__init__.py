"""A rule-driven optimiser for GPU shaders."""

from rewriter.errors import OptionError, RewriterError, RuleError, SourceError, TargetError
from rewriter.optimizer import optimize
from rewriter.results import Note, Optimized, Simplified, Stats
from rewriter.simplifier import simplify
from rewriter.version import __version__

__all__ = [
    "Note",
    "Optimized",
    "OptionError",
    "RewriterError",
    "RuleError",
    "Simplified",
    "SourceError",
    "Stats",
    "TargetError",
    "__version__",
    "optimize",
    "simplify",
]
