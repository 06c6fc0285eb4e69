"""Symbolic values. An array or a struct is always a constructor, so that it can be taken apart."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count
from weakref import WeakKeyDictionary

from rewriter.ir.aggregates import part, part_types, zero
from rewriter.ir.node import Node, apply, constant, filled, postorder, variable
from rewriter.ir.operators.logic import AND, EQ, GE, LT, SAME, SELECT
from rewriter.ir.operators.structure import CONSTRUCT, INDEX, MEMBER, SWIZZLE, UNSET, VERBATIM
from rewriter.ir.shuffle import is_out_of_range, normalise, replaced
from rewriter.ir.types import BOOL, INT, UINT, Type
from rewriter.soundness.equivalence.calls import numeric_parts, uninterpreted_call

TRUE, FALSE = filled(BOOL, True), filled(BOOL, False)
# Two undefined bools, which differ so that an undefined value records its cause.
_OUT_OF_RANGE, _NEVER_SET = (
    apply(INDEX, BOOL, filled(BOOL.shaped(2), False), filled(INT, at)) for at in (-1, -2)
)
_reads_unset: WeakKeyDictionary[Node, bool] = WeakKeyDictionary({_NEVER_SET: True})


def inputs_of(types: Mapping[str, Type]) -> dict[str, Node]:
    """Return a symbolic value for each named input."""
    handles = count()
    return {name: _input(name, type_, handles) for name, type_ in types.items()}


def _input(name: str, type_: Type, handles: Iterator[int]) -> Node:
    if type_.is_numeric:
        return variable(type_, name)
    if not type_.members:  # a handle is only ever passed on, so a number of its own will do
        return constant(UINT, [next(handles)])
    if type_.kind == "struct":
        names = [f"{name}.{field}" for field, _ in type_.members]
    else:
        names = [f"{name}[{at}]" for at in range(type_.length)]
    return apply(CONSTRUCT, type_, *(_input(*each, handles) for each in zip(names, part_types(type_))))


def resolved(node: Node) -> Node:
    """Lower a node whose operands are already lowered, so that no operation takes an aggregate.

    Constants fold at their width, as in any compiler.
    """
    if node.op is UNSET:
        return _never_set(node.type)
    if node.op is SELECT and node.args[0].type.is_scalar:
        return chosen(*node.args)
    if node.op is VERBATIM and node.detail != "nonuniformEXT":
        return uninterpreted_call(node.detail, node.type if node.type.is_numeric else UINT, node.args)
    if node.op is CONSTRUCT and node.type.members:
        return node
    if is_out_of_range(node):
        return _out_of_range(node.type)
    if node.op is INDEX and not node.args[1].is_constant and _is_partly_set(node.args[0]):
        return _item(*node.args)
    if node.op.componentwise and not node.type.is_scalar and any(map(_is_partly_set, node.args)):
        return _by_parts(node)
    if not (node.args and node.args[0].type.members):
        return normalise(node)
    if node.op is SAME:
        return all_of([normalise(apply(SAME, BOOL, a, b)) for a, b in zip(*map(numeric_parts, node.args))])
    return node.args[0].args[node.detail] if node.op is MEMBER else _item(*node.args)


def _by_parts(node: Node) -> Node:
    """A componentwise operation, in which a component that is not set spoils no other."""
    operands = ([x] * node.type.length if x.type.is_scalar else _parts(x) for x in node.args)
    head = node.head._replace(type=node.type.item)
    return _assembled(node.type, (resolved(head(*parts)) for parts in zip(*operands)))


def _item(whole: Node, index: Node) -> Node:
    found = _out_of_range(whole.type.item)
    for at, item in enumerate(_parts(whole)):
        found = chosen(is_number(index, at), item, found)
    return found


def _parts(whole: Node) -> Sequence[Node]:
    return (
        whole.args if whole.type.members else [normalise(part(whole, at)) for at in range(whole.type.length)]
    )


def _assembled(type_: Type, parts: Iterable[Node]) -> Node:
    return resolved(apply(CONSTRUCT, type_, *parts))


def _out_of_range(type_: Type) -> Node:
    if type_.members:
        return _assembled(type_, map(_out_of_range, part_types(type_)))
    return _undefined(type_, _OUT_OF_RANGE)


def _never_set(type_: Type) -> Node:
    """Return an uninitialised value. Each lane is undefined on its own, as each can be set on its own."""
    if type_.members or (type_.is_numeric and not type_.is_scalar):
        return _assembled(type_, map(_never_set, part_types(type_)))
    return _undefined(type_, _NEVER_SET)


def _undefined(type_: Type, cause: Node) -> Node:
    stand_in = zero(type_ if type_.is_numeric else UINT)
    return apply(SELECT, stand_in.type, cause, stand_in, stand_in)


def _is_partly_set(node: Node) -> bool:
    """Whether it is a vector or a matrix that may be waiting for a component."""
    if node.type.is_scalar or node.type.members:
        return False
    for x in postorder([node], _reads_unset.__contains__):
        _reads_unset[x] = any(_reads_unset[arg] for arg in x.args)
    return _reads_unset[node]


def uses_partly_set(roots: Sequence[Node]) -> bool:
    """Whether a vector or a matrix is used whole, and so is undefined, though a part of it may be set."""
    unset = {_NEVER_SET}
    for node in postorder(roots):
        operands = unset.intersection(node.args)
        if not all(x.type.is_scalar for x in operands):
            return True
        if operands:
            unset.add(node)
    return False


def stored(whole: Node, steps: Sequence[Node], value: Node) -> Node:
    """Return `whole` with `value` stored through these accesses, whose indices are resolved.

    A store out of range leaves all that it indexes undefined.
    """
    if not steps:
        return value
    step = steps[0]
    if step.op is SWIZZLE:
        return replaced(whole, [step], stored(resolved(step.head(whole)), steps[1:], value))
    parts = []
    for at, old in enumerate(_parts(whole)):
        is_hit = filled(BOOL, at == step.detail) if step.op is MEMBER else is_number(step.args[1], at)
        parts.append(old if is_hit is FALSE else merged(is_hit, stored(old, steps[1:], value), old))
    is_in_range = TRUE if step.op is MEMBER else _is_below(step.args[1], len(parts))
    return chosen(is_in_range, _assembled(whole.type, parts), _out_of_range(whole.type))


def chosen(condition: Node, yes: Node, no: Node) -> Node:
    """Return `condition ? yes : no`, which is undefined where the condition is, even with equal arms."""
    if condition.is_constant:
        return no if condition is FALSE else yes
    if yes.type.members or _is_partly_set(yes) or _is_partly_set(no):
        return _assembled(yes.type, (chosen(condition, a, b) for a, b in zip(_parts(yes), _parts(no))))
    return apply(SELECT, yes.type, condition, yes, no)


def merged(condition: Node, yes: Node, no: Node) -> Node:
    """Like `chosen`, but keep the parts of an aggregate that are the same in both arms as they are."""
    if yes is no or not yes.type.members:
        return chosen(condition, yes, no)
    return _assembled(yes.type, (a if a is b else merged(condition, a, b) for a, b in zip(yes.args, no.args)))


def _is_below(index: Node, length: int) -> Node:
    bounds = (GE, 0), (LT, length)
    return all_of([normalise(apply(op, BOOL, index, constant(index.type, [x]))) for op, x in bounds])


def is_number(x: Node, number: int) -> Node:
    """Return a node for `x == number`."""
    return normalise(apply(EQ, BOOL, x, constant(x.type, [number])))


def all_of(conditions: Sequence[Node]) -> Node:
    """Return a node for the conjunction of the conditions."""
    return reduce(lambda a, b: normalise(apply(AND, BOOL, a, b)), conditions) if conditions else TRUE
