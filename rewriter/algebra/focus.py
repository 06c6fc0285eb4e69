"""Confines a later round to the surroundings of what the last one changed.

The rest has been searched in the form that it still has, so the rules would only find the same again.
"""

from collections.abc import Mapping, Sequence

from rewriter.ir.node import Node

_REACH = 2  # steps through the DAG, which is about the depth of a pattern


def far_from_changes(order: Sequence[Node], forms: Mapping[Node, Node]) -> set[Node]:
    """Return the operations in `order` that are not near anything that the last round changed.

    `order` is a postorder, and `forms` maps each node of the last round's input to what it became.
    """
    kept = {
        form
        for node, form in forms.items()
        if form.head == node.head and form.args == tuple(map(forms.get, node.args))
    }
    operations = {node for node in order if node.args}
    near = operations - kept
    for _ in range(_REACH):  # up to the root of a pattern that holds the change
        near |= {node for node in operations if not near.isdisjoint(node.args)}
    for _ in range(_REACH):  # and down to the rest of that pattern
        near |= {arg for node in near for arg in node.args}
    return operations - near
