"""Finds the operands that several chains have in common, so that they are combined once."""

from collections.abc import Sequence

from rewriter.ir.fold import fold
from rewriter.ir.node import SPECIALS, Head, Node, apply
from rewriter.ir.operators.arithmetic import ADD, NEG

_PAIRING_WINDOW = 64  # an operand is paired only with this many neighbours, which keeps the search linear

# The chains that hold an operand, each with whether it holds it negated.
_Places = dict[int, bool]


def share_operands(head: Head, chains: Sequence[Sequence[Node]]) -> list[list[Node]]:
    """Return the same chains, with each common group of operands made into one operand."""
    if len(chains) < 2:
        return [list(chain) for chain in chains]
    return _Sharing(head, chains).run()


def negates_termwise(head: Head) -> bool:
    """Whether `-(a + b)` may be taken as `-a - b`, which can change the sign of a zero."""
    return head.op is ADD and (head.type.is_integer or bool(head.mode & SPECIALS))


class _Sharing:
    def __init__(self, head: Head, chains: Sequence[Sequence[Node]]) -> None:
        self._head = head
        self._places: dict[Node, _Places] = {}
        self._position: list[dict[Node, int]] = [{} for _ in chains]  # of each shareable operand
        self._left_out: list[list[tuple[int, Node]]] = [[] for _ in chains]
        has_signs = negates_termwise(head)
        for number, chain in enumerate(chains):
            sole_constant = sum(operand.is_constant for operand in chain) == 1
            for position, operand in enumerate(chain):
                negated = has_signs and operand.op is NEG
                core = operand.args[0] if negated else operand
                if core in self._position[number] or (core.is_constant and not sole_constant):
                    self._left_out[number].append((position, operand))
                else:
                    self._position[number][core] = position
                    self._places.setdefault(core, {})[number] = negated

    def run(self) -> list[list[Node]]:
        """Merge common operands until none are left, and return each chain's operands."""
        self._merge_inseparable()
        while self._merge_commonest_pairs():
            pass
        return [self._operands(number) for number in range(len(self._position))]

    def _merge_inseparable(self) -> None:
        """Operands that are in just the same chains go together, however many they are."""
        groups: dict[tuple[tuple[int, bool], ...], list[Node]] = {}
        for operand, places in self._places.items():
            if len(places) > 1:
                first = next(iter(places.values()))
                groups.setdefault(tuple((n, sign != first) for n, sign in places.items()), []).append(operand)
        for signature, group in groups.items():
            if len(group) > 1:
                self._merge(group, [number for number, _ in signature])

    def _merge_commonest_pairs(self) -> bool:
        order = {operand: at for at, operand in enumerate(self._places)}
        pairs: dict[tuple[Node, Node, bool], list[int]] = {}
        for number, operands in enumerate(self._position):
            shared = sorted((x for x in operands if len(self._places[x]) > 1), key=order.__getitem__)
            for at, a in enumerate(shared):
                for b in shared[at + 1 : at + _PAIRING_WINDOW]:
                    signs_differ = self._places[a][number] != self._places[b][number]
                    pairs.setdefault((a, b, signs_differ), []).append(number)
        merged = False
        for (a, b, _), numbers in sorted(pairs.items(), key=lambda pair: -len(pair[1])):
            if len(numbers) > 1 and all(n in self._places[a] and n in self._places[b] for n in numbers):
                self._merge([a, b], numbers)
                merged = True
        return merged

    def _merge(self, group: list[Node], numbers: Sequence[int]) -> None:
        """In each of these chains the group has the same signs, or all the opposite ones."""
        group = sorted(group, key=lambda operand: operand.is_constant)
        model = {operand: self._places[operand][numbers[0]] for operand in group}
        merged = self._head.joining([self._signed(operand, negated) for operand, negated in model.items()])
        for number in numbers:
            negated = self._places[group[0]][number] != model[group[0]]
            position = min(self._position[number].pop(operand) for operand in group)
            for operand in group:
                del self._places[operand][number]
            if merged in self._position[number]:
                self._left_out[number].append((position, self._signed(merged, negated)))
            else:
                self._position[number][merged] = position
                self._places.setdefault(merged, {})[number] = negated

    def _signed(self, operand: Node, negated: bool) -> Node:
        return fold(apply(NEG, operand.type, operand, mode=self._head.mode)) if negated else operand

    def _operands(self, number: int) -> list[Node]:
        placed = [(at, self._signed(x, self._places[x][number])) for x, at in self._position[number].items()]
        return [operand for _, operand in sorted(placed + self._left_out[number], key=lambda item: item[0])]
