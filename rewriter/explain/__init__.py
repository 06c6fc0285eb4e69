"""Tells what the optimiser did, and why."""

from typing import TYPE_CHECKING

from rewriter.passes.settings import Settings

if TYPE_CHECKING:
    from rewriter.explain.explainer import Explainer


def explainer_for(settings: Settings) -> "Explainer | None":
    """Imports the package only if an explanation is wanted."""
    if not settings.algebra.explains:
        return None
    from rewriter.explain.explainer import Explainer

    return Explainer(settings.mode)
