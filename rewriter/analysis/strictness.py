"""Withdraws relaxations where a legal rewrite would still change the picture.

docs/floats.md gives the reasons. A node's mode is part of its identity, so a value that is needed both
strictly and loosely becomes two twins, which never share an e-class.
"""

from collections.abc import Sequence
from itertools import permutations

from rewriter.analysis.float_guards import (
    adds_a_guard,
    constant_components,
    delicate_operations,
    divides_by_a_constant,
    truncated_values,
)
from rewriter.analysis.leaf_facts import LeafFacts
from rewriter.analysis.ranges import Ranges
from rewriter.ir.node import RELAXED, ROUNDING, STRICT, Node, postorder, transform, unrelaxed
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, FMA, MOD, MUL, NEG
from rewriter.ir.operators.common import FLOOR, FRACT, IS_INF, IS_NAN
from rewriter.ir.operators.geometric import DOT
from rewriter.ir.operators.logic import AND, COMPARISONS, EQ, GE, LE, NE, NOT, OR, SAME
from rewriter.ir.operators.packing import FLOAT_INSPECTING_CASTS

HASH_FACTOR = 1000
_DEEPEST_TEST = 3

# Why a value is wanted. Of a node's several forms, the one for the earliest reason stands for it.
PLAINLY, TRUNCATED, UNDER_FRACT, AS_HASH_INPUT, INSPECTED, PRECISELY = range(6)

_Wanted = dict[Node, dict[int, tuple[int, int]]]  # for each reason to want a node, its `_demands`


def protect(roots: Sequence[Node], ranges: Ranges, reason: int = PLAINLY) -> dict[Node, Node]:
    """What each node becomes once NaN tests, hash noise and guards are strict. Twice changes nothing."""
    order = postorder(roots)
    wanted = _wanted(order, roots, reason, ranges.leaf_facts)
    delicate = delicate_operations(order, ranges)
    delicate.update(
        x for x in _truncated(order, roots, reason) if divides_by_a_constant(x, ranges.leaf_facts)
    )
    built: dict[tuple[Node, int], Node] = {}
    for node in order:
        for why, (allowed, passed_on) in wanted[node].items():
            withdrawn = RELAXED & ~allowed | (ROUNDING if node in delicate else 0)
            head = node.head.in_mode(node.mode & ~withdrawn) if node.mode & withdrawn else node.head
            built[node, why] = head(*[built[arg, passed_on] for arg in node.args])
    return {node: built[node, reason if reason in wanted[node] else min(wanted[node])] for node in order}


def wanted_leaves(roots: Sequence[Node], reason: int, facts: LeafFacts) -> list[tuple[Node, int]]:
    """The leaves whose own sources must be protected too, each with the reason."""
    order = postorder(roots)
    wanted = _wanted(order, roots, reason, facts)
    found = [(node, why) for node in wanted for why in wanted[node] if why > TRUNCATED]
    found += [(node, TRUNCATED) for node in _truncated(order, roots, reason)]
    return [(node, why) for node, why in found if node.op is VARIABLE]


def _truncated(order: Sequence[Node], roots: Sequence[Node], reason: int) -> list[Node]:
    return truncated_values(order, roots if reason == TRUNCATED else ())


def _wanted(order: Sequence[Node], roots: Sequence[Node], reason: int, facts: LeafFacts) -> _Wanted:
    noisy = _noisy_nodes(order, facts)
    wanted: _Wanted = {node: {} for node in order}
    for root in roots:
        wanted[root][reason] = _demands(root, reason, noisy, facts)
    for node in reversed(order):
        for _, passed_on in wanted[node].values():
            for arg in node.args:
                if passed_on not in wanted[arg]:
                    wanted[arg][passed_on] = _demands(arg, passed_on, noisy, facts)
    return wanted


def without_relaxations(roots: Sequence[Node]) -> list[Node]:
    """The same values with twins made one again, as they are costed and written."""
    return transform(roots, unrelaxed)


