"""Types for the names that a query uses without declaring them.

Each is a float until an operation rejects it. The fewest operands of that operation then change to the
plainest type that it accepts, and their undeclared names change with them.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations, islice, product

from rewriter.glsl.builder import SWIZZLE_SETS, Builder
from rewriter.glsl.conversions import Mismatch
from rewriter.glsl.syntax.expressions import Expression
from rewriter.ir.intrinsics import INTRINSICS, SAMPLERS, Lookup
from rewriter.ir.node import Node
from rewriter.ir.program import result
from rewriter.ir.types import BOOL, FLOAT, INT, UINT, Type

_VECTORS = [element.shaped(rows) for element in (FLOAT, BOOL, INT, UINT) for rows in (4, 3, 2)]
_CANDIDATES = [INT, BOOL, UINT, *_VECTORS, *(FLOAT.shaped(order, order) for order in (4, 3, 2))]
_MOST_OPERANDS_CHANGED, _MOST_OPERANDS_TRIED = 3, 8
_MOST_OPERANDS = 16  # of `mat4`; nothing takes more
_MOST_TRIALS = 15_000  # for one operation, which is enough for every change to three operands


class TypeInference:
    """The types inferred so far for a query's undeclared names."""

    def __init__(self, builder: Builder, expressions: Sequence[Expression], declared: Set[str]) -> None:
        self.types = {name: FLOAT for x in expressions for name in x.names() if name not in declared}
        self._builder = builder
        self._fixed: set[str] = set()  # names whose type is more than a default
        self._guess_vectors(expressions)
        handles = (x.operands[0] for whole in expressions for x in whole.walk() if _is_lookup(x))
        self.fix(
            {
                x.token.text: SAMPLERS["sampler2D"]
                for x in handles
                if x.form == "name" and x.token.text in self.types
            }
        )

    def fix(self, types: Mapping[str, Type]) -> None:
        """Give names types that no use can change."""
        self.types.update(types)
        self._fixed.update(types)

    def require(self, expression: Expression, old: Type, new: Type) -> None:
        """Change the names behind the expression so that it has the new type, if any can change."""
        names = self._open_names(expression)
        for name in dict.fromkeys(names):
            self.types[name] = _following(self.types[name], old, new)
        self._fixed.update(names)

    def repair(self, expression: Expression, operands: Sequence[Node]) -> Node | None:
        """Change names so that the operation accepts its operands, and return a placeholder result."""
        if len(operands) > _MOST_OPERANDS:
            return None
        trials = islice(self._changes(expression, operands), _MOST_TRIALS)
        return next(filter(None, (self._tried(expression, operands, changes) for changes in trials)), None)

    def _changes(self, expression: Expression, operands: Sequence[Node]) -> Iterator[dict[int, Type]]:
        """New types for some operands, by position, with the plainest first."""
        open_ = [at for at, operand in enumerate(expression.operands) if self._open_names(operand)]
        beside = [operand.type for operand in operands if operand.type.is_numeric and operand.type != FLOAT]
        for count in range(1, min(len(open_), _MOST_OPERANDS_CHANGED) + 1):
            for changed in combinations(open_[:_MOST_OPERANDS_TRIED], count):
                choices = [
                    list(dict.fromkeys([*beside, *_candidates_for(operands[at].type)])) for at in changed
                ]
                for types in sorted(product(*choices), key=lambda types: len(set(types))):
                    yield dict(zip(changed, types))

    def _tried(
        self, expression: Expression, operands: Sequence[Node], changes: dict[int, Type]
    ) -> Node | None:
        trial = [result(changes[at]) if at in changes else operand for at, operand in enumerate(operands)]
        try:
            repaired = self._builder.combine(expression, trial)
        except Mismatch:
            return None
        for at, type_ in changes.items():
            self.require(expression.operands[at], operands[at].type, type_)
        return repaired

    def _guess_vectors(self, expressions: Sequence[Expression]) -> None:
        """Make swizzled names vectors. One that is only swizzled is a vec4, to suit any width."""
        parts = [part for expression in expressions for part in expression.walk()]
        selections = [part for part in parts if part.form in ("field", "index")]
        selected = {id(part.operands[0]) for part in selections}
        used_whole = {part.token.text for part in parts if part.form == "name" and id(part) not in selected}
        for part in selections:
            name = part.operands[0].token.text
            if part.operands[0].form == "name" and name in self.types:
                rows = _rows_needed(part) if name in used_whole else 4
                self.types[name] = FLOAT.shaped(max(rows, self.types[name].rows))

    def _open_names(self, expression: Expression) -> list[str]:
        return [name for name in self._names_behind(expression) if name not in self._fixed]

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
            return not (self._builder.type_named(part.token.text) or _is_lookup(part))
        return part.form in ("unary", "binary") and part.token.text in ("+", "-", "*", "/")


def _is_lookup(part: Expression) -> bool:
    return part.form == "call" and bool(part.operands) and isinstance(INTRINSICS.get(part.token.text), Lookup)


def _following(own: Type, old: Type, new: Type) -> Type:
    """A name's type, changed in kind or shape as the operand that it stands in has changed."""
    element = own if old.element == new.element else new
    return element.shaped_like(own if old.shaped_like(new) == old else new)


def _candidates_for(type_: Type) -> list[Type]:
    """The candidates, with those of the same shape first."""
    return sorted(_CANDIDATES, key=lambda candidate: candidate.shaped_like(type_) != candidate)


def _rows_needed(selection: Expression) -> int:
    if selection.form == "index":
        return 4
    return max(2, *(names.find(letter) + 1 for names in SWIZZLE_SETS for letter in selection.token.text))
