"""A DAG and an e-graph, as two kinds of graph in which each value has some forms."""

from collections.abc import Sequence
from functools import cached_property

from rewriter.egraph.history import Choice, Search
from rewriter.egraph.uses import Uses
from rewriter.ir.fold import fold
from rewriter.ir.node import Node, postorder, users_of


def mirrored(form: Node) -> Node:
    """Return the same operation with its operands the other way round, if it can be written so."""
    return form.head._replace(op=form.op.swapped)(*form.args[::-1]) if form.op.swapped else form


class PlainGraph:
    """A DAG, in which each value is its one form."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self.roots, self.order = roots, postorder(roots)
        self.values: Sequence[Node] = self.order

    def forms(self, value: Node) -> Sequence[Node]:
        """Return the ways to compute a value, a commutative one in one order only."""
        return [value]

    def is_written(self, form: Node) -> bool:
        """Whether the form is in the DAG, and was not only derived from it."""
        return True

    def source_of(self, form: Node) -> Node:
        """Return the node of the DAG that a form is, or else the form itself."""
        return form

    def stand_ins_of(self, value: Node) -> Sequence[Node]:
        """Return the values that may be used in the place of this one."""
        return ()

    def count_users(self, value: Node) -> int:
        """Return the number of a value's users, as `once` counts them."""
        return len(set(self._users.get(value, ()))) + (value in self.roots)

    @cached_property
    def _users(self) -> dict[Node, list[Node]]:
        return users_of(self.order)


class SearchGraph(PlainGraph):
    """The e-graph that a search of a DAG ended with. Its values are the representatives of e-classes."""

    def __init__(self, roots: Sequence[Node], search: Search) -> None:
        super().__init__(roots)
        self.search, self.classes = search, search.classes
        self.values = sorted(self.classes.forms, key=self.classes.rank.__getitem__)
        self._written = {self._as_form(node): node for node in self.order}
        self._uses = Uses(roots, lambda: search.classes)
        self._forms: dict[Node, list[Node]] = {}

    def _as_form(self, node: Node) -> Node:
        return node.with_args([self.classes.class_of[arg] for arg in node.args])

    def forms(self, value: Node) -> Sequence[Node]:
        if value not in self._forms:
            kept: dict[Node, None] = {}
            for form in sorted(self.classes.forms.get(value, [value]), key=self.is_written, reverse=True):
                if mirrored(form) not in kept:
                    kept[form] = None
            self._forms[value] = list(kept)
        return self._forms[value]

    def is_written(self, form: Node) -> bool:
        return form in self._written

    def source_of(self, form: Node) -> Node:
        return self._written.get(form, form)

    def stand_ins_of(self, value: Node) -> Sequence[Node]:
        return self.classes.stand_ins.get(value, ())

    def count_users(self, value: Node) -> int:
        return self._uses.count(value)

    def is_opaque(self, form: Node) -> bool:
        """Whether the search hid the form from every rule."""
        return form in self._opaque

    def class_of(self, root: Node) -> Node | None:
        """Return the e-class that holds a node that is built on representatives, if any does."""
        found: dict[Node, Node | None] = {}
        for node in postorder([root], self.classes.forms.__contains__):
            operands = [found.get(arg, arg) for arg in node.args]
            form = node.with_args([x or arg for x, arg in zip(operands, node.args)])
            spellings = (form, mirrored(form), fold(form))
            held = next(filter(None, map(self._class_of_form.get, spellings)), None)
            found[node] = self.classes.class_of.get(node, held)
        return found.get(root, root)

    def offers(self, value: Node, node: Node) -> bool:
        """Whether the extractor could take this node for the value, as a form or as a stand-in."""
        return self.class_of(node) in (value, *self.stand_ins_of(value))

    @cached_property
    def chosen(self) -> dict[Node, Node]:
        """What the extractor made of each e-class that its result uses."""
        chosen, seen = dict[Node, Node](), set[Choice]()
        pending = [self.search.choices[root] for root in self.roots]
        while pending:
            if (choice := pending.pop()) not in seen:
                seen.add(choice)
                chosen.setdefault(choice.class_, choice.node)
                pending += choice.parts
        return chosen

    @cached_property
    def _class_of_form(self) -> dict[Node, Node]:
        return {form: value for value, forms in self.classes.forms.items() for form in forms}

    @cached_property
    def _opaque(self) -> set[Node]:
        return {self._as_form(node) for node in self.order if node in self.search.opaque}
