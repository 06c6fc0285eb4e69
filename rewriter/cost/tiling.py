"""Instruction selection: the ways to compute one operation, and the price of each.

One machine instruction can cover several operations of the IR, so what a value costs depends on the *role*
in which its user takes it. A *tile* is one way to supply a value in a role.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from rewriter.cost.pricing import OPERAND, OPERATOR, Frequencies, price_for
from rewriter.cost.target import Target, takes_modifiers
from rewriter.ir.node import Node
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG
from rewriter.ir.operators.structure import SPLAT


class Role(IntEnum):
    """How a user takes a value. In any role but the first, the value is not left for others to use."""

    VALUE = 0  # computed into a register
    FUSED = 1  # a product that an add absorbs into a multiply-add
    SUBTRACTED = 2  # a negation that an add absorbs into a subtraction
    MODIFIED = 3  # an operation whose instruction also clamps or scales its result


VALUE, FUSED, SUBTRACTED, MODIFIED = Role


class Tile(NamedTuple):
    """One way to compute an operation: its own price, and the role in which it takes each operand."""

    price: int
    roles: Sequence[Role]


class Tiler:
    """The source of tiles for a target, given how often each leaf changes.

    Here each value has one form, as in a DAG. To tile an e-graph, override `forms` and `has_form`.
    """

    def __init__(self, target: Target, weights: Mapping[Node, int]) -> None:
        self._target, self._frequencies = target, Frequencies(weights)
        self._roles_by_addend: dict[Node, list[Role]] = {}

    def forms(self, value: Node) -> Sequence[Node]:
        """Return the operations that compute the value."""
        return (value,)

    def has_form(self, value: Node, test: Callable[[Node], bool]) -> bool:
        """Whether an operation that may supply the value passes the test."""
        return test(value)

    def can_fill(self, value: Node, role: Role) -> bool:
        """Whether the value has a form of the kind that the role is for."""
        return role is VALUE or self.has_form(value, _FILLS[role])

    def tiles(self, form: Node, role: Role) -> list[Tile]:
        """Return the ways in which the operation can fill the role. Of equal prices, the first is best."""
        if role is VALUE or (role is MODIFIED and takes_modifiers(form)):
            return self._computations(form)
        if role is FUSED and _is_product(form):
            return [Tile(self._price(form, self._target.fused_cost(form)), (VALUE, VALUE))]
        if role is FUSED and self._is_negated_product(form):
            return [Tile(0, (FUSED,))]
        if role is SUBTRACTED and _is_negation(form):
            return [Tile(0, (VALUE,))]
        return []

    def _computations(self, form: Node) -> list[Tile]:
        price = self._price(form, self._target.cost(form))
        if form.op is ADD:  # it absorbs at most one product and one negation
            left, right = map(self._addend_roles, form.args)
            return [Tile(price, (a, b)) for a in left for b in right if a is not b or a is VALUE]
        tiles = [Tile(price, (VALUE,) * len(form.args))]
        at = self._target.modified_operand(form)
        if at is not None and self.can_fill(form.args[at], MODIFIED):
            roles = [MODIFIED if place == at else VALUE for place in range(len(form.args))]
            tiles.append(Tile(self._price(form, 0), roles))
        return tiles

    def _addend_roles(self, addend: Node) -> list[Role]:
        if addend not in self._roles_by_addend:
            roles = [SUBTRACTED, VALUE] if self.can_fill(addend, SUBTRACTED) else [VALUE]
            can_fuse = self._target.fuses(addend.type) and (
                self.can_fill(addend, FUSED) or any(map(self._is_negated_product, self.forms(addend)))
            )
            self._roles_by_addend[addend] = [FUSED, *roles] if can_fuse else roles
        return self._roles_by_addend[addend]

    def _is_negated_product(self, form: Node) -> bool:
        return _is_negation(form) and self.can_fill(form.args[0], FUSED)

    def _price(self, form: Node, cost: float) -> int:
        return price_for(cost) * self._frequencies.of(form) + _size(form)


def _is_product(form: Node) -> bool:
    """Whether it ends in a multiplication. A quotient is a product with a reciprocal."""
    return form.op is MUL or (form.op is DIV and not form.args[0].is_all(1))


def _is_negation(form: Node) -> bool:
    return form.op is NEG


_FILLS = {FUSED: _is_product, SUBTRACTED: _is_negation, MODIFIED: takes_modifiers}


def _size(form: Node) -> int:
    """What the form adds to the printed text. A splat is usually implicit."""
    return 0 if form.op is SPLAT or not form.args else OPERATOR + len(form.args) * OPERAND
