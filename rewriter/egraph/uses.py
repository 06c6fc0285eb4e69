"""Use counts of e-classes, for `once`.

An e-class has a user for each form that the rules have tried, so those say nothing. What counts is the DAG
that the round loaded: each operation or statement there that takes a member of the class is one user.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node, postorder


class Uses:
    """The users of each e-class of a snapshot. They are counted only if a rule asks."""

    def __init__(self, roots: Sequence[Node], read_classes: Callable[[], Classes]) -> None:
        self._roots, self._read_classes = roots, read_classes

    def count(self, value: Node) -> int:
        """Return the number of users of a value that is built from representatives."""
        return len(self._users.get(self._class_of(value), ()))

    def _class_of(self, value: Node) -> Node:
        if value in self._classes.forms:
            return value
        form = value.with_args([self._class_of(arg) for arg in value.args])
        return self._holders.get(form, form)

    @cached_property
    def _classes(self) -> Classes:
        return self._read_classes()

    @cached_property
    def _holders(self) -> dict[Node, Node]:
        return {form: class_ for class_, forms in self._classes.forms.items() for form in forms}

    @cached_property
    def _users(self) -> dict[Node, set[Node | None]]:
        """The classes that use each class, with None for all the statements."""
        class_of = self._classes.class_of
        users: dict[Node, set[Node | None]] = {class_of[root]: {None} for root in self._roots}
        for node in postorder(self._roots):
            for used in {class_of[arg] for arg in node.args} - {class_of[node]}:
                users.setdefault(used, set()).add(class_of[node])
        return users
