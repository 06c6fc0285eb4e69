"""The grammar of rule files. It finds the expressions, and leaves reading them to the GLSL parser."""

import re
from collections.abc import Iterator
from typing import Any

import pyparsing as pp

from rewriter.errors import RuleError, did_you_mean, misplaced
from rewriter.glsl.syntax.lexer import CONTINUATION
from rewriter.glsl.type_names import TYPES
from rewriter.ir.node import DOMAIN, RELAXATIONS
from rewriter.ir.types import NUMERIC_KINDS
from rewriter.rulebook.rule import Rule, Span
from rewriter.support.source import Source, with_plain_line_ends

SHAPES = ("scalar", "vector", "matrix", "any")
_MOST_LISTED = 4  # choices in a message: the shapes, and not every type after them

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|(?P<unclosed>\Z))", re.DOTALL)
_ODD_SPACE = re.compile(rf"{CONTINUATION}|[^\S\t\r\n ]")
_FOREIGN = re.compile(r"[^\w\s!-~]")
_RULE = re.compile(r"\S.*(?:\n\s*[ \t]\S.*)*")  # a line, and the indented lines under it


def _located(element: pp.ParserElement) -> pp.ParserElement:
    """Yields the text's span in place of the text."""
    return element.copy().set_parse_action(lambda _, start, found: [(start, start + len(found[0].rstrip()))])


def _grammar() -> pp.ParserElement:
    clause = r"\b(?:for|if|ignoring)\b"
    word = _located(pp.Regex(rf"(?!{clause})\w+").set_name("a word"))
    expression = _located(pp.Regex(rf"(?:(?!<?=>|{clause}).)+", re.DOTALL).set_name("an expression"))
    name = pp.Regex(r"[A-Za-z_][\w.-]*").set_name("a rule's name")
    arrow = pp.one_of("<=> =>").set_name("'=>' or '<=>'")
    types = pp.DelimitedList(pp.Group(word + pp.Opt(word))).set_name("a type, such as 'float' or 'matrix m'")
    relaxations = pp.DelimitedList(word).set_name("'specials', 'rounding' or 'domain'")
    rule = (
        name("name")
        - pp.Literal(":").set_name("':' after the rule's name")
        - pp.Group(expression + arrow + expression)("equation")
        - pp.Opt(pp.Keyword("for") - pp.Group(types)("types"))
        - pp.Opt(pp.Keyword("if") - pp.Group(expression)("condition"))
        - pp.Opt(pp.Keyword("ignoring") - pp.Group(relaxations)("relaxations"))
        - pp.StringEnd().set_name("the end of the rule; its clauses go in the order 'for', 'if', 'ignoring'")
    )
    return rule.parse_with_tabs()


_GRAMMAR = _grammar()


def parse_rules(source: Source) -> Iterator[Rule]:
    """Yield the rules of a file, with one for each direction of a `<=>`."""
    for found in _RULE.finditer(_without_comments(source)):
        try:
            parsed = _GRAMMAR.parse_string(found[0])
        except pp.ParseBaseException as error:
            if foreign := _FOREIGN.search(found[0]):
                place = source.at(found.start() + foreign.start())
                raise RuleError(misplaced(foreign[0], "part of a rule"), place) from None
            place = source.at(found.start() + min(error.loc, len(found[0].rstrip())))
            raise RuleError(error.msg[0].lower() + error.msg[1:], place) from None
        yield from _Clauses(source, found.start()).rules(parsed.as_dict())


def _without_comments(source: Source) -> str:
    """Return the text with comments blanked, so that everything else stays at its offset."""

    def blanked(comment: re.Match[str]) -> str:
        if comment["unclosed"] is not None:
            raise RuleError("this comment is never closed", source.at(comment.start()))
        return re.sub(r"[^\n]", " ", comment[0])

    text = _COMMENT.sub(blanked, with_plain_line_ends(source.text))
    return _ODD_SPACE.sub(lambda space: " " * len(space[0]), text)


class _Clauses:
    def __init__(self, source: Source, start: int) -> None:
        self._source, self._start = source, start

    def rules(self, parsed: dict[str, Any]) -> Iterator[Rule]:
        """Yield the rule that these parsed clauses state, and its reverse if it has one."""
        left, arrow, right = parsed["equation"]
        types = parsed.get("types", [])
        kinds = [self._one_of(word, NUMERIC_KINDS, "element type") for word, *names in types if not names]
        shapes = [
            (self._text(name), self._one_of(word, (*SHAPES, *TYPES), "shape or type"))
            for word, *names in types
            for name in names
        ]
        ignored = {
            self._one_of(span, tuple(RELAXATIONS), "relaxation") for span in parsed.get("relaxations", [])
        }
        rule = Rule(
            name=parsed["name"],
            location=self._source.at(self._start),
            pattern=self._span(left),
            replacement=self._span(right),
            condition=self._span(parsed["condition"][0]) if "condition" in parsed else None,
            kinds=tuple(kinds),
            shapes=tuple(shapes),
            relaxations=sum(RELAXATIONS[name] for name in ignored),
        )
        yield rule
        if arrow == "<=>":
            if rule.relaxations & DOMAIN:
                raise RuleError("a rule that ignores 'domain' holds one way only; write '=>'", rule.location)
            yield rule._replace(pattern=rule.replacement, replacement=rule.pattern)

    def _span(self, span: Span) -> Span:
        return self._start + span[0], self._start + span[1]

    def _text(self, span: Span) -> str:
        return self._source.text[slice(*self._span(span))]

    def _one_of(self, span: Span, choices: tuple[str, ...], what: str) -> str:
        word = self._text(span)
        if word not in choices:
            hint = did_you_mean(word, choices) or f"; expected {', '.join(choices[:_MOST_LISTED])}"
            raise RuleError(f"unknown {what} '{word}'{hint}", self._source.at(self._start + span[0]))
        return word
