"""Finds what feeds the position output of a vertex-processing stage."""

from collections.abc import Iterable, Mapping, Set

from rewriter.analysis.data_flow import DataFlow
from rewriter.ir.node import PRECISE, Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD, MUL
from rewriter.ir.operators.matrix import MATMUL
from rewriter.ir.places import variable_of
from rewriter.ir.program import OUTPUT, SHARED, Block, Function, Variable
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


def held_position(bodies: Mapping[Function, Block]) -> tuple[Function, Variable] | None:
    """Find an `invariant` or `precise` output that shares float arithmetic with a position that is neither.

    The shared part keeps its form, which it would not in a shader that has only the position. The output is
    returned after the function that writes the position.
    """
    writers = {
        variable_of(place): function
        for function, body in bodies.items()
        for statement in walk(body)
        for place in written_places(statement)
    }
    positions = [x for x in writers if x.is_position and not x.is_precise]
    if not positions:
        return None
    flows = DataFlow(bodies)
    in_position = flows.slice_of(x.leaf for x in positions)
    arithmetic = _float_arithmetic(in_position)
    # SPIR-V marks operations and not variables, so a position whose sums and products all are is precise.
    is_precise = all(node.mode & PRECISE for node in arithmetic if node.op in (ADD, MUL, MATMUL))
    marked = set() if is_precise else {node for node in arithmetic if node.mode & PRECISE}
    for output in (x for x in writers if x.storage in (OUTPUT, SHARED) and not x.is_position):
        if output.is_precise or marked:
            in_output = flows.slice_of([output.leaf])
            shared = _float_arithmetic(in_output & in_position if output.is_precise else ())
            if shared or not marked.isdisjoint(postorder(in_output)):
                return writers[positions[0]], output
    return None


def _float_arithmetic(roots: Iterable[Node]) -> list[Node]:
    return [node for node in postorder(roots) if node.type.kind == "float" and not node.op.moves]
