"""Why a function is left as written."""

from rewriter.glsl.syntax.lexer import Token

OPEN_MACRO, UNSUPPORTED, PRAGMA = "open macro", "unsupported", "pragma"


class LeftAlone(Exception):
    """Not a fault in the input: the shader may be fine, but this part of it cannot safely be rewritten."""

    def __init__(self, cause: str, detail: str, token: Token | None = None, fault: str = "") -> None:
        super().__init__(cause, detail)
        self.cause, self.detail, self.token = cause, detail, token
        self.fault = fault or detail  # the same as an error, for a question, which has no function to leave


def depends_on(macro: str, token: Token | None = None) -> LeftAlone:
    return LeftAlone(OPEN_MACRO, f"it depends on the macro '{macro}', which is open", token)


def unsupported(what: str, token: Token | None = None) -> LeftAlone:
    return LeftAlone(
        UNSUPPORTED,
        f"it uses {what}, which the optimiser does not understand",
        token,
        f"the optimiser does not understand {what}",
    )


def unwritable(why: str) -> LeftAlone:
    return LeftAlone(
        UNSUPPORTED,
        f"its cheaper form cannot be written here, as {why}",
        None,
        f"the answer cannot be written, as {why}",
    )
