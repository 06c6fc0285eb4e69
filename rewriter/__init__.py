"""A rule-driven optimiser for GPU shaders."""

from typing import TYPE_CHECKING

from rewriter.errors import OptionError, RewriterError, RuleError, SourceError, TargetError, VerificationError
from rewriter.results import Compared, Difference, Explanation, Note, Optimized, Simplified, Stats
from rewriter.version import __version__

if TYPE_CHECKING:
    from rewriter.equality import equal
    from rewriter.optimizer import optimize
    from rewriter.simplifier import simplify

__all__ = [
    "Compared",
    "Difference",
    "Explanation",
    "Note",
    "Optimized",
    "OptionError",
    "RewriterError",
    "RuleError",
    "Simplified",
    "SourceError",
    "Stats",
    "TargetError",
    "VerificationError",
    "__version__",
    "equal",
    "optimize",
    "simplify",
]


def __getattr__(name: str) -> object:
    """Imports each function when it is first asked for, so that neither pays for the other's modules."""
    if name == "simplify":
        from rewriter.simplifier import simplify

        return simplify
    if name == "optimize":
        from rewriter.optimizer import optimize

        return optimize
    if name == "equal":
        from rewriter.equality import equal

        return equal
    raise AttributeError(f"module 'rewriter' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
