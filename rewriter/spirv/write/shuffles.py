"""Chooses the instruction that builds a value from parts of others."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rewriter.ir.aggregates import part
from rewriter.ir.node import Node, constant
from rewriter.ir.operators.structure import INDEX, MEMBER, SPLAT, UNSET
from rewriter.ir.shuffle import Lane, lanes_of, splat
from rewriter.spirv.operations import UNDEFINED_COMPONENT


class Shuffle(NamedTuple):
    """A composite instruction's name, with the nodes of its operands and the literals that follow them."""

    name: str
    operands: Sequence[Node]
    literals: Sequence[int] = ()


def shuffle_for(node: Node) -> Shuffle:
    """Choose the instruction for a splat, a swizzle or a constructor."""
    if node.type.is_scalar:
        return Shuffle("CompositeExtract", node.args, node.detail)
    if node.type.is_vector:
        return _vector(node, lanes_of(node))
    if node.op is SPLAT:
        return Shuffle("CompositeConstruct", [splat(node.args[0], node.type.item)] * node.type.columns)
    return _one_part_replaced(node) or Shuffle("CompositeConstruct", node.args)


def _vector(node: Node, lanes: list[Lane]) -> Shuffle:
    if node.op is SPLAT:
        return Shuffle("CompositeConstruct", [node.args[0]] * len(lanes))
    takes_part = len(node.args) == 1 or any(
        lanes_of(x)[0][0] is not x for x in node.args if not x.is_constant
    )
    shuffle = (_from_two_vectors(node, lanes) or _one_lane_replaced(node, lanes)) if takes_part else None
    return shuffle or Shuffle("CompositeConstruct", node.args)


def _from_two_vectors(node: Node, lanes: list[Lane]) -> Shuffle | None:
    """Choose an OpVectorShuffle if two vectors suffice. All the constant lanes count as one."""
    constants = constant(node.type, [x.value[0] if x.is_constant else 0 for x, _ in lanes])
    taken = [(constants, at) if x.is_constant else (x, lane) for at, (x, lane) in enumerate(lanes)]
    sources = list(dict.fromkeys(x for x, _ in taken if x.op is not UNSET))
    if len(sources) > 2 or not all(x.type.is_vector for x in sources):
        return None
    starts = {sources[-1]: sources[0].type.rows, sources[0]: 0}
    components = [UNDEFINED_COMPONENT if x.op is UNSET else starts[x] + lane for x, lane in taken]
    return Shuffle("VectorShuffle", [sources[0], sources[-1]], components)


def _one_lane_replaced(node: Node, lanes: list[Lane]) -> Shuffle | None:
    whole = Counter(source for source, _ in lanes).most_common(1)[0][0]
    others = [(at, source) for at, (source, lane) in enumerate(lanes) if (source, lane) != (whole, at)]
    if whole.type != node.type or len(others) != 1 or not others[0][1].type.is_scalar:
        return None
    return Shuffle("CompositeInsert", [others[0][1], whole], [others[0][0]])


def _one_part_replaced(node: Node) -> Shuffle | None:
    wholes = (x.args[0] for x in node.args[:2] if x.op in (INDEX, MEMBER) and x.args[0].type == node.type)
    for whole in wholes:
        others = [at for at, piece in enumerate(node.args) if piece is not part(whole, at)]
        if len(others) == 1 and whole.args == ():
            return Shuffle("CompositeInsert", [node.args[others[0]], whole], others)
    return None
