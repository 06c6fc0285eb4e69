"""Weaker forms of a refuted rule, with those that give up the least first."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from rewriter.glsl.literals import write_literal
from rewriter.ir.node import RELAXED, Node, postorder
from rewriter.ir.numbers import Number
from rewriter.ir.operators.arithmetic import MOD, REM
from rewriter.ir.types import Type
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.guided_search import COMPARING
from rewriter.soundness.named_rule import RuleText, split_where

_MOST_NAMED = 4  # variables that get conditions of their own
_MOST_CONSTANTS = 2  # of the rule's own, that serve as bounds

_KINDS = (("float",), ("int", "uint"), ("uint",), ("int",))
_SHARED_FORMS = ("{} != 0", "{} >= 0", "{} > 0")
_RANGES = ("abs({0}) <= 1", "{0} >= 0 && {0} <= 1", "{0} >= 0 && {0} < 1")


def variants(rule_text: RuleText, counterexample: Counterexample) -> Iterator[list[RuleText]]:
    """Yield weaker forms of a refuted rule in groups, with the least restrictive group first.

    More relaxations alone come first. Then come fewer types, `defined`, a condition on values or one
    direction, each with as few added relaxations as possible.
    """
    wider = sorted((x for x in range(RELAXED + 1) if not rule_text.relaxations & ~x), key=int.bit_count)
    yield from ([rule_text._replace(relaxations=x)] for x in wider[1:])
    instance = counterexample.instance
    own = [x for x in instance.variables if x.detail.isidentifier()]  # and not made by `rulebook.meaning`
    copied = [x.detail for x in own if any(y.detail.startswith(f"{x.detail} ") for y in instance.variables)]
    named = [x for x in own if x.type.kind != "bool" and not x.type.is_matrix][:_MOST_NAMED]
    names = [x.detail for x in named]
    floats = [x.detail for x in named if x.type.kind == "float"]
    bounds = _bounds(instance.pattern, instance.replacement)
    simple = [_with_condition(rule_text, condition) for condition in _simple_conditions(names, bounds)]
    joint = [_with_condition(rule_text, condition) for condition in _joint_conditions(names)]
    defined = [_with_condition(rule_text, condition) for condition in _definedness(own)]
    tiers = [
        [_with_condition(rule_text, f"uniform({name})") for name in copied],
        list(_with_fewer_types(rule_text, names)),
        *(defined, _for_floats(defined), simple, _for_floats(simple), joint, _for_floats(joint)),
        [_with_condition(rule_text, condition) for condition in _digit_conditions(named)],
        [rule_text._replace(arrow="=>")] if rule_text.arrow == "<=>" else [],
        [_with_condition(rule_text, condition) for condition in _exceptions(named, counterexample)],
        [_with_condition(rule_text, form.format(name)) for form in _RANGES for name in floats],
    ]
    for tier in tiers:
        yield from ([variant._replace(relaxations=x) for variant in tier] for x in wider)


def _with_fewer_types(rule_text: RuleText, names: list[str]) -> Iterator[RuleText]:
    for kinds in _KINDS:
        if not rule_text.kinds or set(kinds) < set(rule_text.kinds):
            yield rule_text._replace(kinds=kinds)
    for name in names:
        if name not in dict(rule_text.shapes):
            yield rule_text._replace(shapes=(*rule_text.shapes, (name, "scalar")))


def _for_floats(rule_texts: list[RuleText]) -> list[RuleText]:
    return [x._replace(kinds=("float",)) for x in rule_texts if not x.kinds or "float" in x.kinds]


def _bounds(*sides: Node) -> list[str]:
    """Zero and the first constants that the rule compares or limits a value with, in ascending order."""
    limits = (x for node in postorder(sides) if node.op in (*COMPARING, MOD, REM) for x in node.args)
    own = {x: node.type.element for node in limits if node.is_constant for x in node.value}
    usable = [x for x, element in own.items() if x and math.isfinite(x) and element.kind != "bool"]
    return [_literal(x, own[x]) if x else "0" for x in sorted([0, *usable[:_MOST_CONSTANTS]])]


def _definedness(variables: Sequence[Node]) -> Iterator[str]:
    """A comparison is assumed only where it is defined, so `a != b` would pass too, and say far more."""
    names = [x.detail for x in variables if x.detail.isidentifier()][:_MOST_NAMED]
    for count in range(1, len(names) + 1):
        yield from (" && ".join(f"defined({x})" for x in group) for group in combinations(names, count))


def _digit_conditions(variables: list[Node]) -> Iterator[str]:
    """Whole floats, even integers, and integers with no bit in common."""
    integers = [x.detail for x in variables if x.type.is_integer]
    yield from (f"fract({x.detail}) == 0" for x in variables if x.type.kind == "float")
    yield from (f"({name} & 1) == 0" for name in integers)
    yield from (f"({a} & {b}) == 0" for a, b in combinations(integers, 2))


def _simple_conditions(names: list[str], bounds: list[str]) -> Iterator[str]:
    tests = [f"!= {bound}" for bound in bounds]
    tests += [f"{symbol} {bound}" for bound in bounds for symbol in (">=", ">")]
    tests += [f"{symbol} {bound}" for bound in reversed(bounds) for symbol in ("<=", "<")]
    yield from (f"{name} {test}" for test in tests for name in names)
    yield from (f"{a} != {b}" for a, b in combinations(names, 2))
    yield from (f"{a} {symbol} {b}" for symbol in ("<=", "<") for a, b in permutations(names, 2))


def _joint_conditions(names: list[str]) -> Iterator[str]:
    for count in range(2, len(names) + 1):
        for group in combinations(names, count):
            yield from (" && ".join(map(form.format, group)) for form in _SHARED_FORMS)


def _exceptions(variables: list[Node], counterexample: Counterexample) -> Iterator[str]:
    for x in variables:
        number, *others = counterexample.inputs[x].value
        if not others and math.isfinite(number):
            yield f"{x.detail} != {_literal(number, x.type)}"


def _literal(number: Number, element: Type) -> str:
    """Format a bound. A whole number has no point and no suffix, so that it fits any type."""
    return (
        str(int(number)) if number == int(number) and abs(number) < 2**24 else write_literal(number, element)
    )


def _with_condition(rule_text: RuleText, condition: str) -> RuleText:
    if not rule_text.condition:
        return rule_text._replace(condition=condition)
    old, parts = split_where(rule_text.condition)
    if any(symbol in old for symbol in ("||", "^^", "?")):
        old = f"({old})"
    return rule_text._replace(condition=f"{old} && {condition}{parts}")
