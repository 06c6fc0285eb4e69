"""Finds what feeds the position output of a vertex-processing stage."""

from collections.abc import Mapping, Set

from rewriter.analysis.data_flow import DataFlow
from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.places import variable_of
from rewriter.ir.program import Block, Function, Variable
from rewriter.ir.skeleton import roots_of, walk, written_places


def position_feeders(bodies: Mapping[Function, Block]) -> set[Variable]:
    """Return the variables and function results through which one function feeds the position in another."""
    flows, results = DataFlow(bodies), {function.returns for function in bodies}
    feeding = flows.slice_of([leaf for leaf in flows.sources if leaf.detail.is_position])
    variables = (node.detail for node in feeding if node.op is VARIABLE)
    return {variable for variable in variables if variable.is_memory or variable in results}


def position_roots(function: Function, block: Block, feeders: Set[Variable]) -> list[Node]:
    """Return the operands of a body's statements that flow into the position, or into one of its feeders."""
    written = [variable_of(place) for statement in walk(block) for place in written_places(statement)]
    outputs = [x.leaf for x in (*written, function.returns) if x.is_position or x in feeders]
    feeding = DataFlow({function: block}).slice_of(outputs) if outputs else set()
    return [root for root in roots_of(block) if root in feeding]
