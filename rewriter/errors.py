"""The faults that bad input raises."""

from collections.abc import Iterable

from rewriter.source import Location


class RewriterError(Exception):
    """A fault in the input. `file`, `line` and `column` are None where it has no place."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.file = location.source.name if location else None
        self.line = location.line if location else None
        self.column = location.column if location else None
        self._location = location

    def __str__(self) -> str:
        if self._location is None:
            return f"error: {self.message}"
        return f"{self._location}: error: {self.message}\n{self._location.excerpt()}"

    @classmethod
    def retold(cls, error: "RewriterError") -> "RewriterError":
        """The same fault, as this class."""
        return cls(error.message, error._location)


class SourceError(RewriterError):
    """The GLSL has a syntax or type error, or passes a limit."""


class RuleError(RewriterError):
    """A rule file is faulty or cannot be read."""


class TargetError(RewriterError):
    """A target file is faulty or cannot be found."""


class OptionError(RewriterError):
    """An option has a value that makes no sense."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing if no known word is near."""
    import difflib

    by_lowercase = {name.lower(): name for name in known if name != word}
    nearest = difflib.get_close_matches(word.lower(), by_lowercase, n=1, cutoff=0.65)
    return f"; did you mean '{by_lowercase[nearest[0]]}'?" if nearest else ""
