"""Derives ranges from conditions that are known to hold."""

import math
from collections.abc import Iterator, Sequence

from rewriter.analysis.leaf_facts import NO_LEAF_FACTS, LeafFacts
from rewriter.analysis.ranges import Ranges, narrowed
from rewriter.ir import intervals
from rewriter.ir.aggregates import part, part_types
from rewriter.ir.intervals import FALSE, MAY_BE_UNDEFINED, TRUE, UNTAINTED, Interval, Range
from rewriter.ir.node import Node, apply
from rewriter.ir.operator import Operator
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.common import ABS
from rewriter.ir.operators.logic import ALL, AND, ANY, EQ, GE, GT, LE, LT, NE, NOT, OPPOSITES, OR, SAME
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.shuffle import lanes_of, normalise

_PASSES = 3  # lets `a <= b && b <= c && c <= 1` reach `a`
_IMPLIED = {LT: (LT, LE, NE), GT: (GT, GE, NE), EQ: (EQ, LE, GE), LE: (LE,), GE: (GE,), NE: (NE,)}
_NO_FACT = Interval(-math.inf, math.inf, MAY_BE_UNDEFINED)

_Fact = tuple[Node, Range]


def facts_from(
    conditions: Sequence[Node], analysis: type[Ranges] = Ranges, leaf_facts: LeafFacts = NO_LEAF_FACTS
) -> dict[Node, Range] | None:
    """Return the ranges that the conditions imply for the nodes in them, or None if they cannot all hold."""
    facts: dict[Node, Range] = {}
    for _ in range(_PASSES):
        ranges = analysis(dict(facts), leaf_facts)
        for node, range_ in [fact for condition in conditions for fact in _implied_by(condition, ranges)]:
            facts[node] = narrowed(facts.get(node, range_), range_)
            if any(x.low > x.high for x in narrowed(facts[node], ranges.of(node))):
                return None
    return facts


def _implied_by(condition: Node, ranges: Ranges) -> Iterator[_Fact]:
    pending = [(condition, True)]
    while pending:
        node, truth = pending.pop()
        yield from _implied_by_range(node, (TRUE if truth else FALSE,) * node.type.size)
        if node.op is NOT:
            pending.append((node.args[0], not truth))
        elif node.op in ((AND, ALL) if truth else (OR, ANY)):
            pending.extend((arg, truth) for arg in node.args)
        elif node.op is SAME and truth:
            yield from _implied_by_sameness(node.args[0], node.args[1], ranges)
        elif node.op in OPPOSITES and (truth or node.args[0].type.kind != "float" or node.op is NE):
            yield from _implied_by_comparison(node, node.op if truth else OPPOSITES[node.op], ranges)


def _implied_by_comparison(node: Node, relation: Operator, ranges: Ranges) -> Iterator[_Fact]:
    assert relation.swapped is not None
    a, b = node.args
    for op, left, right in ((relation, a, b), (relation.swapped, b, a)):
        for implied in _IMPLIED[op]:
            yield apply(implied, node.type, left, right, mode=node.mode), (TRUE,) * node.type.size
            yield apply(OPPOSITES[implied], node.type, left, right, mode=node.mode), (FALSE,) * node.type.size
        if op is not NE:
            yield from _implied_by_range(left, tuple(_side_of(op, limit, left) for limit in ranges.of(right)))


def _implied_by_sameness(a: Node, b: Node, ranges: Ranges) -> Iterator[_Fact]:
    if a.type.is_numeric:
        for left, right in ((a, b), (b, a)):
            yield from _implied_by_range(left, tuple(_side_of(EQ, limit, left) for limit in ranges.of(right)))
    else:
        for at in range(len(part_types(a.type))):
            yield from _implied_by_sameness(normalise(part(a, at)), normalise(part(b, at)), ranges)


def _side_of(op: Operator, limit: Interval, node: Node) -> Interval:
    """Where `node op limit` puts the node."""
    low, high = (
        (limit.low if op in (GT, GE, EQ) else -math.inf),
        (limit.high if op in (LT, LE, EQ) else math.inf),
    )
    if op is GT:
        low = intervals.successor(low, node.type)
    if op is LT:
        high = -intervals.successor(-high, node.type)
    return Interval(low, high, UNTAINTED)


def _implied_by_range(node: Node, range_: Range) -> Iterator[_Fact]:
    """The fact itself, and what follows for the operands that the node is a plain function of."""
    yield node, range_
    if node.op.moves and node.args and not node.type.is_matrix:
        for (source, component), interval in zip(lanes_of(node), range_):
            one = tuple(interval if at == component else _NO_FACT for at in range(source.type.size))
            yield from _implied_by_range(source, one) if source is not node else ()
    elif node.op is NEG and node.type.kind == "float":
        yield from _implied_by_range(node.args[0], tuple(map(intervals.negate, range_)))
    elif node.op is ABS and node.type.kind == "float":
        yield from _implied_by_range(node.args[0], tuple(x._replace(low=-x.high) for x in range_))
    elif node.op is CONVERT and node.type.kind == "float" and node.args[0].type.is_integer:
        yield from _implied_by_range(node.args[0], tuple(_integers_in(x, node.type.bits) for x in range_))
    elif node.op is CONVERT and node.type.kind == "bool" and node.args[0].type.kind == "uint":
        given = {FALSE[:2]: Interval(0, 0), TRUE[:2]: Interval(1, math.inf)}
        yield from _implied_by_range(node.args[0], tuple(given.get(x[:2], _NO_FACT) for x in range_))


def _integers_in(x: Interval, float_bits: int) -> Interval:
    exact_below = 1 / intervals.epsilon(float_bits)  # larger integers round as they convert
    low = math.ceil(x.low) if abs(x.low) < exact_below else -math.inf
    return Interval(low, math.floor(x.high) if abs(x.high) < exact_below else math.inf)
