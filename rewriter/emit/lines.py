"""Lines of output, with their indentation and comments."""

from collections.abc import Iterator
from contextlib import contextmanager

from rewriter.ir.program import Comment


class Lines:
    """The lines of a body that is being printed."""

    def __init__(self, indent: str) -> None:
        self._indent, self._depth = indent, 0
        self._lines: list[str] = []
        self._trailing = ""  # a comment for the end of the next line
        self._wants_gap = False

    def add(self, text: str) -> None:
        """Add a line of code, with any comment that waits to trail it."""
        text, self._trailing = f"{text} {self._trailing}".rstrip(), ""
        self._write(text)

    def comment(self, comment: Comment) -> None:
        """Add a comment or a blank line. A trailing comment waits for the next line of code."""
        if comment.trails:
            self._flush()
            self._trailing = comment.text
        elif comment.text:
            self._flush()
            self._write(comment.text)
        else:
            self._wants_gap = True

    @contextmanager
    def indented(self) -> Iterator[None]:
        """Indent the lines that are added meanwhile by one level."""
        self._depth += 1
        yield
        self._flush()
        self._depth, self._wants_gap = self._depth - 1, False

    def finished(self) -> list[str]:
        """Return all the lines."""
        self._flush()
        return self._lines

    def _flush(self) -> None:
        if self._trailing:
            self._write(self._trailing)
            self._trailing = ""

    def _write(self, text: str) -> None:
        if self._wants_gap and self._lines and not self._lines[-1].endswith(("{", ":")):
            self._lines.append("")
        self._wants_gap = False
        self._lines += [self._indent * self._depth + line if line else "" for line in text.split("\n")]
