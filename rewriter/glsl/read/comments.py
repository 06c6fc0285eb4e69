"""Hands out the comments of a body, as its statements are lowered."""

import re
from collections import deque

from rewriter.glsl.syntax.lexer import COMMENT, STRING, Token
from rewriter.ir.program import Comment, Statement

_COMMENT_OR_BLANK_LINE = rf"{STRING}|{COMMENT}|\n[ \t\r]*(?=\n)"
_SPACES = re.compile(r"[ \t]*")


class Comments:
    def __init__(self, first: Token | None = None, last: Token | None = None) -> None:
        found = (
            re.compile(_COMMENT_OR_BLANK_LINE).finditer(first.source.text, first.end, last.start)
            if first and last
            else ()
        )
        self._pending = deque(match for match in found if not match[0].startswith('"'))

    def before(self, token: Token) -> list[Statement]:
        taken: list[Statement] = []
        while self._pending and self._pending[0].start() < token.start:
            taken.append(Comment(_dedented(self._pending.popleft())))
        return taken

    def trailing(self, last: Token) -> list[Statement]:
        """A comment that follows the token on its line."""
        if not self._pending or not self._pending[0][0].strip() or "\n" in self._pending[0][0]:
            return []
        if not _SPACES.fullmatch(last.source.text, last.end, self._pending[0].start()):
            return []
        return [Comment(self._pending.popleft()[0].rstrip(), trails=True)]


def _dedented(comment: re.Match[str]) -> str:
    """A block comment's later lines keep their place relative to its first."""
    if "\n" not in comment[0]:
        return comment[0].strip()
    margin = comment.start() - comment.string.rfind("\n", 0, comment.start()) - 1
    return re.sub(rf"\r?\n[ \t]{{0,{margin}}}", "\n", comment[0]).strip()
