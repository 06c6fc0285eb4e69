"""Values that are numeric throughout: an array or a struct is only ever a constructor, and is taken apart."""

from collections.abc import Sequence
from functools import cache, reduce
from zlib import crc32

from rewriter.ir.aggregates import part, part_types, zero
from rewriter.ir.node import Node, apply, constant, filled, variable
from rewriter.ir.numbers import Value
from rewriter.ir.operator import Operator
from rewriter.ir.operators.logic import AND, EQ, SAME, SELECT
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, MEMBER, SWIZZLE, UNSET, VERBATIM
from rewriter.ir.shuffle import normalise, replaced
from rewriter.ir.types import BOOL, UINT, Type
from rewriter.soundness.runs.world import World

TRUE, FALSE = filled(BOOL, True), filled(BOOL, False)


def input_named(name: str, type_: Type) -> Node:
    if type_.is_numeric:
        return variable(type_, name)
    if not type_.members:  # a handle is only ever passed on, so a number of its own will do
        return constant(UINT, [crc32(name.encode())])
    if type_.kind == "struct":
        return apply(CONSTRUCT, type_, *(input_named(f"{name}.{field}", x) for field, x in type_.members))
    return apply(CONSTRUCT, type_, *(input_named(f"{name}[{at}]", type_.item) for at in range(type_.length)))


def resolved(node: Node) -> Node:
    """The node, given that its operands are resolved. Constants fold at their width, as in any compiler."""
    if node.op is UNSET:
        return zero(node.type)
    if node.op is SELECT and node.args[0].type.is_scalar:
        return chosen(*node.args)
    if node.op is VERBATIM and node.detail != "nonuniformEXT":
        return called(node.detail, node.type if node.type.is_numeric else UINT, node.args)
    if node.op is CONSTRUCT and node.type.members:
        return node
    if not (node.args and node.args[0].type.members):
        return normalise(node)
    if node.op is SAME:
        return all_of([normalise(apply(SAME, BOOL, a, b)) for a, b in zip(*map(_numeric_parts, node.args))])
    return node.args[0].args[node.detail] if node.op is MEMBER else _item(*node.args)


def _item(array: Node, index: Node) -> Node:
    found = _out_of_range(array.type.item, index)
    for at, item in enumerate(array.args):
        found = chosen(is_number(index, at), item, found)
    return found


def _out_of_range(type_: Type, index: Node) -> Node:
    if type_.members:
        return apply(CONSTRUCT, type_, *(_out_of_range(x, index) for x in part_types(type_)))
    undefined = apply(INDEX, BOOL, filled(BOOL.shaped(2), False), filled(index.type, -1))
    return apply(SELECT, type_, undefined, zero(type_), zero(type_))


def stored(whole: Node, steps: Sequence[Node], value: Node) -> Node:
    """`whole`, with `value` at the end of these accesses, whose indices are resolved."""
    if not steps:
        return value
    step = steps[0]
    if step.op is SWIZZLE:
        return replaced(whole, [step], stored(resolved(step.head(whole)), steps[1:], value))
    parts = []
    for at in range(len(part_types(whole.type))):
        old = resolved(part(whole, at))
        is_hit = filled(BOOL, at == step.detail) if step.op is MEMBER else is_number(step.args[1], at)
        parts.append(old if is_hit is FALSE else chosen(is_hit, stored(old, steps[1:], value), old))
    return resolved(apply(CONSTRUCT, whole.type, *parts))


def chosen(condition: Node, yes: Node, no: Node) -> Node:
    if condition.is_constant or yes is no:
        return no if condition is FALSE else yes
    if yes.type.members:
        return apply(CONSTRUCT, yes.type, *(chosen(condition, a, b) for a, b in zip(yes.args, no.args)))
    return apply(SELECT, yes.type, condition, yes, no)


def is_number(x: Node, number: int) -> Node:
    return normalise(apply(EQ, BOOL, x, constant(x.type, [number])))


def all_of(conditions: Sequence[Node]) -> Node:
    return reduce(lambda a, b: normalise(apply(AND, BOOL, a, b)), conditions) if conditions else TRUE


def _numeric_parts(whole: Node) -> list[Node]:
    return [x for arg in whole.args for x in _numeric_parts(arg)] if whole.type.members else [whole]


def called(name: str, type_: Type, args: Sequence[Node]) -> Node:
    """The result of a function that has no formula, such as `texture`."""
    return apply(_outside(name), type_, *(x for arg in args for x in _numeric_parts(arg)))


def is_call(node: Node) -> bool:
    return node.op.evaluate is _made_up


@cache
def _outside(name: str) -> Operator:
    return Operator(name, evaluate=_made_up, componentwise=False, listed=False)


def _made_up(node: Node, *args: Value) -> Value:
    """In doubles, which show the effect of a float's last bit."""
    plain = [tuple(x if isinstance(x, int) else float(x) for x in arg) for arg in args]
    type_ = node.type._replace(bits=64) if node.type.kind == "float" else node.type
    return World(0, with_specials=False).answer(node.op.name, type_, plain)
