"""The e-graph at one moment, read back as IR nodes.

Each class is known by a *witness*: one ordinary node that computes it. Conditions and costs are then
questions about nodes. Every choice here is sorted, so nothing depends on egglog's row order.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rewriter.egraph.database import Cell
from rewriter.egraph.graph import Graph
from rewriter.ir.fold import fold_regrouped, is_foldable
from rewriter.ir.node import Node, Symbol

_Row = tuple[int, list[Cell], Cell]  # symbol's position, operands, class


class Classes(NamedTuple):
    """What the extractor chooses from. Classes are their witnesses, also as the operands of forms."""

    forms: dict[Node, list[Node]]
    stand_ins: dict[Node, list[Node]]
    class_of: dict[Node, Node]  # for each node that was loaded
    rank: dict[Node, int]  # an order of the classes, with the input's first


class Snapshot:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tables = graph.database.freeze()
        self._integers: dict[Cell, int] = {}
        self._stand_ins = list(graph.stand_ins)
        self._witness: dict[Cell, Node] = {}
        self._rank: dict[Cell, int] = {}
        self._rows: list[_Row] = [
            (graph.positions[self._integer(inputs[0])], inputs[1:], output)
            for inputs, output in self._read("Node")
        ]
        self._refs = sorted((self._integer(inputs[0]), output) for inputs, output in self._read("Ref"))
        self.folded: list[tuple[Node, Node]] = []  # new operations on constants, each with its result
        self.is_consistent = self._name_loaded_classes()
        self._name_new_classes()

    def symbols(self) -> list[Symbol]:
        return [self._graph.symbols[number] for number in sorted({row[0] for row in self._rows})]

    def matches(self, table: str, order: Mapping[int, int]) -> list[tuple[int, tuple[Node, ...]]]:
        """The matches that rules have reported: a ticket's place in `order`, the root and the variables."""
        found = [(order[self._integer(inputs[0])], inputs[1:]) for inputs, _ in self._read(table)]
        named = [match for match in found if all(cell in self._witness for cell in match[1])]
        named.sort(key=self._order)
        return [(ticket, tuple(self._witness[cell] for cell in cells)) for ticket, cells in named]

    def classes(self) -> Classes:
        witness, graph = self._witness, self._graph
        class_of = {graph.loaded[number]: witness[cell] for number, cell in self._refs}
        forms: dict[Node, list[Node]] = {node: [] for node in witness.values()}
        rows = [row for row in self._rows if row[2] in witness and all(cell in witness for cell in row[1])]
        for symbol, operands, cell in sorted(rows, key=self._order):
            form = graph.symbols[symbol][0](*[witness[operand] for operand in operands])
            if not is_foldable(form) or is_foldable(witness[cell]):
                forms[witness[cell]].append(form)
        pairs = [(class_of[a], class_of[b]) for a, b in self._stand_ins if a in class_of and b in class_of]
        pairs += [
            (witness[a], witness[b]) for (a, b), _ in self._read("StandIn") if a in witness and b in witness
        ]
        rank = {witness[cell]: position for cell, position in reversed(self._rank.items())}
        stand_ins: dict[Node, list[Node]] = {}
        for node, stand_in in sorted(set(pairs), key=lambda pair: rank[pair[1]]):
            if node is not stand_in:
                stand_ins.setdefault(node, []).append(stand_in)
        return Classes(forms, stand_ins, class_of, rank)

    def _read(self, prefix: str) -> Iterator[tuple[list[Cell], Cell]]:
        for name, table in self._tables.items():
            if name.startswith(prefix):
                for row in table.rows:
                    yield row.inputs, row.output

    def _integer(self, cell: Cell) -> int:
        if cell not in self._integers:
            self._integers[cell] = self._graph.database.integer(cell)
        return self._integers[cell]

    def _order(self, row: _Row | tuple[int, list[Cell]]) -> tuple[int, list[int]]:
        return row[0], [self._rank[cell] for cell in row[1]]

    def _name(self, cell: Cell, witness: Node) -> None:
        self._witness[cell] = witness
        self._rank.setdefault(cell, len(self._rank))

    def _name_loaded_classes(self) -> bool:
        """Returns False if a class holds two constants or inputs, which only a false rule should cause."""
        for number, cell in self._refs:
            node, known = self._graph.loaded[number], self._witness.get(cell)
            if known and not known.args and not node.args:
                return False
            if not known or not node.args:
                self._name(cell, node)
        return True

    def _name_new_classes(self) -> None:
        """Goes upward in waves. An operation on constants that cannot be folded leaves its class unnamed."""
        witness = self._witness
        waiting = [row for row in self._rows if row[2] not in witness]
        while ready := [row for row in waiting if all(cell in witness for cell in row[1])]:
            waiting = [row for row in waiting if not all(cell in witness for cell in row[1])]
            for symbol, operands, cell in sorted(ready, key=self._order):
                if cell in witness:
                    continue
                node = self._graph.symbols[symbol][0](*[witness[operand] for operand in operands])
                if not is_foldable(node):
                    self._name(cell, node)
                elif result := fold_regrouped(node):
                    self._name(cell, result)
                    self.folded.append((node, result))
            waiting = [row for row in waiting if row[2] not in witness]
