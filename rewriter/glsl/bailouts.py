"""Why a function is left as written."""

from rewriter.glsl.syntax.lexer import Token
from rewriter.support.bailout import OPEN_MACRO, UNSUPPORTED, Bailout


def depends_on(macro: str, token: Token | None = None) -> Bailout:
    """Return the bailout for text that an open macro could change."""
    return Bailout(OPEN_MACRO, f"it depends on the macro '{macro}', which is open", token and token.location)


def unsupported(what: str, token: Token | None = None) -> Bailout:
    """Return the bailout for a construct that the reader does not handle."""
    return Bailout(
        UNSUPPORTED,
        f"it uses {what}, which the optimiser does not understand",
        token and token.location,
        f"the optimiser does not understand {what}",
    )
