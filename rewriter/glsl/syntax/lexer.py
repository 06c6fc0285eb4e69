"""Cuts GLSL into tokens."""

import re
from typing import NamedTuple

from rewriter.errors import SourceError
from rewriter.source import Location, Source

LONGEST_JOINED_TOKEN = 1024  # characters, as in glslang


class Token(NamedTuple):
    kind: str  # name, number, symbol, string, stray or end; or mark, inside the preprocessor
    text: str
    source: Source
    start: int
    end: int
    starts_line: bool = False
    open_macro: str = ""  # one that could change this token, or whether it is here at all

    @property
    def location(self) -> Location:
        return Location(self.source, self.start)

    def error(self, message: str) -> SourceError:
        return SourceError(message, self.location)


# No string starts at an escaped quote, or each one in an unclosed string would search to the line's end.
STRING = r'(?<!\\)"(?:\\.|[^"\\\n])*+"'
_TOKEN = re.compile(
    rf"""
    (?: \s+ | \\\r?\n | //(?:\\\r?\n|[^\r\n])* | /\*.*?\*/ )*+
    (?: (?P<name>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<number>0[xX]\w*|\.?[0-9][0-9.]*+(?:[eE][+-]?[0-9]++)?\w*)
      | (?P<symbol><<=|>>=|\+\+|--|<<|>>|&&|\|\||\^\^|[-+*%<>=!&|^]=?|/(?!\*)=?|[~?:;,.(){{}}\[\]])
      | (?P<string>{STRING})
      | (?P<end>\Z)
      | (?P<stray>/\*|\#\#|.)
    )""",
    re.VERBOSE | re.DOTALL,
)
COMMENT = r"//(?:\\\r?\n|[^\r\n])*|(?s:/\*.*?\*/)"
_NOT_A_LINE_END = COMMENT + r"|\\\r?\n"
_LOOKALIKES = {"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u00d7": "*", "\u00b7": "*", "\u00f7": "/"}
_LOOKALIKES |= {"\u2264": "<=", "\u2265": ">=", "\u2260": "!="}


def tokenize(source: Source, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of a stretch of the source, the last of kind "end"."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(source.text, start, len(source.text) if end is None else end):
        kind = match.lastgroup or "end"
        if kind == "end":
            break
        gap = source.text[match.start() : match.start(kind)]
        if gap in ("\\\n", "\\\r\n") and tokens and (whole := joined(tokens[-1], match[kind])):
            tokens[-1] = whole._replace(end=match.end())
            continue
        starts_line = not tokens or (gap not in ("", " ") and _ends_a_line(gap))
        tokens.append(Token(kind, match[kind], source, match.start(kind), match.end(), starts_line))
        if match[kind] == "/*":
            raise tokens[-1].error("this comment is never closed")
    last = tokens[-1].end if tokens else start
    return [*tokens, Token("end", "", source, last, last)]


def joined(token: Token, more: str) -> Token | None:
    """The token with more text at its end, if that is still one token."""
    text = token.text + more
    match = _TOKEN.fullmatch(text) if len(text) <= LONGEST_JOINED_TOKEN else None
    if not match or match.lastgroup in (None, "end"):
        return None
    return token._replace(kind=str(match.lastgroup), text=text)


def _ends_a_line(gap: str) -> bool:
    return ("\n" in gap or "\r" in gap) and not {"\n", "\r"}.isdisjoint(re.sub(_NOT_A_LINE_END, "", gap))


def stray_error(token: Token) -> SourceError:
    if "\udc80" <= token.text <= "\udcff":
        return token.error("this byte is not UTF-8, which only a comment may hold")
    if token.text.isascii() and token.text.isprintable():
        return token.error(f"'{token.text}' has no meaning here")
    import unicodedata

    name = unicodedata.name(token.text[0], "a control character").lower()
    hint = f"; did you mean '{_LOOKALIKES[token.text]}'?" if token.text in _LOOKALIKES else ""
    return token.error(f"U+{ord(token.text):04X} ({name}) is not GLSL{hint}")
