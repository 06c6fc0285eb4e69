"""Rule instances as egglog rules.

Each is declared once in a process, with its symbols as literals, which egglog joins on quickly:

    (rule ((= root (Node2 7 v0 (Node0 12)))) ((union root v0)))

It has a ruleset to itself, so that a graph runs only those that it has switched on.

A variable that a pattern repeats is matched under a second name, and the two are then compared. Left to join
on it, egglog may first pair up all the users of each class, and a constant can have thousands.
"""

from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

from rewriter.egraph.graph import Graph, lasting_number
from rewriter.ir.node import Node, Symbol, postorder
from rewriter.rulebook.instance import Instance


class Encoded(NamedTuple):
    """An instance in one mode. If its condition needs a proof, it only reports each match, under `ticket`."""

    ticket: int
    needs: frozenset[int]  # the numbers of the symbols that it needs, to match at all
    terms: list[Node | Symbol]  # the constants and operations that it mentions
    query: str
    actions: str
    report: str  # the action that records a match, for an explanation


_tickets = count()


@cache
def encoded(instance: Instance, mode: int, in_regions: bool) -> Encoded:
    ticket, terms = next(_tickets), _Terms(instance, mode)
    query = terms.query(instance.pattern)
    query += [f"(Constant {terms.of(variable)})" for variable in instance.constants]
    query += [f"(Lanes {terms.of(variable)})" for variable in instance.lanes]
    match = f"{len(instance.variables)} {ticket} root {' '.join(map(terms.of, instance.variables))})"
    if instance.needs_proof:
        actions = [f"(Match{match}"]
    else:
        verb = f"StandIn {ticket}" if instance.is_one_way else "union"
        actions = [f"({verb} root {terms.of(instance.replacement)})"]
        if in_regions:
            query.append("(Region root)")
            actions += [f"(Region {terms.of(arg)})" for arg in instance.replacement.args if arg.args]
    needs = frozenset(terms.number(x) for x in postorder([instance.pattern]) if x not in instance.variables)
    return Encoded(ticket, needs, list(terms.mentioned), " ".join(query), " ".join(actions), f"(Seen{match}")


def switch_on(graph: Graph, instance: Instance, rule: Encoded) -> None:
    for term in rule.terms:
        if isinstance(term, Node):
            graph.add(term)
        else:
            graph.symbol_number(term)
    columns = ["i64", *["Class"] * (1 + len(instance.variables))]
    if instance.needs_proof:
        graph.database.table(f"Match{len(instance.variables)}", columns)
    elif graph.reports_matches:
        graph.database.table(f"Seen{len(instance.variables)}", columns)
        graph.database.enlist("log", f"log{rule.ticket}", rule.query, rule.report)
    graph.database.enlist("rewrite", f"rule{rule.ticket}", rule.query, rule.actions)


class _Terms:
    def __init__(self, instance: Instance, mode: int) -> None:
        self.mentioned: dict[Node | Symbol, None] = {}
        self._mode = mode
        self._variables = {variable: f"v{at}" for at, variable in enumerate(instance.variables)}

    def of(self, node: Node) -> str:
        return self._term(node, self._variables.__getitem__)

    def query(self, pattern: Node) -> list[str]:
        bound: set[Node] = set()
        comparisons: list[str] = []

        def fresh_name(variable: Node) -> str:
            if variable not in bound:
                bound.add(variable)
                return self._variables[variable]
            name = f"again{len(comparisons)}"
            comparisons.append(f"(value-eq {name} {self._variables[variable]})")
            return name

        return [f"(= root {self._term(pattern, fresh_name)})", *comparisons]

    def _term(self, node: Node, name_of: Callable[[Node], str]) -> str:
        if node in self._variables:
            return name_of(node)
        self.mentioned[node if node.is_constant else self._symbol(node)] = None
        operands = "".join(f" {self._term(arg, name_of)}" for arg in node.args)
        return f"(Node{len(node.args)} {self.number(node)}{operands})"

    def number(self, node: Node) -> int:
        return lasting_number(self._symbol(node))

    def _symbol(self, node: Node) -> Symbol:
        head, types = node.symbol
        return head.in_mode(self._mode), types
