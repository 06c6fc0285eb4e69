"""Rule instances as egglog rules.

Symbols are data, so all the instances of one shape share one egglog rule, and each is a row of `Uses`.
`x * 1 => x` and `p && true => p`, at every type, are rows for

    (rule ((Uses2 7 s0 s1) (= root (Node2 s0 v0 (Node0 s1)))) ((union root v0)))

That keeps declarations few, and makes a declared rule inert until a row switches it on.
"""

from rewriter.egraph.graph import Graph
from rewriter.ir.node import Node, Symbol
from rewriter.rulebook.instance import Instance

_shape_numbers: dict[tuple[str, str], int] = {}


def switch_on(graph: Graph, instance: Instance, mode: int, in_regions: bool, ticket: int) -> None:
    """If its condition needs a proof, the instance only reports each match, under `ticket`."""
    terms = _Terms(graph, instance, mode)
    query = [f"(= root {terms.of(instance.pattern)})"]
    query += [f"(Constant {terms.of(variable)})" for variable in instance.constants]
    query += [f"(Lanes {terms.of(variable)})" for variable in instance.lanes]
    if instance.needs_proof:
        actions = [terms.report("Match", ticket)]
    else:
        actions = [f"({'StandIn' if instance.is_one_way else 'union'} root {terms.of(instance.replacement)})"]
        if in_regions:
            query.append("(Region root)")
            actions += [f"(Region {terms.of(arg)})" for arg in instance.replacement.args if arg.args]
    _declare(graph, "rewrite", query, actions, terms.row)
    if graph.reports_matches and not instance.needs_proof:
        report = terms.report("Seen", ticket)
        _declare(graph, "log", query, [report], terms.row)


def _declare(graph: Graph, ruleset: str, query: list[str], actions: list[str], row: list[int]) -> None:
    shape = (" ".join(query), " ".join(actions))
    number = _shape_numbers.setdefault(shape, len(_shape_numbers))
    uses = graph.database.table(f"Uses{len(row)}", ["i64"] * (1 + len(row)))
    columns = " ".join(f"s{at}" for at in range(len(row)))
    graph.database.rule(ruleset, f"({uses} {number} {columns}) {shape[0]}", shape[1])
    graph.database.insert(uses, (number, *row))


class _Terms:
    """Writes an instance's nodes as egglog terms, and collects the row of symbols that they refer to."""

    def __init__(self, graph: Graph, instance: Instance, mode: int) -> None:
        self.row: list[int] = []
        self._graph, self._mode = graph, mode
        self._variables = {variable: f"v{at}" for at, variable in enumerate(instance.variables)}
        self._columns: dict[Symbol, str] = {}

    def of(self, node: Node) -> str:
        if node in self._variables:
            return self._variables[node]
        if node.is_constant:
            self._graph.add(node)
        head, types = node.symbol
        symbol = (head.in_mode(self._mode), types)
        if symbol not in self._columns:
            self._columns[symbol] = self.column(self._graph.symbol_number(symbol))
        parts = [self._graph.node_table(len(node.args)), self._columns[symbol], *map(self.of, node.args)]
        return f"({' '.join(parts)})"

    def report(self, prefix: str, ticket: int) -> str:
        """The action that records a match, for Python to read."""
        count = len(self._variables)
        table = self._graph.database.table(f"{prefix}{count}", ["i64", *["Class"] * (1 + count)])
        return f"({table} {self.column(ticket)} root {' '.join(self._variables.values())})"

    def column(self, value: int) -> str:
        self.row.append(value)
        return f"s{len(self.row) - 1}"
