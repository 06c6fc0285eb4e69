"""Why a function is left as written."""

from rewriter.glsl.syntax.lexer import Token

OPEN_MACRO, UNSUPPORTED, PRAGMA = "open macro", "unsupported", "pragma"


class LeftAlone(Exception):
    """Not a fault in the input: the shader may be fine, but this part of it cannot safely be rewritten."""

    def __init__(self, cause: str, detail: str, token: Token | None = None) -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.token = cause, detail, token


def depends_on(macro: str, token: Token | None = None) -> LeftAlone:
    return LeftAlone(OPEN_MACRO, f"it depends on the macro '{macro}', which is open", token)


def unsupported(what: str, token: Token | None = None) -> LeftAlone:
    return LeftAlone(UNSUPPORTED, f"it uses {what}, which the optimiser does not understand", token)


def unwritable(why: str) -> LeftAlone:
    return LeftAlone(UNSUPPORTED, f"its cheaper form cannot be written here, as {why}")
