"""Replaces operations by the cheapest approximations that the tolerance allows.

    acos(dot(a, b))   ->   a square root times a polynomial

An approximation is no equality, so it stays out of the e-graph. It is applied once, after every other pass,
and so nothing is concluded from its result.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rewriter.algebra.reduce import reduced_alone
from rewriter.algebra.rounds import Algebra, Dag
from rewriter.analysis.float_safety import to_leave_as_written
from rewriter.analysis.ranges import Ranges
from rewriter.analysis.sensitivity import sensitive_values
from rewriter.analysis.strictness import twins
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import Pricing, cost_in
from rewriter.egraph.history import BottomUpPass, Reason, Rewrite
from rewriter.ir.node import LOW, PRECISION_BITS, Node, postorder, users_of, variable, working_bits
from rewriter.ir.program import Block, Function
from rewriter.ir.skeleton import roots_of, with_roots
from rewriter.rulebook.domains import holds_where_defined
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.matching import Bindings, matches, replacement


class Approximated(NamedTuple):
    """A block before and after approximation, and the step between, which has a rewrite for each use."""

    before: Block
    after: Block
    step: BottomUpPass

    @property
    def instances(self) -> list[Instance]:
        """The instance of each use."""
        return [x.reason.instance for x in self.step.matches() if x.reason.instance]

    @property
    def dag(self) -> Dag:
        """The DAG of the new block, with this step as its whole history."""
        roots = roots_of(self.before)
        return Dag(roots, {node: node for node in self.step.forms}, (), roots, (self.step,)).after(self.step)


def approximate(
    function: Function, bodies: Mapping[Function, Block], algebra: Algebra, pricing: Pricing, ranges: Ranges
) -> Approximated | None:
    """Approximate the values of one function's body, or return None if there is nothing to gain.

    The other bodies show where its results go.
    """
    block = bodies[function]
    roots = roots_of(block)
    order = postorder(roots)
    chooser = Chooser(order, roots, algebra, pricing, ranges)
    chosen = {node: rewrite for node in order if (rewrite := chooser.best_for(node))}
    if not chosen:
        return None
    elsewhere = postorder(
        root for other in bodies if other is not function for root in roots_of(bodies[other])
    )
    sensitive = sensitive_values(bodies, [*chosen, *(x for x in elsewhere if any(_matches_at(x, algebra)))])
    sensitive |= to_leave_as_written(order, ranges)
    rewrites = {node: rewrite for node, rewrite in chosen.items() if node not in sensitive}
    forms: dict[Node, Node] = {}
    for node in order:
        forms[node] = (
            rewrites[node].after if node in rewrites else node.with_args([forms[x] for x in node.args])
        )
    after = with_roots(block, forms.__getitem__, forms.get)
    return Approximated(block, after, BottomUpPass(forms, rewrites)) if rewrites else None


def covers_precision(instance: Instance, node: Node) -> bool:
    """Whether an approximation's bound is claimed for the narrowest arithmetic that the node may get."""
    return node.mode & PRECISION_BITS != LOW and instance.approximates_at(working_bits(node))


def _matches_at(node: Node, algebra: Algebra) -> Iterator[tuple[Instance, Bindings]]:
    """Yield the matches of the approximations that the tolerance and the node's mode allow."""
    for instance in algebra.rulebook.approximating(node, algebra.tolerance) if node.mode else ():
        if instance.allowed_in(node.mode) and covers_precision(instance, node):
            yield from ((instance, bindings) for bindings in matches(instance.pattern, node, node.mode, {}))


class Chooser:
    """The chooser of an approximation for each node of one DAG."""

    def __init__(
        self, order: Sequence[Node], roots: Sequence[Node], algebra: Algebra, pricing: Pricing, ranges: Ranges
    ) -> None:
        self._algebra, self._pricing, self._ranges = algebra, pricing, ranges
        self._users, self._roots = users_of(order), set(roots)
        self._computed_anyway = {loose for loose, _ in twins(order)}

    def best_for(self, node: Node) -> Rewrite | None:
        """Return the approximation that saves most, if any saves, and of equals the most accurate."""
        found = []
        for instance, bindings in () if node in self._computed_anyway else _matches_at(node, self._algebra):
            assert instance.rule.bound is not None
            is_proved = holds_where_defined(instance, bindings, node.mode, self._ranges, self._count_users)
            if is_proved and (rewrite := self.rewrite_of(node, instance, bindings)):
                found.append((self.saving_of(rewrite), -instance.rule.bound.limit, rewrite))
        saving, _, best = max(found, key=lambda each: each[:2], default=(0, 0, None))
        return best if saving > 0 else None

    def _count_users(self, node: Node) -> int:
        return len(set(self._users.get(node, ()))) + (node in self._roots)

    def rewrite_of(self, node: Node, instance: Instance, bindings: Bindings) -> Rewrite | None:
        """Build the replacement, less what ranges make needless, if the output can express it."""
        if not (whole := replacement(instance, bindings, node.mode)):
            return None
        forms = {x: x for x in bindings.values()}
        for part in postorder([whole], forms.__contains__):
            rebuilt = part.with_args([forms[arg] for arg in part.args])
            forms[part] = reduced_alone(rebuilt, self._algebra.rulebook, self._ranges)
        made = postorder([forms[whole]], self._users.__contains__)
        can_write = all(self._pricing.can_write(x) for x in made if x.args)
        return Rewrite(node, forms[whole], Reason("", instance, bindings)) if can_write else None

    def saving_of(self, rewrite: Rewrite) -> float:
        """Return the cost that a rewrite saves, where its operands and any shared part are still needed."""
        before, after, reason = rewrite
        operands = set(reason.bindings.values())
        inner = set(postorder([before], operands.__contains__))
        shared = (x for x in inner - {before} if x in self._roots or not inner.issuperset(self._users[x]))
        forms = {x: variable(x.type, x) for x in (*operands, *shared) if x.args}
        for node in postorder([before, after], forms.__contains__):
            forms[node] = node.with_args([forms[arg] for arg in node.args])
        old, new = (cost_in(price_of([forms[x]], self._pricing.target)) for x in (before, after))
        return old - new
