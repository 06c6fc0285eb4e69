"""Follows each value of the input through the rewrites, so that a finding can name its line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rewriter.explain.derive import Derivation, Move
from rewriter.explain.why.findings import Site
from rewriter.explain.why.graphs import SearchGraph
from rewriter.ir.marks import Mark, Origin
from rewriter.ir.node import Node, postorder
from rewriter.ir.program import Block, Name
from rewriter.ir.skeleton import roots_of, walk


def lines_of(block: Block) -> Iterator[tuple[Origin | None, Node]]:
    """Yield each value that is marked with a line, in order, and then each root without one."""
    for statement in walk(block):
        if isinstance(statement, Name) and isinstance(statement.variable, Mark):
            yield statement.variable.place, statement.value
    yield from ((None, root) for root in roots_of(block))


class Sites:
    """The site of each node of one function, as far as its stages have been followed."""

    def __init__(self, function: str) -> None:
        self._function = function
        self.of: dict[Node, Site] = {}

    def enter(self, block: Block) -> None:
        """Give a site to each node of a block that has none. It is on the first line that needs it."""
        for origin, value in lines_of(block):
            for node in postorder([value], self.of.__contains__):
                self.of[node] = Site(self._function, origin)

    def follow(self, forms: Mapping[Node, Node], roots: Sequence[Node]) -> None:
        """Pass each site on to what its node became. What is new under that shares the site."""
        for node in postorder(roots):
            if node in forms:
                self.of.setdefault(forms[node], self.of[node])
        for node in reversed(postorder(forms[root] for root in roots)):
            for arg in node.args:
                self.of.setdefault(arg, self.of[node])

    def of_moves(self, derivations: Mapping[Node, Derivation]) -> list[tuple[Move, Site]]:
        """Return the moves that rewrite these nodes, each once, with the site of what it rewrites."""
        moves: list[tuple[Move, Site]] = []
        results: dict[int, Node] = {}  # of each derivation that has been followed

        def followed(node: Node, derivation: Derivation, site: Site) -> Node:
            for item in derivation:
                if isinstance(item, Move):
                    moves.append((item, site))
                    node = item.rewrite.after
                    continue
                args, key = list(node.args), id(item.derivation)
                if key not in results:
                    operand = args[item.position]
                    results[key] = followed(operand, item.derivation, self.of.get(operand, site))
                args[item.position] = results[key]
                node = node.with_args(args)
            return node

        for root, derivation in derivations.items():
            followed(root, derivation, self.of[root])
        return moves

    def of_classes(self, graph: SearchGraph) -> dict[Node, Site]:
        """Return the site of each e-class that the DAG could use: a member's, or else a user's."""
        classes = graph.classes
        sites = {classes.class_of[node]: self.of[node] for node in reversed(graph.order)}

        def needs(value: Node) -> Iterable[Node]:
            yield from (arg for form in classes.forms[value] for arg in form.args)
            yield from classes.stand_ins.get(value, ())

        reached = list(reversed(sites))
        for value in reached:  # which grows as it is read
            for need in needs(value):
                if need not in sites:
                    sites[need] = sites[value]
                    reached.append(need)
        return sites
