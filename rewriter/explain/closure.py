"""Congruence closure over plain nodes, which remembers when each two became equal."""

import math

from rewriter.ir.node import Node, postorder


def is_mirrored(a: Node, b: Node) -> bool:
    """Whether `b` is the operation of `a`, for operands the other way round."""
    return a.op.swapped is not None and a.head._replace(op=a.op.swapped) == b.head


class CongruenceClosure:
    """A union-find over nodes, closed under congruence and commutativity."""

    def __init__(self) -> None:
        self._parents: dict[Node, tuple[Node, int]] = {}  # never shortened, so that each link keeps its time
        self._members: dict[Node, list[Node]] = {}
        self._users: dict[Node, list[Node]] = {}
        self._by_signature: dict[object, Node] = {}
        self._known: set[Node] = set()
        self._clock = 0

    def add(self, root: Node) -> None:
        """Add a node and everything under it, each merged with any node that is congruent to it."""
        for node in postorder([root], self._known.__contains__):
            self._known.add(node)
            self._members[node], self._users[node] = [node], []
            for arg in node.args:
                self._users[self.find(arg)].append(node)
            self.unite(node, self._by_signature.setdefault(self.signature(node), node))

    def unite(self, a: Node, b: Node) -> None:
        """Merge the classes of two nodes, and then those of users that become congruent."""
        pending = [(a, b)]
        while pending:
            small, large = sorted(map(self.find, pending.pop()), key=lambda x: len(self._members[x]))
            if small is not large:
                self._clock += 1
                self._parents[small] = large, self._clock
                self._members[large] += self._members.pop(small)
                users = self._users.pop(small)
                self._users[large] += users
                pending += [(x, self._by_signature.setdefault(self.signature(x), x)) for x in users]

    def find(self, node: Node) -> Node:
        """Return the representative of a node's class."""
        while node in self._parents:
            node = self._parents[node][0]
        return node

    def members(self, node: Node) -> list[Node]:
        """Return the nodes in a node's class."""
        return self._members[self.find(node)]

    def signature(self, node: Node) -> object:
        """Return a key that is the same for nodes that differ only by equal operands, or by commuting."""
        args = tuple(map(self.find, node.args))
        if node.op.swapped is None:
            return node.head, args
        return frozenset([(node.head, args), (node.head._replace(op=node.op.swapped), args[::-1])])

    def time(self, a: Node, b: Node) -> float:
        """Return when two nodes became equal: 0 for one node, and infinity for never."""
        latest = 0
        while a is not b:
            links = [(self._parents[x][1], x) for x in (a, b) if x in self._parents]
            if not links:
                return math.inf
            latest, earlier = min(links, key=lambda link: link[0])
            a, b = (self._parents[a][0], b) if earlier is a else (a, self._parents[b][0])
        return latest
