"""The syntax of statements."""

from collections.abc import Iterator
from typing import NamedTuple

from rewriter.glsl.syntax.cursor import Cursor
from rewriter.glsl.syntax.declarations import (
    Declaration,
    Declarator,
    finish_declaration,
    parse_attributes,
    parse_declaration,
    parse_parameters,
    parse_qualified_type,
    starts_declaration,
)
from rewriter.glsl.syntax.expressions import Expression, parse_expression, parse_initializer
from rewriter.glsl.syntax.lexer import Token

TERMINATORS = ("discard", "demote", "terminateInvocation", "ignoreIntersectionEXT", "terminateRayEXT")
_ALONE = ("break", "continue", *TERMINATORS)
KEYWORDS = ("if", "else", "for", "while", "do", "switch", "case", "default", "return", "precision", *_ALONE)


class StatementSyntax(NamedTuple):
    """The syntax tree of a statement.

    `form` is the statement's keyword, or block, declaration, prototype, expression or empty.

    The children of `if` are its arms, and those of a loop or switch are its body, after the first clause of a
    `for`. `expression` is also any condition, selector, label or returned value.
    """

    form: str
    first: Token
    last: Token
    expression: Expression | None = None
    children: tuple["StatementSyntax", ...] = ()
    declaration: Declaration | None = None  # also of a loop's condition
    step: Expression | None = None
    attributes: str = ""

    def expressions(self) -> Iterator[Expression]:
        """Yield every whole expression in the statement, at any depth."""
        yield from filter(None, (x.value for x in (self.declaration.declarators if self.declaration else ())))
        yield from filter(None, (self.expression, self.step))
        for child in self.children:
            yield from child.expressions()


def starts_with_keyword(cursor: Cursor) -> bool:
    """Return whether the statement at the cursor is anything but an expression."""
    return cursor.token.text in (*KEYWORDS, "{", "[", ";") or starts_declaration(cursor)


def parse_statement(cursor: Cursor) -> StatementSyntax:
    """Parse one statement."""
    with cursor.nested():
        return _on_this_level(cursor)


def _body(cursor: Cursor) -> StatementSyntax:
    """Braces count as one level with the statement that owns them, so adding them never passes the limit."""
    return _on_this_level(cursor) if cursor.token.text == "{" else parse_statement(cursor)


def _else_arm(cursor: Cursor) -> StatementSyntax:
    if cursor.token.text != "if":
        return _body(cursor)
    with cursor.chained():
        return _on_this_level(cursor)


def _on_this_level(cursor: Cursor) -> StatementSyntax:
    attributes = parse_attributes(cursor)
    first = cursor.token
    syntax = _statement(cursor, StatementSyntax(first.text, first, first, attributes=attributes))
    return syntax._replace(last=cursor.previous)


def _statement(cursor: Cursor, syntax: StatementSyntax) -> StatementSyntax:
    if cursor.accept(";"):
        return syntax._replace(form="empty")
    if cursor.accept("{"):
        children = []
        while not cursor.accept("}"):
            if cursor.token.kind == "end":
                raise syntax.first.error("this '{' is never closed")
            children.append(parse_statement(cursor))
        return syntax._replace(form="block", children=tuple(children))
    if cursor.token.text in KEYWORDS:
        return _after_keyword(cursor, syntax)
    if starts_declaration(cursor):
        return _declaration(cursor, syntax)
    return syntax._replace(form="expression", expression=_expression_before(cursor, ";"))


def _declaration(cursor: Cursor, syntax: StatementSyntax) -> StatementSyntax:
    qualifiers, type_ = parse_qualified_type(cursor)
    if type_ is None or cursor.token.kind != "name" or cursor.peek(1).text != "(":
        return syntax._replace(form="declaration", declaration=finish_declaration(cursor, qualifiers, type_))
    cursor.advance()
    parse_parameters(cursor)
    cursor.expect(";")
    return syntax._replace(form="prototype")


def _after_keyword(cursor: Cursor, syntax: StatementSyntax) -> StatementSyntax:
    match cursor.advance().text:
        case "if":
            condition, arms = _parenthesised(cursor), [_body(cursor)]
            if cursor.accept("else"):
                arms.append(_else_arm(cursor))
            return syntax._replace(expression=condition, children=tuple(arms))
        case "switch":
            return syntax._replace(expression=_parenthesised(cursor), children=(_body(cursor),))
        case "while":
            cursor.expect("(")
            return _with_condition(cursor, syntax, ")")._replace(children=(_body(cursor),))
        case "do":
            body = _body(cursor)
            cursor.expect("while")
            syntax = syntax._replace(expression=_parenthesised(cursor), children=(body,))
        case "for":
            cursor.expect("(")
            start = parse_statement(cursor)
            syntax = syntax if cursor.accept(";") else _with_condition(cursor, syntax, ";")
            step = None if cursor.accept(")") else _expression_before(cursor, ")")
            return syntax._replace(step=step, children=(start, _body(cursor)))
        case "case":
            return syntax._replace(expression=_expression_before(cursor, ":"))
        case "default":
            cursor.expect(":")
            return syntax
        case "return" if cursor.token.text != ";":
            syntax = syntax._replace(expression=parse_expression(cursor))
        case "precision":
            return syntax._replace(declaration=parse_declaration(cursor))
        case "else":
            raise syntax.first.error("this 'else' has no 'if'")
    cursor.expect(";")
    return syntax


def _with_condition(cursor: Cursor, loop: StatementSyntax, end: str) -> StatementSyntax:
    if not starts_declaration(cursor):
        return loop._replace(expression=_expression_before(cursor, end))
    qualifiers, type_ = parse_qualified_type(cursor)
    name = cursor.expect_name()
    cursor.expect("=")
    declaration = Declaration(qualifiers, type_, (Declarator(name, (), parse_initializer(cursor)),))
    cursor.expect(end)
    return loop._replace(declaration=declaration, expression=Expression("name", name))


def _parenthesised(cursor: Cursor) -> Expression:
    cursor.expect("(")
    return _expression_before(cursor, ")")


def _expression_before(cursor: Cursor, end: str) -> Expression:
    expression = parse_expression(cursor)
    cursor.expect(end)
    return expression