def twins(order: Sequence[Node]) -> list[tuple[Node, Node]]:
    """Pairs of a node and its stricter twin, which can stand in for it."""
    if len({node.mode for node in order if not node.op.moves}) < 2:
        return []
    families: dict[Node, list[Node]] = {}
    for node, plain in zip(order, without_relaxations(order)):
        families.setdefault(plain, []).append(node)
    pairs: dict[tuple[Node, Node], None] = {}
    for family in families.values():  # each after those of its operands
        for loose, strict in permutations(family, 2):
            operands = zip(loose.args, strict.args)
            if not strict.mode & ~loose.mode and all(a is b or (a, b) in pairs for a, b in operands):
                pairs[loose, strict] = None
    return [(loose, strict) for loose, strict in pairs if not loose.op.moves]


def _demands(node: Node, reason: int, noisy: set[Node], facts: LeafFacts) -> tuple[int, int]:
    """The relaxations left to a node that is wanted for this reason, and why its operands are wanted."""
    if reason == PRECISELY:
        return RELAXED & ~ROUNDING, PRECISELY
    if reason == INSPECTED or _inspects(node):
        return STRICT, INSPECTED
    if reason == AS_HASH_INPUT and node.op is FLOOR:
        return STRICT, UNDER_FRACT
    if reason == AS_HASH_INPUT or (reason == UNDER_FRACT and _is_hash_product(node, facts)):
        return STRICT, AS_HASH_INPUT
    if reason == UNDER_FRACT and node in noisy and not _wraps(node):
        return STRICT, UNDER_FRACT
    allowed = RELAXED & ~ROUNDING if adds_a_guard(node, facts) else RELAXED
    return allowed, UNDER_FRACT if reason == UNDER_FRACT or _wraps(node) else PLAINLY


def _inspects(node: Node) -> bool:
    if node.op in (EQ, NE) and any(map(_is_zero_unless_special, node.args)):
        return True
    if node.op in (EQ, NE, LE, GE, SAME):
        return node.args[0] is node.args[1] and not node.args[0].type.is_integer
    if node.op in (AND, OR):  # as `x < 0.0 || x >= 0.0`, the test for NaN where `isnan` is missing
        pairs = [
            frozenset(x.args) for x in _joined_tests(node, _DEEPEST_TEST) if x.args[0].type.kind == "float"
        ]
        return len(set(pairs)) < len(pairs)
    return node.op in (IS_NAN, IS_INF, *FLOAT_INSPECTING_CASTS)


def _is_zero_unless_special(node: Node) -> bool:
    """`x * 0.0` or `x - x`."""
    if node.type.kind != "float":
        return False
    if node.op is ADD:
        return any(arg.op is NEG and arg.args[0] in node.args for arg in node.args)
    return node.op is MUL and any(arg.is_all(0) for arg in node.args)


def _joined_tests(node: Node, depth: int) -> list[Node]:
    if node.op in (AND, OR, NOT) and depth:
        return [test for arg in node.args for test in _joined_tests(arg, depth - 1)]
    return [node] if node.op in COMPARISONS else []


def _wraps(node: Node) -> bool:
    """Whether this is `fract`, `mod`, or `x - floor(x)`."""
    if node.op is ADD:
        floors = [arg.args[0] for arg in node.args if arg.op is NEG and arg.args[0].op is FLOOR]
        return any(floor.args[0] in node.args for floor in floors)
    return node.op in (FRACT, MOD)


def _noisy_nodes(order: Sequence[Node], facts: LeafFacts) -> set[Node]:
    """The nodes that a hash product flows into, up to the next wrap."""
    noisy: set[Node] = set()
    for node in order:
        inherits = not noisy.isdisjoint(node.args) and not _wraps(node)
        if inherits or _is_hash_product(node, facts):
            noisy.add(node)
    return noisy


def _is_hash_product(node: Node, facts: LeafFacts) -> bool:
    return node.op in (MUL, DOT, FMA) and any(
        x >= HASH_FACTOR for x in constant_components(node.args[:2], facts)
    )
