"""Reads what `simplify` is asked: declarations, then an expression, and any assumptions."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.errors import did_you_mean
from rewriter.glsl.aliases import AliasBuilder
from rewriter.glsl.conversions import Mismatch
from rewriter.glsl.cursor import Cursor
from rewriter.glsl.expressions import (
    Expression,
    parse_assignment,
    parse_expression,
    parse_sizes,
    parse_whole_expression,
    token_after_sizes,
)
from rewriter.glsl.lexer import Token, tokenize
from rewriter.glsl.type_names import TYPES, type_name
from rewriter.glsl.undeclared import Undeclared
from rewriter.ir.fold import fold
from rewriter.ir.node import Node, transform, variable
from rewriter.ir.types import BOOL, Type
from rewriter.source import Source

_QUALIFIERS = {"const", "uniform", "in", "attribute", "varying", "highp"}


class Question(NamedTuple):
    root: Node
    assumptions: list[Node]
    inputs: dict[str, Type]
    names: dict[Node, str]  # what the author called intermediate values
    taken: set[str]  # every name in the text


class _Declaration(NamedTuple):
    type: Token
    name: Token
    sizes: tuple[Expression | None, ...]
    value: Expression | None


def read_question(source: Source, assumptions: Sequence[Source], mode: int) -> Question:
    cursor = Cursor(tokenize(source))
    declarations = []
    while cursor.token.kind == "name" and token_after_sizes(cursor, 1).kind == "name":
        declarations += _parse_declarations(cursor)
    result = parse_expression(cursor)
    cursor.accept(";")
    cursor.expect_end()
    conditions = [parse_whole_expression(assumption) for assumption in assumptions]
    reader = _Reader(declarations, result, conditions, mode)
    taken = {token.text for token in cursor.tokens if token.kind == "name"}
    return Question(reader.root, reader.assumptions, reader.inputs, reader.names, taken)


def _parse_declarations(cursor: Cursor) -> list[_Declaration]:
    while cursor.token.text in _QUALIFIERS:
        cursor.advance()
    type_, shared_sizes = cursor.expect_name("a type"), parse_sizes(cursor)
    declarations: list[_Declaration] = []
    while not declarations or cursor.accept(","):
        name, sizes = cursor.expect_name(), parse_sizes(cursor)
        value = parse_assignment(cursor) if cursor.accept("=") else None
        declarations.append(_Declaration(type_, name, sizes + shared_sizes, value))
    cursor.expect(";")
    return declarations


class _Reader:
    root: Node
    assumptions: list[Node]

    def __init__(
        self, declarations: list[_Declaration], result: Expression, conditions: list[Expression], mode: int
    ) -> None:
        self._declarations, self._result, self._conditions = declarations, result, conditions
        self._builder = AliasBuilder(mode)
        self._undeclared = Undeclared(self._builder)
        self._scope: dict[str, Node] = {}
        self.names: dict[Node, str] = {}
        values = [declaration.value for declaration in declarations if declaration.value]
        self._declared = {declaration.name.text for declaration in declarations}
        known = self._declared.union(*(expression.names() for expression in (*values, result)))
        for name, token in (item for condition in conditions for item in condition.names().items()):
            if name not in known:
                raise token.error(f"the question has no '{name}'{did_you_mean(name, known)}")
        self._undeclared.infer([*values, result, *conditions], self._read, self._declared)
        bare = (declaration.name.text for declaration in declarations if not declaration.value)
        self.inputs = {name: self._scope[name].type for name in bare} | self._undeclared.types

    def _read(self) -> None:
        self._scope, self.names = {}, {}
        for declaration in self._declarations:
            self._declare(declaration)
        self.root = self._lower(self._result)
        self.assumptions = [self._lower_as(condition, BOOL) for condition in self._conditions]

    def _declare(self, declaration: _Declaration) -> None:
        name = declaration.name
        if name.text in self._scope:
            raise name.error(f"'{name.text}' is already declared")
        self._check_name(name)
        type_ = self._builder.type_named(declaration.type.text)
        if type_ is None:
            hint = did_you_mean(declaration.type.text, TYPES)
            raise declaration.type.error(f"unknown type '{declaration.type.text}'{hint}")
        for size in reversed(declaration.sizes):
            type_ = type_.array(self._array_size(size, declaration))
        value = self._lower_as(declaration.value, type_) if declaration.value else variable(type_, name.text)
        self._scope[name.text] = value
        self._builder.end_statement()
        if value.args:
            self.names.setdefault(value, name.text)

    def _array_size(self, size: Expression | None, declaration: _Declaration) -> int:
        if size is None:
            if declaration.value is None or len(declaration.sizes) > 1:
                raise declaration.name.error("this array needs a size")
            return self._lower(declaration.value).type.length
        (node,) = transform([self._lower(size)], fold)
        if not (node.is_constant and node.type.is_scalar and node.type.is_integer and node.value[0] > 0):
            raise size.token.error("an array's size must be a positive integer constant")
        return int(node.value[0])

    def _lower(self, expression: Expression) -> Node:
        return self._undeclared.lower(expression, self._look_up)

    def _lower_as(self, expression: Expression, type_: Type) -> Node:
        node = self._lower(expression)
        if self._builder.implicitly(node, type_) is None and type_.is_numeric:
            self._undeclared.require(expression, type_)
            node = self._lower(expression)
        try:
            return self._builder.assignable(node, type_)
        except Mismatch:
            raise expression.token.error(
                f"expected a {type_name(type_)}, not a {type_name(node.type)}"
            ) from None

    def _look_up(self, name: Token) -> Node:
        if name.text in self._scope:
            return self._scope[name.text]
        if name.text in self._declared:
            raise name.error(f"'{name.text}' is used before it is declared")
        self._check_name(name)
        return self._undeclared.value_of(name)

    def _check_name(self, name: Token) -> None:
        if name.text in TYPES or name.text in (*_QUALIFIERS, "true", "false"):
            raise name.error(f"'{name.text}' is a keyword, and cannot name a value")
