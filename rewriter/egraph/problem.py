"""The extraction problem: goals, and the priced options that meet each.

A goal is a class in a *role*. A product that an add absorbs into a multiply-add, and a negation that it
absorbs into a subtraction, cost nothing, so they are goals apart from the class's plain value. So is an
operation that clamps or scales its result on the way out, which is then of no use to anyone else.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rewriter.cost.pricing import CHANGE, OPERAND, OPERATOR, Frequencies, Pricing, price_for
from rewriter.cost.target import takes_modifiers
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Head, Node
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.structure import SPLAT

_VALUE, _FUSED, _SUBTRACTED, _MODIFIED = _ROLES = range(4)
AS_WRITTEN, AS_OFFERED = 1, 2  # the favourite DAGs: the input, and the input with every offer taken


class Option(NamedTuple):
    price: int
    needs: tuple[int, ...]  # goals
    head: Head | None  # None passes its one need through, as a stand-in
    favoured_by: int  # a bit for each favourite DAG that uses this option


class Problem:
    def __init__(
        self, classes: Classes, roots: Sequence[Node], offers: Sequence[tuple[Node, Node]], pricing: Pricing
    ) -> None:
        self.options: list[list[Option]] = []
        self._classes, self._target = classes, pricing.target
        self._can_write, self._frequencies = pricing.can_write, Frequencies(pricing.weights)
        self._goals: dict[tuple[Node, int], int] = {}
        self._queue: list[tuple[Node, int]] = []
        self._favour: dict[object, int] = {}
        self._distinct_forms: dict[Node, list[Node]] = {}
        self._addend_roles: dict[Node, list[int]] = {}
        self._note_favourites(roots, offers)
        self.roots = [self._goal(classes.class_of[root], _VALUE) for root in roots]
        for class_, role in self._queue:  # which grows as it is read
            self.options.append(list(self._options(class_, role)))

    def _note_favourites(self, roots: Sequence[Node], offers: Sequence[tuple[Node, Node]]) -> None:
        class_of = self._classes.class_of
        offered = {node: stand_in for node, stand_in in offers if stand_in in class_of}
        favourites = {AS_WRITTEN: {}, AS_OFFERED: offered} if offered else {AS_WRITTEN | AS_OFFERED: offered}
        for favourite, replaced in favourites.items():
            pending, seen = list(reversed(roots)), set()
            while pending:
                node = pending.pop()
                if node in seen:
                    continue
                seen.add(node)
                key: object = (class_of[node], class_of[replaced[node]]) if node in replaced else None
                if node not in replaced or class_of[node] is class_of[replaced[node]]:
                    key = node.with_args([class_of[arg] for arg in node.args])
                self._favour[key] = self._favour.get(key, 0) | favourite
                pending.extend([replaced[node]] if node in replaced else reversed(node.args))

    def goals_of(self, node: Node) -> list[int]:
        """The goals whose value is that of a node that was loaded."""
        class_ = self._classes.class_of[node]
        return [self._goals[class_, role] for role in _ROLES if (class_, role) in self._goals]

    def class_of(self, goal: int) -> Node:
        return self._queue[goal][0]

    def _goal(self, class_: Node, role: int) -> int:
        if (class_, role) not in self._goals:
            self._goals[class_, role] = len(self._queue)
            self._queue.append((class_, role))
        return self._goals[class_, role]

    def _options(self, class_: Node, role: int) -> Iterator[Option]:
        for form in self._forms(class_):
            if role == _VALUE or (role == _MODIFIED and takes_modifiers(form)):
                yield from self._computations(form)
            elif role == _FUSED and _is_product(form):
                price = self._price(form, self._target.fused_cost(form))
                yield self._option(form, price, (_VALUE, _VALUE))
            elif role == _FUSED and form.op is NEG and self._has(form.args[0], _is_product):
                yield self._option(form, 0, (_FUSED,))
            elif role == _SUBTRACTED and form.op is NEG:
                yield self._option(form, 0, (_VALUE,))
        for stand_in in self._stand_ins(class_):
            if role == _VALUE or self._has(stand_in, _FILLS[role]):
                favour = self._favour.get((class_, stand_in), 0)
                yield Option(CHANGE, (self._goal(stand_in, role),), None, favour)

    def _computations(self, form: Node) -> Iterator[Option]:
        price = self._price(form, self._target.cost(form))
        for roles in self._operand_roles(form):
            yield self._option(form, price, roles)
        at = self._target.modified_operand(form)
        if at is not None and self._has(form.args[at], takes_modifiers):
            roles = [_MODIFIED if place == at else _VALUE for place in range(len(form.args))]
            yield self._option(form, self._price(form, 0), roles)

    def _price(self, form: Node, cost: float) -> int:
        return price_for(cost) * self._frequencies.of(form) + _size(form)

    def _option(self, form: Node, price: int, roles: Sequence[int]) -> Option:
        favour = self._favour.get(form, 0)
        needs = tuple(map(self._goal, form.args, roles))
        return Option(price if favour & AS_WRITTEN else price + CHANGE, needs, form.head, favour)

    def _operand_roles(self, form: Node) -> Sequence[Sequence[int]]:
        if form.op is not ADD:
            return [[_VALUE] * len(form.args)]
        left, right = (self._roles(arg) for arg in form.args)
        return [(a, b) for a in left for b in right if a != b or a == _VALUE]

    def _roles(self, addend: Node) -> list[int]:
        if addend in self._addend_roles:
            return self._addend_roles[addend]
        roles = self._addend_roles[addend] = (
            [_SUBTRACTED, _VALUE] if self._has(addend, _is_negation) else [_VALUE]
        )
        if self._target.fuses(addend.type) and (
            self._has(addend, _is_product)
            or any(x.op is NEG and self._has(x.args[0], _is_product) for x in self._forms(addend))
        ):
            roles.insert(0, _FUSED)
        return roles

    def _has(self, class_: Node, test: Callable[[Node], bool]) -> bool:
        sources = [class_, *self._stand_ins(class_)]
        return any(test(form) for source in sources for form in self._forms(source))

    def _stand_ins(self, class_: Node) -> Sequence[Node]:
        return self._classes.stand_ins.get(class_, ()) if class_.args else ()

    def _forms(self, class_: Node) -> list[Node]:
        """An input or constant is only ever itself, and a commutative form is kept in one order."""
        if not class_.args:
            return [class_]
        if class_ not in self._distinct_forms:
            kept: dict[object, Node] = {}
            forms = self._classes.forms[class_]
            for form in sorted(forms, key=self._preference) if len(forms) > 1 else forms:
                swapped = form.op.swapped and (form.head._replace(op=form.op.swapped), form.args[::-1])
                if swapped not in kept and (self._favour.get(form, 0) & AS_WRITTEN or self._can_write(form)):
                    kept[form.head, form.args] = form
            self._distinct_forms[class_] = list(kept.values())
        return self._distinct_forms[class_]

    def _preference(self, form: Node) -> tuple[object, ...]:
        """The author's order of operands; else a chain first, and scalars and constants last."""
        favour, rank = self._favour.get(form, 0), self._classes.rank
        operands = [(x.is_constant, x.op is SPLAT, x.op is not form.op, rank[x]) for x in form.args]
        return not favour & AS_WRITTEN, not favour, operands


def _is_product(form: Node) -> bool:
    """A quotient is a product with a reciprocal."""
    return form.op is MUL or (form.op is DIV and not form.args[0].is_all(1))


def _is_negation(form: Node) -> bool:
    return form.op is NEG


_FILLS = {_FUSED: _is_product, _SUBTRACTED: _is_negation, _MODIFIED: takes_modifiers}


def _size(form: Node) -> int:
    """What the form adds to the printed text. A splat is usually implicit."""
    return 0 if form.op is SPLAT or not form.args else OPERATOR + len(form.args) * OPERAND
