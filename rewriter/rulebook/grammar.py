"""The grammar of rule files. It finds the expressions, and leaves reading them to the GLSL parser."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyparsing as pp

from rewriter.errors import RuleError, misplaced
from rewriter.glsl.syntax.lexer import CONTINUATION
from rewriter.glsl.type_names import TYPES
from rewriter.support.source import Source, with_plain_line_ends

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|(?P<unclosed>\Z))", re.DOTALL)
_ODD_SPACE = re.compile(rf"{CONTINUATION}|[^\S\t\r\n ]")
_FOREIGN = re.compile(r"[^\w\s!-~]")
_STATEMENT = re.compile(r"\S.*(?:\n\s*[ \t]\S.*)*")  # a line, and the indented lines under it
_LET = re.compile(r"let\s+(?=\w)")
_GLSL_DEFINITION = re.compile(rf"(?:const|#\s*define|{'|'.join(TYPES)})\s+\w")

# `within` and `on` may also be variables, which no word or number follows but these keywords.
_CLAUSE = r"\b(?:(?:for|if|ignoring)\b|(?:within|on)\s+(?!(?:for|if|ignoring|where|in)\b)[\w.])"


class Statement(NamedTuple):
    """A rule or a `let` of a file. The spans in a rule's `clauses` count from its `start`."""

    start: int  # for a `let`, that of the name
    end: int
    clauses: dict[str, Any] | None  # None for a `let`


def _located(pattern: str, name: str) -> pp.ParserElement:
    """Return an element that yields the span of what the pattern matches."""
    element = pp.Regex(pattern, re.DOTALL).set_name(name)
    return element.set_parse_action(lambda _, start, found: [(start, start + len(found[0].rstrip()))])


def _grammar() -> pp.ParserElement:
    def clause(keyword: str, content: pp.ParserElement) -> pp.ParserElement:
        return pp.Opt(pp.Keyword(keyword) - pp.Group(content)(keyword))

    word = _located(rf"(?!{_CLAUSE})\w+", "a word")
    expression = _located(rf"(?:(?!<?=>|{_CLAUSE}).)+", "an expression")
    names = pp.Group(pp.DelimitedList(_located(r"[A-Za-z_][\w.-]*", "a rule's name")))
    arrow = pp.one_of("<=> =>").set_name("'=>' or '<=>'")
    variables = word | pp.Suppress("(") - pp.DelimitedList(word) - pp.Suppress(")")
    members = _located(r"\{[^{}]*\}", "a set in braces, such as {min, max}")
    item_end = pp.Literal(",") | pp.Regex(_CLAUSE) | pp.StringEnd()  # `vector in` is about a variable
    set_ = pp.Group(variables) + pp.Keyword("in") + ~item_end - members
    items = pp.DelimitedList(pp.Group(set_ | word + pp.Opt(word)))
    relaxations = pp.DelimitedList(word).set_name("'specials', 'rounding' or 'domain'")
    bound = _located(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\b", "an error bound, such as 1e-3")
    at_mediump = pp.Keyword("at") - pp.Keyword("mediump").set_name("'mediump'")
    bound += pp.Opt(~pp.Keyword("at") + word) + pp.Opt(pp.Combine(at_mediump, " ", adjacent=False))
    targets = pp.DelimitedList(_located(r"[\w.-]+", "a target's name"))
    order = "the end of the rule; its clauses go in the order 'for', 'if', 'ignoring', 'within', 'on'"
    rule = (
        names("names").set_name("a rule's name")
        - pp.Literal(":").set_name("':' after the rule's name")
        - pp.Group(expression + arrow + expression)("equation")
        - clause("for", items.set_name("a type, such as 'float' or 'matrix m'"))
        - clause("if", expression)
        - (clause("ignoring", relaxations) & clause("within", bound) & clause("on", targets))
        - pp.StringEnd().set_name(order)
    )
    return rule.parse_with_tabs()


_GRAMMAR = _grammar()


def parse_statements(source: Source) -> Iterator[Statement]:
    """Yield the rules and definitions of a file, in order."""
    for found in _STATEMENT.finditer(_without_comments(source)):
        if let := _LET.match(found[0]):
            yield Statement(found.start() + let.end(), found.end(), None)
            continue
        try:
            yield Statement(*found.span(), _GRAMMAR.parse_string(found[0]).as_dict())
        except pp.ParseBaseException as error:
            raise _error_in(source, found, error) from None


def _error_in(source: Source, statement: re.Match[str], error: pp.ParseBaseException) -> RuleError:
    start, text = statement.start(), statement[0]
    if foreign := _FOREIGN.search(text):
        return RuleError(misplaced(foreign[0], "part of a rule"), source.at(start + foreign.start()))
    if _GLSL_DEFINITION.match(text):
        return RuleError("write a definition as 'let NAME = ...' or 'let NAME(x) = ...'", source.at(start))
    return RuleError(
        error.msg[0].lower() + error.msg[1:], source.at(start + min(error.loc, len(text.rstrip())))
    )


def _without_comments(source: Source) -> str:
    """Return the text with comments blanked, so that everything else stays at its offset."""

    def blanked(comment: re.Match[str]) -> str:
        if comment["unclosed"] is not None:
            raise RuleError("this comment is never closed", source.at(comment.start()))
        return re.sub(r"[^\n]", " ", comment[0])

    text = _COMMENT.sub(blanked, with_plain_line_ends(source.text))
    return _ODD_SPACE.sub(lambda space: " " * len(space[0]), text)
