"""Types for the names that a question uses without declaring them.

Each is a float until an operation refuses it. The fewest operands of that operation then change to the
plainest type that it accepts, and their undeclared names change with them.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product

from rewriter.errors import SourceError
from rewriter.glsl.builder import SWIZZLE_SETS, Builder
from rewriter.glsl.conversions import Mismatch
from rewriter.glsl.expressions import Expression
from rewriter.glsl.lexer import Token
from rewriter.glsl.lower_expression import lower_expression
from rewriter.ir.node import Node, variable
from rewriter.ir.types import BOOL, FLOAT, INT, UINT, Type

_VECTORS = [element.shaped(rows) for element in (FLOAT, BOOL, INT, UINT) for rows in (4, 3, 2)]
_CANDIDATES = [INT, BOOL, UINT, *_VECTORS, *(FLOAT.shaped(order, order) for order in (4, 3, 2))]
_MOST_OPERANDS_CHANGED = 3
_MOST_PASSES = 8


class Undeclared:
    def __init__(self, builder: Builder) -> None:
        self.types: dict[str, Type] = {}
        self._builder = builder
        self._called_for: set[str] = set()  # names whose type is more than a default
        self._look_up: Callable[[Token], Node] = self.value_of

    def value_of(self, name: Token) -> Node:
        return variable(self.types.setdefault(name.text, FLOAT), name.text)

    def infer(self, expressions: Sequence[Expression], run: Callable[[], None], declared: set[str]) -> None:
        """Repeats `run`, which lowers the expressions through `lower`, until the types are settled."""
        self.types = {
            name: FLOAT for expression in expressions for name in expression.names() if name not in declared
        }
        self._guess_vectors(expressions)
        for _ in range(_MOST_PASSES):
            before = dict(self.types)
            try:
                run()
            except SourceError:
                if self.types == before:
                    raise
            if self.types == before:
                return
        self._called_for = set(self.types)
        run()

    def lower(self, expression: Expression, look_up: Callable[[Token], Node]) -> Node:
        self._look_up = look_up
        return lower_expression(expression, look_up, self._combine)

    def require(self, expression: Expression, type_: Type) -> None:
        """Notes that the expression's place calls for this type."""
        for name in self._names_behind(expression):
            if name not in self._called_for:
                self.types[name] = type_
                self._called_for.add(name)

    def _guess_vectors(self, expressions: Sequence[Expression]) -> None:
        """A name that is only ever swizzled is a vec4, so that the answer suits a vector of any width."""
        parts = [part for expression in expressions for part in expression.walk()]
        selections = [part for part in parts if part.form in ("field", "index")]
        selected = {id(part.operands[0]) for part in selections}
        used_whole = {part.token.text for part in parts if part.form == "name" and id(part) not in selected}
        for part in selections:
            for name in self._names_behind(part.operands[0]) if part.operands[0].form == "name" else ():
                rows = _rows_needed(part) if name in used_whole else 4
                self.types[name] = FLOAT.shaped(max(rows, self.types[name].rows))

    def _combine(self, expression: Expression, operands: Sequence[Node]) -> Node:
        try:
            return self._builder.combine(expression, operands)
        except Mismatch:
            for changes in self._repairs(expression, operands):
                if repaired := self._attempt(expression, operands, changes):
                    return repaired
            raise

    def _repairs(self, expression: Expression, operands: Sequence[Node]) -> Iterator[dict[int, Type]]:
        """New types for some of the operands, which the operation would accept."""
        open_ = [at for at, operand in enumerate(expression.operands) if self._open_names(operand)]
        beside = [operand.type for operand in operands if operand.type.is_numeric and operand.type != FLOAT]
        for count in range(1, min(len(open_), _MOST_OPERANDS_CHANGED) + 1):
            for changed in combinations(open_[:8], count):
                choices = [list(dict.fromkeys([*beside, *_kin(operands[at].type)])) for at in changed]
                for types in sorted(product(*choices), key=lambda types: len(set(types))):
                    changes = dict(zip(changed, types))
                    trial = [
                        variable(changes[at], at) if at in changes else x for at, x in enumerate(operands)
                    ]
                    try:
                        self._builder.combine(expression, trial)
                    except Mismatch:
                        continue
                    yield changes

    def _attempt(
        self, expression: Expression, operands: Sequence[Node], changes: dict[int, Type]
    ) -> Node | None:
        saved: dict[str, Type] = {}
        for at, type_ in changes.items():
            operand = expression.operands[at]
            for name in self._open_names(operand):
                saved.setdefault(name, self.types[name])
                self.types[name] = _following(self.types[name], operands[at].type, type_)
        try:
            again = [
                lower_expression(part, self._look_up, self._builder.combine)
                if at in changes
                else operands[at]
                for at, part in enumerate(expression.operands)
            ]
            result = self._builder.combine(expression, again)
        except (Mismatch, SourceError):
            self.types.update(saved)
            return None
        self._called_for.update(saved)
        return result

    def _open_names(self, expression: Expression) -> list[str]:
        return [name for name in self._names_behind(expression) if name not in self._called_for]

    def _names_behind(self, expression: Expression) -> list[str]:
        """The undeclared names that give the expression its type."""
        names, pending = [], [expression]
        while pending:
            part = pending.pop()
            if part.form == "name" and part.token.text in self.types:
                names.append(part.token.text)
            elif part.form == "ternary":
                pending.extend(part.operands[1:])
            elif part.form in ("field", "index"):
                pending.append(part.operands[0])
            elif self._passes_type_on(part):
                pending.extend(part.operands)
        return names

    def _passes_type_on(self, part: Expression) -> bool:
        if part.form == "call":
            return not self._builder.type_named(part.token.text)
        return part.form in ("unary", "binary") and part.token.text in "+-*/"


def _following(own: Type, old: Type, new: Type) -> Type:
    """A name's type, changed in kind or shape as the operand that it stands in has changed."""
    element = own if old.element == new.element else new
    return element.shaped_like(own if old.shaped_like(new) == old else new)


def _kin(type_: Type) -> list[Type]:
    """The candidates, with those of the same shape first."""
    return sorted(_CANDIDATES, key=lambda candidate: candidate.shaped_like(type_) != candidate)


def _rows_needed(selection: Expression) -> int:
    if selection.form == "index":
        return 4
    return max(2, *(names.find(letter) + 1 for names in SWIZZLE_SETS for letter in selection.token.text))
