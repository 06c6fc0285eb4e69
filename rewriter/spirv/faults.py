"""Why a module is refused, or a part of it is left as written. Each names a word of the module."""


class Malformed(Exception):
    def __init__(self, message: str, word: int) -> None:
        super().__init__(message, word)
        self.message, self.word = message, word


class LeftAlone(Exception):
    """Not a fault in the input: the module may be fine, but this part of it cannot safely be rewritten."""

    def __init__(self, detail: str, word: int | None = None) -> None:
        super().__init__(detail, word)
        self.detail, self.word = detail, word


def unsupported(what: str, word: int) -> LeftAlone:
    return LeftAlone(f"it uses {what}, which the optimiser does not understand", word)


def unwritable(why: str) -> LeftAlone:
    return LeftAlone(f"its cheaper form cannot be written, as {why}")
