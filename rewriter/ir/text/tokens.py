"""Splits IR text into tokens, and steps through them."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from rewriter.errors import SourceError
from rewriter.ir.text.spelling import NAME
from rewriter.support.source import Source

_T = TypeVar("_T")

_STRING = r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_LABEL = rf"(?:{NAME}|{_STRING}|\d+)(?:#\d+)?"
_KINDS = {
    "space": r"[ \t\r]+|//.*",
    "newline": r"\n",
    "value": f"%{_LABEL}",
    "symbol": f"@{_LABEL}",
    "type": f"!{_LABEL}",
    "string": _STRING,
    "number": r"-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?u?|inf\b|nan\b)",
    "selector": r"\.\w+",
    "word": r"\w+",
    "punctuation": r"->|[][(){}<>,:=?]",
    "error": r".",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.ASCII)


class Token(NamedTuple):
    """One token. Its kind is a key of `_KINDS`, or "end"."""

    kind: str
    text: str
    offset: int


class Tokens:
    """A position in the tokens of a text. A blank line gives no token."""

    def __init__(self, source: Source) -> None:
        self.at = 0
        self.all: list[Token] = []
        self._source = source
        for match in _TOKEN.finditer(source.text + "\n"):
            token = Token(match.lastgroup or "", match[0], match.start())
            if token.kind == "error":
                raise self.error(f"unexpected character {token.text!r}", token)
            is_blank_line = token.kind == "newline" and (not self.all or self.all[-1].kind == "newline")
            if token.kind != "space" and not is_blank_line:
                self.all.append(token)
        self.all.append(Token("end", "", len(source.text)))

    @property
    def next(self) -> Token:
        """The token that has not been taken yet."""
        return self.all[self.at]

    def error(self, message: str, token: Token) -> SourceError:
        """Return an error that points at the token."""
        return SourceError(message, self._source.at(token.offset))

    def expected(self, what: str) -> SourceError:
        """Return the error for finding the next token in place of `what`."""
        ends = {"newline": "the end of the line", "end": "the end of the text"}
        return self.error(
            f"expected {what}, found {ends.get(self.next.kind, repr(self.next.text))}", self.next
        )

    def take(self, kind: str, what: str) -> Token:
        """Take a token that must be of this kind. `what` describes it in the error."""
        if self.next.kind != kind:
            raise self.expected(what)
        self.at += 1
        return self.all[self.at - 1]

    def accept(self, text: str) -> bool:
        """Take the next token if it has this text, and return whether it did."""
        found = self.next.text == text
        self.at += found
        return found

    def expect(self, text: str) -> None:
        """Take a token that must have this text."""
        if not self.accept(text):
            raise self.expected(repr(text))

    def end_line(self) -> None:
        """Take the end of a line."""
        self.take("newline", "the end of the line")

    def choice(self, meanings: Mapping[str, _T]) -> _T | None:
        """Take the next token if it is one of these words, and return its meaning."""
        word = self.next.text
        return meanings[word] if word in meanings and self.accept(word) else None

    def integer(self) -> int:
        """Take a number that has only digits."""
        if not self.next.text.isdigit():
            raise self.expected("a whole number")
        return int(self.take("number", "a whole number").text)

    def listed(self, item: Callable[[], _T], end: str = "\n") -> list[_T]:
        """Take any number of items with commas between them, up to but not including `end`."""
        items = [] if self.next.text == end else [item()]
        while self.accept(","):
            items.append(item())
        return items

    def enclosed(self, item: Callable[[], _T], brackets: str = "()") -> list[_T]:
        """Take a list in brackets."""
        self.expect(brackets[0])
        items = self.listed(item, brackets[1])
        self.expect(brackets[1])
        return items
