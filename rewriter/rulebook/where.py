"""Reads an expression of a rule, with the parts that it names after it: `t * t where t = a + b`."""

from collections.abc import Mapping

from rewriter.glsl.syntax.cursor import Cursor
from rewriter.glsl.syntax.expressions import Expression, parse_assignment, parse_expression
from rewriter.glsl.syntax.lexer import Token, tokenize
from rewriter.support.source import Source

LARGEST_EXPRESSION = 400  # operators and operands, with the named parts written out

_Sized = tuple[Expression, int]


def parse_with_parts(source: Source, start: int, end: int) -> Expression:
    """Parse the expression between two offsets, with each part that `where` names written out."""
    cursor = Cursor(tokenize(source, start, end))
    first, whole = cursor.token, parse_expression(cursor)
    parts: dict[str, _Sized] = {}
    names: list[Token] = []
    read: set[str] = set()  # by the parts so far
    while cursor.accept("," if parts else "where"):
        name = cursor.expect_name("a name for a part")
        cursor.expect("=")
        part = parse_assignment(cursor)
        read.update(part.names())
        if name.text in parts or name.text in read:
            raise name.error(f"'{name.text}' already has a meaning here")
        parts[name.text] = _written_out(part, parts)
        names.append(name)
    cursor.expect_end()
    read.update(whole.names())
    if unused := [name for name in names if name.text not in read]:
        raise unused[0].error(f"'{unused[0].text}' is never used")
    expression, size = _written_out(whole, parts)
    if size > LARGEST_EXPRESSION:
        raise first.error(f"an expression in a rule has at most {LARGEST_EXPRESSION} parts")
    return expression


def _written_out(expression: Expression, parts: Mapping[str, _Sized]) -> _Sized:
    stack: list[_Sized] = []
    for each in expression.walk():
        first = len(stack) - len(each.operands)
        operands, size = tuple(x for x, _ in stack[first:]), 1 + sum(n for _, n in stack[first:])
        named = parts.get(each.token.text) if each.form == "name" else None
        stack[first:] = [named or (each._replace(operands=operands), size)]
    return stack[0]
