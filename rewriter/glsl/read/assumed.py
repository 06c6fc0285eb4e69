"""Reads the user's assumptions about a shader's globals."""

from collections.abc import Mapping, Sequence

from rewriter.glsl.builder import Builder
from rewriter.glsl.dialect import Dialect
from rewriter.glsl.read.scope import Scope
from rewriter.glsl.read.statements import StatementLowering
from rewriter.glsl.syntax.expressions import parse_whole_expression
from rewriter.glsl.syntax.nesting import tokenize_file
from rewriter.ir.node import Node
from rewriter.ir.types import BOOL
from rewriter.support.bailout import Bailout
from rewriter.support.source import Source


def read_conditions(assumptions: Sequence[Source], lowering: StatementLowering) -> list[Node]:
    """Lower each assumption to a boolean node, leaving out those about names that are not in scope."""
    conditions = []
    for expression in (parse_whole_expression(tokenize_file(x)) for x in assumptions):
        # One set of options may serve many shaders, so a condition may be about names that this lacks.
        if all(isinstance(lowering.scope.find(name), Node) for name in expression.names().values()):
            try:
                conditions.append(lowering.as_type(expression, lowering.value(expression), BOOL))
            except Bailout as why:
                raise expression.token.error(why.detail) from None
    return conditions


def read_conditions_on(names: Mapping[str, Node], assumptions: Sequence[Source], mode: int) -> list[Node]:
    """Lower assumptions about the given names, for a shader that was not read from GLSL."""
    scope = Scope()
    scope.symbols.update(names)
    return read_conditions(assumptions, StatementLowering(Builder(mode), scope, Dialect(), None))
