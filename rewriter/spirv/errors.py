"""The errors that reject a module, or leave a part of it as written."""

from rewriter.support.bailout import UNSUPPORTED, Bailout


class Malformed(Exception):
    """Raised for invalid SPIR-V. `word` is the offset at which the error was found."""

    def __init__(self, message: str, word: int) -> None:
        super().__init__(message, word)
        self.message, self.word = message, word


def unsupported(what: str, word: int) -> Bailout:
    """Return the `Bailout` for valid SPIR-V that the reader does not handle."""
    return Bailout(UNSUPPORTED, f"it uses {what}, which the optimiser does not understand", word=word)


def unwritable(why: str) -> Bailout:
    """Return the `Bailout` for optimised IR that SPIR-V cannot express."""
    return Bailout(UNSUPPORTED, f"its cheaper form cannot be written, as {why}")
