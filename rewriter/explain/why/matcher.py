"""Approximate matching: finds a rule's pattern in a graph, and says where a near miss fails."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from rewriter.explain.why.graphs import PlainGraph, mirrored
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import spellings

_MOST_MATCHES = 64  # of one instance at one form: e-classes that refer to each other can hold thousands


class Difference(Enum):
    """The way in which a value fails to match a part of a pattern."""

    TYPE = auto()
    CONSTANT = auto()  # it is another constant
    VARIES = auto()  # the variable is `const`, and the value is not
    REPEAT = auto()  # the variable is bound to something else already
    OPERATOR = auto()


class Miss(NamedTuple):
    """A part of a pattern, and the value that did not match it."""

    difference: Difference
    part: Node
    value: Node
    distance: float


class Match(NamedTuple):
    """A pattern laid over a value. With `misses`, it is only a near miss."""

    instance: Instance
    value: Node
    node: Node  # the value, in the form that was matched
    bindings: Mapping[Node, Node] = {}
    operations: tuple[Node, ...] = ()  # the forms that the pattern's operations matched, outermost first
    misses: tuple[Miss, ...] = ()

    @property
    def distance(self) -> float:
        """How much of the pattern failed to match, in operations."""
        return sum(miss.distance for miss in self.misses)

    @property
    def modes(self) -> list[int]:
        """The modes of the operations. The search itself matches only where there is no more than one."""
        return list(dict.fromkeys(x.mode for x in self.operations if not x.op.moves))


class Matcher:
    """A matcher of some instances in one graph, which gives up on a match beyond a distance."""

    def __init__(self, instances: Sequence[Instance], graph: PlainGraph, farthest: float = 0) -> None:
        self._graph, self._farthest = graph, farthest
        self._rooted_at: dict[object, list[Instance]] = {}
        for instance in instances:
            self._rooted_at.setdefault(instance.pattern.op, []).append(instance)

    def at(self, value: Node) -> Iterator[Match]:
        """Yield the matches at a value that has the outermost operator of a pattern."""
        for form in () if value.is_constant else self._graph.forms(value):
            rooted = [x for op in {form.op: 0, form.op.swapped: 0} for x in self._rooted_at.get(op, ())]
            for instance in self._suited(rooted, form):
                found = self._operation(instance.pattern, form, Match(instance, value, value))
                yield from islice(found, _MOST_MATCHES)

    def under(self, value: Node) -> Iterator[Match]:
        """Yield the near misses at a value that has another operator, over operands like the pattern's."""
        instances = [x for rooted in self._rooted_at.values() for x in rooted]
        for form in self._graph.forms(value):
            alike = [x for x in instances if len(x.pattern.args) == len(form.args)]
            for instance in self._suited([x for x in alike if x.pattern.op is not form.op], form):
                miss = Miss(Difference.OPERATOR, instance.pattern, value, 1)
                start = Match(instance, value, value, misses=(miss,))
                for match, args in islice(self._operands(instance.pattern.args, form.args, start), 8):
                    if match.operations:
                        yield match._replace(node=form.with_args(args))

    def _suited(self, instances: Sequence[Instance], form: Node) -> list[Instance]:
        """The instances with the form's types, or else the nearest one of each rule."""
        types = {form.type, *(arg.type for arg in form.args)}
        exact = [x for x in instances if types == {part.type for part in (x.pattern, *x.pattern.args)}]
        if exact or not self._farthest:
            return exact
        nearest: dict[object, Instance] = {}
        for instance in sorted(instances, key=lambda x: x.pattern.type.rows != form.type.rows):
            nearest.setdefault(instance.rule, instance)
        return list(nearest.values())

    def _part(self, part: Node, value: Node, match: Match) -> Iterator[Match]:
        """Extend a match over one part of its pattern. Each result's `node` is that part's."""
        match = match._replace(node=value)
        if part.op is VARIABLE:
            if match.bindings.get(part, value) is not value:
                yield from self._missed(match, Miss(Difference.REPEAT, part, value, 1))
            elif part in match.instance.constants and not value.is_constant:
                yield from self._missed(match, Miss(Difference.VARIES, part, value, 1))
            else:
                yield from self._typed(match._replace(bindings={**match.bindings, part: value}), part, value)
        elif not value.is_constant:
            yield from self._among(self._graph.forms(value), part, value, match)
        elif not part.is_constant:
            spelt = list(spellings(value, next(iter(match.modes), 0)))
            for found in self._among(spelt, part, value, match):
                yield found._replace(node=value, operations=match.operations)
        elif part is value or (part.type != value.type and set(part.value) == set(value.value)):
            yield from self._typed(match, part, value)
        else:
            yield from self._missed(match, Miss(Difference.CONSTANT, part, value, 0.75))

    def _among(self, forms: Sequence[Node], part: Node, value: Node, match: Match) -> Iterator[Match]:
        alike = [form for form in forms if any(_has_operator(x, part) for x in (form, mirrored(form)))]
        for form in alike:
            yield from self._operation(part, form, match)
        if not alike and self._farthest:
            unmatched = 1 + sum(bool(x.args) for x in postorder([part])) / 2
            yield from self._missed(match, Miss(Difference.OPERATOR, part, value, unmatched))

    def _operation(self, part: Node, form: Node, match: Match) -> Iterator[Match]:
        for start in self._typed(match._replace(operations=(*match.operations, form)), part, form):
            for oriented in dict.fromkeys([form, mirrored(form)]):
                if _has_operator(oriented, part):
                    for found, args in self._operands(part.args, oriented.args, start):
                        yield found._replace(node=form.with_args(args if oriented is form else args[::-1]))

    def _operands(
        self, parts: Sequence[Node], values: Sequence[Node], match: Match
    ) -> Iterator[tuple[Match, list[Node]]]:
        if not parts:
            yield match, []
            return
        for first in self._part(parts[0], values[0], match):
            for found, rest in self._operands(parts[1:], values[1:], first):
                yield found, [first.node, *rest]

    def _typed(self, match: Match, part: Node, value: Node) -> Iterator[Match]:
        """One wrong type brings others with it, so only the first counts."""
        if part.type == value.type or any(x.difference is Difference.TYPE for x in match.misses):
            yield match
        else:
            yield from self._missed(match, Miss(Difference.TYPE, part, value, 0.5))

    def _missed(self, match: Match, miss: Miss) -> Iterator[Match]:
        if match.distance + miss.distance <= self._farthest:
            yield match._replace(misses=(*match.misses, miss))


def _has_operator(form: Node, part: Node) -> bool:
    return form.op is part.op and len(form.args) == len(part.args) and form.detail == part.detail
