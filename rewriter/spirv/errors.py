"""Why a module is refused, or a part of it is left as written. Each names a word of the module."""

from rewriter.support.bailout import UNSUPPORTED, Bailout


class Malformed(Exception):
    def __init__(self, message: str, word: int) -> None:
        super().__init__(message, word)
        self.message, self.word = message, word


def unsupported(what: str, word: int) -> Bailout:
    return Bailout(UNSUPPORTED, f"it uses {what}, which the optimiser does not understand", word=word)


def unwritable(why: str) -> Bailout:
    return Bailout(UNSUPPORTED, f"its cheaper form cannot be written, as {why}")
