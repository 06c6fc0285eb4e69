"""Why a function is left as written."""

from rewriter.glsl.syntax.lexer import Token
from rewriter.support.bailout import OPEN_MACRO, UNSUPPORTED, Bailout


def depends_on(macro: str, token: Token | None = None) -> Bailout:
    return Bailout(OPEN_MACRO, f"it depends on the macro '{macro}', which is open", token and token.location)


def unsupported(what: str, token: Token | None = None) -> Bailout:
    return Bailout(
        UNSUPPORTED,
        f"it uses {what}, which the optimiser does not understand",
        token and token.location,
        f"the optimiser does not understand {what}",
    )


def unwritable(why: str) -> Bailout:
    return Bailout(
        UNSUPPORTED,
        f"its cheaper form cannot be written here, as {why}",
        None,
        f"the answer cannot be written, as {why}",
    )
