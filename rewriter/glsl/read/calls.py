"""Lowers calls: to constructors, the author's functions, and built-in ones."""

from collections.abc import Sequence
from functools import partial

from rewriter.glsl.bailouts import unsupported
from rewriter.glsl.builder import FUNCTIONS
from rewriter.glsl.conversions import Mismatch, converts_implicitly, listed_types, rank
from rewriter.glsl.read.builtin_functions import BuiltinFamily, builtin, builtin_call, family_of
from rewriter.glsl.read.declarations import DeclarationLowering
from rewriter.glsl.read.expressions import Captured
from rewriter.glsl.syntax.expressions import Expression
from rewriter.ir.aggregates import unset
from rewriter.ir.node import Node, apply
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import VERBATIM
from rewriter.ir.places import base_of
from rewriter.ir.program import BY_NAME, IN, PURE, Call, Function, result
from rewriter.ir.types import INT, VOID, Type

LENGTH = builtin(".length", INT, PURE, "item")


class CallLowering(DeclarationLowering):
    """The layer of lowering that resolves overloads and passes arguments."""

    def call(self, expression: Expression) -> Node:
        if expression.form == "method":
            return self._method(expression)
        name, type_ = expression.token.text, self.type_named(expression.token)
        if type_ and (expression.sizes or type_.kind == "struct"):
            return self.assembled(expression, self.sized(type_, expression.sizes), expression.operands)
        # Until the overload is known, a place is not loaded.
        arguments = [self.captured(partial(self.access, operand)) for operand in expression.operands]
        types = [node.type for _, node in arguments]
        symbol = self.scope.find(expression.token)
        overloads = symbol if isinstance(symbol, list) else []
        family = family_of(name)
        is_built_in = bool(family or type_) or name in FUNCTIONS
        if function := _selected(overloads, types, exactly=is_built_in):
            return self._call(expression, function, tuple(function.directions), arguments)
        if _selected(overloads, types, exactly=False):
            raise unsupported(f"a call that could be to either '{name}'", expression.token)
        if family:
            return self._builtin(expression, family, arguments)
        values = [self._passed_by_value(argument) for argument in arguments]
        if name == "nonuniformEXT" and len(values) == 1:
            return apply(VERBATIM, values[0].type, *values, detail=name)
        if type_ and (not type_.is_numeric or any(value.type.kind == "reference" for value in values)):
            return apply(VERBATIM, type_, *values, detail=name)
        if overloads and not is_built_in:
            raise expression.token.error(f"'{name}' does not take ({listed_types(values)})")
        if not is_built_in and name not in self.builder.known_functions():
            raise self.scope.missing(
                expression.token, f"unknown function '{name}'", self.builder.known_functions()
            )
        return self.combine(expression, values)

    def _passed_by_value(self, argument: Captured) -> Node:
        self.block += argument.effects
        return self.loaded(argument.node)

    def _builtin(self, expression: Expression, family: BuiltinFamily, arguments: Sequence[Captured]) -> Node:
        name, nodes = expression.token.text, [node for _, node in arguments]
        try:
            function, directions = builtin_call(name, family, [node.type for node in nodes])
        except Mismatch:
            raise expression.token.error(f"'{name}' does not take ({listed_types(nodes)})") from None
        return self._call(expression, function, directions, arguments)

    def _call(
        self,
        expression: Expression,
        function: Function,
        directions: tuple[str, ...],
        arguments: Sequence[Captured],
    ) -> Node:
        args = []
        for at, (syntax, direction, argument) in enumerate(zip(expression.operands, directions, arguments)):
            wanted = function.parameters[at].type if function.parameters else argument.node.type
            if direction == IN:
                args.append(self.as_type(syntax, self._passed_by_value(argument), wanted))
                continue
            self.block += argument.effects
            if argument.node.type != wanted:
                raise unsupported("an 'out' argument that is converted", syntax.token)
            if base_of(argument.node).op is not VARIABLE:
                raise syntax.token.error("this argument must be a variable")
            args.append(argument.node if direction == BY_NAME else self.writable(syntax, argument.node))
        return self._emit(function, args, directions)

    def _emit(self, function: Function, args: Sequence[Node], directions: tuple[str, ...]) -> Node:
        returns = function.returns
        precision = (
            self.precision_of(args[0]) if function.follows_first_argument and args else returns.precision
        )
        leaf = None if returns.type == VOID else result(returns.type, precision)
        self.block.append(Call(leaf, function, tuple(args), directions))
        return leaf or unset(VOID)

    def _method(self, expression: Expression) -> Node:
        whole = self.access(expression.operands[0])
        if expression.token.text == "length" and whole.type.kind == "array" and not whole.type.length:
            return self._emit(LENGTH, [whole], (BY_NAME,))
        return self.combine(expression, [whole, *map(self.value, expression.operands[1:])])


def _selected(overloads: Sequence[Function], types: Sequence[Type], exactly: bool) -> Function | None:
    """The overload that needs the least conversion."""

    def fits(function: Function) -> bool:
        wanted = [parameter.type for parameter in function.parameters]
        if exactly or len(wanted) != len(types):
            return wanted == list(types)
        ways = zip(types, wanted, function.directions)
        return all(
            converts_implicitly(a, b) if way == IN else converts_implicitly(b, a) for a, b, way in ways
        )

    def distance(function: Function) -> tuple[int, list[tuple[int, int, bool]]]:
        changed = [x.type for x, given in zip(function.parameters, types) if x.type != given]
        return len(changed), sorted(map(rank, changed), reverse=True)

    return min(filter(fits, overloads), key=distance, default=None)
