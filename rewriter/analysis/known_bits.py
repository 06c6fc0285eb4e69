"""Known-bits analysis: which bits of an integer are always 0, and which always 1.

    (x << 2) & 3   is   0            (x & 0xF0) == 1   is   false

It reads the leading bits of each value off its interval, and narrows the intervals in return.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product

from rewriter.analysis import bit_patterns as patterns
from rewriter.analysis.bit_patterns import ANY_BITS, Bits, both, either, fitted, join, meet, shifted
from rewriter.analysis.on_demand import OnDemand
from rewriter.ir.intervals import EITHER, FALSE, TRUE, Interval, Range
from rewriter.ir.node import Node, apply, constant, postorder
from rewriter.ir.numbers import fit
from rewriter.ir.operator import Operator
from rewriter.ir.operators import bits as ops
from rewriter.ir.operators.arithmetic import ADD, DIV, MUL, NEG, REM
from rewriter.ir.operators.common import ABS, CLAMP, MAX, MIN
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.packing import UNPACKED_FIELDS
from rewriter.ir.operators.structure import AT_PRECISION, CONSTRUCT, CONVERT, SPLAT, SWIZZLE
from rewriter.ir.types import Type

_MOVES = (SPLAT, SWIZZLE, CONSTRUCT)
_BITWISE = (ops.BIT_NOT, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR)
_SHIFTS = (ops.SHIFT_LEFT, ops.SHIFT_RIGHT)
_MOST_ATOMS = 4  # of a truth table
_MOST_FIELDS = 64  # pairs of an offset and a count


def _numbers(x: Bits, most: int) -> list[int]:
    """The numbers from 0 to `most` that fit the pattern."""
    return [n for n in range(max(x.ones, 0), min(x.possible, most) + 1) if x.holds(n)]


def _extract(type_: Type, x: Bits, offset: int, count: int) -> Bits:
    return fitted(shifted(x, -offset), Type(type_.kind, count)) if count else Bits(0)


def _insert(base: Bits, field: Bits, offset: int, count: int) -> Bits:
    mask = ((1 << count) - 1) << offset
    return either(both(base, Bits(~mask)), both(shifted(field, offset), Bits(mask)))


def _for_each_field(type_: Type, offset: Bits, count: Bits, result: Callable[[int, int], Bits]) -> Bits:
    fields = list(product(_numbers(offset, type_.bits), _numbers(count, type_.bits)))
    return (
        join(result(*x) for x in fields if sum(x) <= type_.bits) if len(fields) <= _MOST_FIELDS else ANY_BITS
    )


def _reverse(type_: Type, x: Bits) -> Bits:
    return Bits(*(int(f"{mask % (1 << type_.bits):0{type_.bits}b}"[::-1], 2) for mask in x))


def _quotient(_: Type, a: Bits, b: Bits) -> Bits:
    is_shift = a.possible >= 0 and not b.unknown and b.ones > 0 and b.ones.bit_count() == 1
    return shifted(a, 1 - b.ones.bit_length()) if is_shift else ANY_BITS


def _remainder(_: Type, a: Bits, b: Bits) -> Bits:
    """Taking away a multiple of `b` changes no bit below the lowest of `b`."""
    kept = (b.possible & -b.possible) - 1
    return Bits(a.ones & kept, a.unknown | ~kept)


# The pattern of one component of a defined result, from its type and the operands' patterns.
_TRANSFER: dict[Operator, Callable[..., Bits]] = {
    ops.BIT_NOT: lambda _, x: patterns.invert(x),
    ops.BIT_AND: lambda _, a, b: both(a, b),
    ops.BIT_OR: lambda _, a, b: either(a, b),
    ops.BIT_XOR: lambda _, a, b: patterns.differing(a, b),
    ops.SHIFT_LEFT: lambda type_, x, count: join(shifted(x, n) for n in _numbers(count, type_.bits - 1)),
    ops.SHIFT_RIGHT: lambda type_, x, count: join(shifted(x, -n) for n in _numbers(count, type_.bits - 1)),
    ops.BITFIELD_EXTRACT: lambda type_, x, offset, count: _for_each_field(
        type_, offset, count, lambda at, width: _extract(type_, x, at, width)
    ),
    ops.BITFIELD_INSERT: lambda type_, base, field, offset, count: _for_each_field(
        type_, offset, count, lambda at, width: _insert(base, field, at, width)
    ),
    ops.BITFIELD_REVERSE: _reverse,
    NEG: lambda _, x: patterns.negate(x),
    ABS: lambda _, x: join((x, patterns.negate(x))),
    ADD: lambda _, a, b: patterns.add(a, b),
    MUL: lambda type_, a, b: patterns.multiply(a, b, type_.bits),
    DIV: _quotient,
    REM: _remainder,
    MIN: lambda _, *operands: join(operands),
    MAX: lambda _, *operands: join(operands),
    CLAMP: lambda _, *operands: join(operands),
    SELECT: lambda _, chosen, yes, no: join((yes, no)) if chosen.unknown else yes if chosen.ones else no,
    CONVERT: lambda _, x: x,
    AT_PRECISION: lambda _, x: x,
}


def _lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


# The interval of one component of a result that counts or finds bits, from the operand's pattern and width.
_COUNTS: dict[Operator, Callable[[Bits, int], Interval]] = {
    ops.BIT_COUNT: lambda x, width: Interval(*((n % (1 << width)).bit_count() for n in (x.ones, x.possible))),
    ops.FIND_LSB: lambda x, width: (
        Interval(_lowest(x.possible), _lowest(x.ones))
        if x.ones
        else Interval(-1, (x.possible % (1 << width)).bit_length() - 1)
    ),
    ops.FIND_MSB: lambda x, width: (
        Interval(x.ones.bit_length() - 1, x.possible.bit_length() - 1)
        if x.possible >= 0
        else Interval(-1, width - 2)
    ),
}


class KnownBits(OnDemand[tuple[Bits, ...]]):
    """The bit pattern of each component of each integer or bool."""

    follows = (*_TRANSFER, *_MOVES)

    def implied_range(self, node: Node, range_: Range) -> Range:
        """Return the range that the bits of its operands give a node, which is known to lie in `range_`."""
        operands = [self.of(arg) for arg in node.args]
        if node.op in _COUNTS:
            return tuple(_COUNTS[node.op](x, node.args[0].type.bits) for x in operands[0])
        if node.op in UNPACKED_FIELDS:
            field, bounds = UNPACKED_FIELDS[node.op]
            parts = (fitted(shifted(operands[0][0], -at), field) for at in range(0, 32, field.bits))
            return tuple(bounds(patterns.interval_of(x, field)) for x in parts)
        known = map(meet, self._transferred(node, operands), map(patterns.of_interval, range_))
        return tuple(patterns.interval_of(x, node.type) for x in known)

    def equality(self, a: Node, b: Node) -> Range:
        """Return the range of `a == b`."""
        apart = map(patterns.are_apart, self.of(a), self.of(b))
        a, b = _as_mask(a), _as_mask(b)
        return tuple(FALSE if x else TRUE if same else EITHER for x, same in zip(apart, self._agree(a, b)))

    def _agree(self, a: Node, b: Node) -> list[bool]:
        """Whether two bitwise expressions are equal in each component, by a truth table for each bit."""
        order = postorder([a, b], lambda x: x.op not in _BITWISE or not self._ranges.inputs_of(x))
        leaves = {a, b, *(arg for node in order for arg in node.args)}.difference(order)
        atoms = [x for x in leaves if not x.is_constant]
        agree = [len(atoms) <= _MOST_ATOMS] * a.type.size
        for row in range(1 << len(atoms) if any(agree) else 0):
            raised = {x for at, x in enumerate(atoms) if row >> at & 1}
            values = {x: tuple(p.possible if x in raised else p.ones for p in self.of(x)) for x in leaves}
            for node in order:
                assert node.op.evaluate is not None
                values[node] = node.op.evaluate(node, *[values[arg] for arg in node.args])
            agree = [so_far and not fit(x ^ y, a.type) for so_far, x, y in zip(agree, values[a], values[b])]
            if not any(agree):
                break
        return agree

    def _inputs(self, node: Node) -> Sequence[Node]:
        inputs = super()._inputs(node) if node.type.is_integer else ()
        return () if node.op is CONVERT and node.args[0].type.kind == "float" else inputs

    def _computed(self, node: Node, inputs: Sequence[tuple[Bits, ...]]) -> tuple[Bits, ...]:
        range_ = self._ranges.of(node)
        known = [patterns.of_interval(x) for x in range_]
        if inputs:
            derived = self._transferred(node, inputs) if node.args else map(join, zip(*inputs))
            known = list(map(meet, known, derived))
        for assumed in self._assumed.get(node, ()):
            known = list(map(meet, known, _bits_given(assumed, self._ranges.facts[assumed], range_)))
        return tuple(known)

    def _transferred(self, node: Node, operands: Sequence[tuple[Bits, ...]]) -> Sequence[Bits]:
        if node.op in _MOVES:
            assert node.op.evaluate is not None
            return node.op.evaluate(node, *operands)
        size = node.type.size
        if not self._ranges.stays_in_domain(node):
            return [fitted(ANY_BITS, node.type)] * size
        lanes = zip(*(x * size if len(x) == 1 else x for x in operands))
        return [fitted(_TRANSFER[node.op](node.type, *lane), node.type) for lane in lanes]

    @cached_property
    def _assumed(self) -> dict[Node, list[Node]]:
        """For each value, its masks and remainders by a constant that something is assumed of."""
        assumed: dict[Node, list[Node]] = {}
        for node in self._ranges.facts:
            if node.op is ops.BIT_AND or node.op is REM:
                x, by = node.args[::-1] if node.op is ops.BIT_AND and node.args[0].is_constant else node.args
                if by.is_constant:
                    assumed.setdefault(x, []).append(node)
        return assumed


def _as_mask(node: Node) -> Node:
    """`x & m` for a shift by a constant that another undoes, or else the node."""
    if node.op not in _SHIFTS or {node.op, node.args[0].op} != set(_SHIFTS):
        return node
    (x, count), type_ = node.args[0].args, node.type
    is_constant = (
        count is node.args[1] and count.is_constant and all(0 <= n < type_.bits for n in count.value)
    )
    if not is_constant or (node.op is ops.SHIFT_RIGHT and type_.kind == "int"):  # which extends the sign
        return node
    masks = [-1 << n if node.op is ops.SHIFT_LEFT else type_.limits[1] >> n for n in count.value]
    return apply(ops.BIT_AND, type_, x, constant(type_, masks), mode=node.mode)


def _bits_given(part: Node, part_range: Range, whole_range: Range) -> Iterator[Bits]:
    """The bits of `x` that follow where `x & c` or `x % c` has one value."""
    by = next(arg for arg in reversed(part.args) if arg.is_constant)
    for c, value, x in zip(by.value, part_range, whole_range):
        mask = c if part.op is ops.BIT_AND else (c & -c) - 1 if x.low >= 0 < c else 0
        yield Bits(int(value.low) & mask, ~mask) if value.low == value.high else ANY_BITS
