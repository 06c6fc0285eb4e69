"""Writes a DAG as GLSL: a temporary for each shared value, then one expression."""

from collections import Counter
from collections.abc import Iterator, Mapping, Set
from itertools import count
from typing import NamedTuple

from rewriter.glsl.layout import Hole, Layout, layout
from rewriter.glsl.type_names import type_name
from rewriter.ir.node import Node, postorder
from rewriter.ir.operators.arithmetic import NEG
from rewriter.ir.operators.logic import GUARD
from rewriter.ir.operators.structure import INDEX, SPLAT, SWIZZLE
from rewriter.ir.traps import may_trap

DEEPEST_NESTING = 64  # compilers recurse on nesting, and so does this package's parser


class Printed(NamedTuple):
    temporaries: list[str]
    expression: str


def print_dag(root: Node, names: Mapping[Node, str], taken: Set[str]) -> Printed:
    """`names` are preferred for temporaries, and new ones avoid `taken`."""
    layouts = _layouts(root)
    fresh = (name for number in count() if (name := f"t{number}") not in taken)
    named: dict[Node, str] = {}
    temporaries = []
    for node in _needing_names(layouts, _guarded(root)):
        name = names.get(node) or next(fresh)
        temporaries.append(f"{type_name(node.type)} {name} = {render(node, layouts, named)};")
        named[node] = name
    return Printed(temporaries, render(root, layouts, named))


def render(root: Node, layouts: Mapping[Node, Layout], named: Mapping[Node, str]) -> str:
    texts: list[str] = []
    pending: list[str | Hole] = [Hole(root, 0)]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            texts.append(piece)
        elif piece.node in named:
            texts.append(named[piece.node])
        else:
            precedence, pieces = layouts[piece.node]
            pending += reversed(["(", *pieces, ")"] if precedence < piece.precedence else pieces)
    return "".join(texts)


def _layouts(root: Node) -> dict[Node, Layout]:
    """The layout of each node that is written, operands first."""
    layouts: dict[Node, Layout] = {}
    pending: list[tuple[Node, Layout | None]] = [(root, None)]
    while pending:
        node, laid_out = pending.pop()
        if laid_out:
            layouts[node] = laid_out
        elif node not in layouts:
            laid_out = layout(node)
            pending += [(node, laid_out), *((operand, None) for operand in reversed(laid_out.operands))]
    return layouts


def _needing_names(layouts: Mapping[Node, Layout], guarded: Set[Node]) -> Iterator[Node]:
    uses = Counter(operand for laid_out in layouts.values() for operand in laid_out.operands)
    depth: dict[Node, int] = {}  # of nesting, as written; 0 for what reads as a name
    for node, (precedence, pieces) in layouts.items():
        holes = [piece for piece in pieces if isinstance(piece, Hole)]
        if node.op in (SWIZZLE, NEG, SPLAT) or (node.op is INDEX and node.args[1].is_constant) or not holes:
            depth[node] = max((depth[hole.node] for hole in holes), default=0)
        else:
            # A chain such as `a + b + c` does not nest.
            depth[node] = max(max(1, depth[hole.node] + (hole.precedence != precedence)) for hole in holes)
        if (
            depth[node]
            and uses[node]
            and node not in guarded
            and (uses[node] > 1 or depth[node] >= DEEPEST_NESTING)
        ):
            depth[node] = 0
            yield node


def _guarded(root: Node) -> set[Node]:
    """The values that must stay under their guard, and so are written out at each use."""
    order = postorder([root])
    if not any(node.op is GUARD for node in order):
        return set()
    always = {root}
    for node in reversed(order):
        if node in always:
            always.update(node.args[:1] if node.op is GUARD else node.args)
    guarded: set[Node] = set()
    for node in order:
        if node not in always and (may_trap(node) or not guarded.isdisjoint(node.args)):
            guarded.add(node)
    return guarded
