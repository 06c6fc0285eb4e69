"""Prints expression trees with the fewest parentheses, from a language's layout of each node."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rewriter.ir.node import Node


class Hole(NamedTuple):
    """The place of an operand in a layout."""

    node: Node
    precedence: int = 0  # the loosest that can stand here without parentheses


class Layout(NamedTuple):
    """The text of one node, with holes for its operands. A higher precedence binds more tightly."""

    precedence: int
    pieces: list[str | Hole]


def call_layout(name: str, arguments: Sequence[Node], precedence: int) -> Layout:
    """Lay out `name(a, b)`."""
    pieces: list[str | Hole] = [piece for argument in arguments for piece in (", ", Hole(argument))]
    return Layout(precedence, [name + "(", *pieces[1:], ")"])


def infix_layout(left: Node, symbol: str, right: Node, precedence: int) -> Layout:
    """Lay out a binary operator that groups from the left."""
    return Layout(precedence, [Hole(left, precedence), f" {symbol} ", Hole(right, precedence + 1)])


def expression_text(root: Node, layout: Callable[[Node], Layout]) -> str:
    """Return the text of a tree. This does not recurse, since a long sum is as deep as it is long."""
    texts: list[str] = []
    pending: list[str | Hole] = [Hole(root)]
    while pending:
        piece = pending.pop()
        if isinstance(piece, str):
            texts.append(piece)
        else:
            precedence, pieces = layout(piece.node)
            pending += reversed(["(", *pieces, ")"] if precedence < piece.precedence else pieces)
    return "".join(texts)
