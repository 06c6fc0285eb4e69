"""Picks the cheapest DAG that the search can find.

The best tree for each goal counts shared work once for each use. So that is only one starting point,
beside the input and the input with every offer taken, and each is improved by local search on the true
price of the DAG.
"""

from collections.abc import Callable, Mapping, Sequence
from heapq import heappop, heappush

from rewriter.egraph.history import Choice
from rewriter.egraph.options import AS_OFFERED, AS_WRITTEN, Option, Pricing, Problem
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node, postorder
from rewriter.ir.strictness import without_relaxations
from rewriter.targets.target import Target

MOST_SWEEPS = 4


def extract(
    classes: Classes, roots: Sequence[Node], offers: Sequence[tuple[Node, Node]], pricing: Pricing
) -> dict[Node, Choice]:
    """The choice for each root, and for each node under them whose value is still computed."""
    problem = Problem(classes, roots, offers, pricing)
    favourites = (AS_WRITTEN, 0, AS_OFFERED) if offers else (AS_WRITTEN, 0)
    built = min((_Search(problem, x).improved() for x in favourites), key=lambda search: search.price).dag()
    found = ((node, goal) for node in postorder(roots) for goal in reversed(problem.goals_of(node)))
    return {node: built[goal] for node, goal in found if goal in built}


def price_of(roots: Sequence[Node], target: Target, weights: Mapping[Node, int] | None = None) -> int:
    """The price of a DAG as it stands."""
    plain = without_relaxations(roots)
    order = postorder(plain)
    rank = {node: at for at, node in enumerate(order)}
    classes = Classes({node: [node] for node in order}, {}, {node: node for node in order}, rank)
    search = _Search(Problem(classes, plain, (), Pricing(target, weights or {})), 0)
    search.sweep()
    return search.price


class _Search:
    """One option for every goal, never in a cycle, with counts of the uses that reach each from the roots."""

    def __init__(self, problem: Problem, favourite: int) -> None:
        self._problem = problem
        self._chosen: dict[int, Option] = {}
        self._height: dict[int, int] = {}  # never less than that of a chosen need
        self._uses = [0] * len(problem.options)
        self._choose_trees(lambda option: option.favoured_by & favourite != 0)
        self.price = self._acquire(problem.roots)

    def improved(self) -> "_Search":
        changed = self.sweep()
        for sweep in range(MOST_SWEEPS):
            if sweep and not changed:
                break
            self._choose_trees(lambda _: False)
            changed = self.sweep()
        return self

    def sweep(self) -> bool:
        """Tries each option of each goal in use, and keeps those that lower the price."""
        before = self.price
        for goal in list(self._chosen):
            options = self._problem.options[goal]
            if self._uses[goal] and len(options) > 1:
                for option in options:
                    if option is not self._chosen[goal] and all(
                        need in self._chosen for need in option.needs
                    ):
                        self._try(goal, option)
        return self.price < before

    def _try(self, goal: int, option: Option) -> None:
        current = self._chosen[goal]
        change = option.price + self._acquire(option.needs) - current.price - self._release(current.needs)
        if change < 0 and self._fits_under(goal, option.needs):
            self._chosen[goal] = option
            self.price += change
        else:
            self._acquire(current.needs)
            self._release(option.needs)

    def _acquire(self, goals: Sequence[int]) -> int:
        """Adds a use of each goal. Returns the price of what that brings into the DAG."""
        uses, price, pending = self._uses, 0, list(goals)
        while pending:
            goal = pending.pop()
            uses[goal] += 1
            if uses[goal] == 1:
                option = self._chosen[goal]
                price += option.price
                pending += option.needs
        return price

    def _release(self, goals: Sequence[int]) -> int:
        uses, price, pending = self._uses, 0, list(goals)
        while pending:
            goal = pending.pop()
            uses[goal] -= 1
            if uses[goal] == 0:
                option = self._chosen[goal]
                price += option.price
                pending += option.needs
        return price

    def _fits_under(self, goal: int, needs: Sequence[int]) -> bool:
        """Whether the goal can need these without a cycle. If so, lowers their heights to suit."""
        ceiling, pending, above = self._height[goal], list(needs), set()
        while pending:
            need = pending.pop()
            if need == goal:
                return False
            if self._height[need] >= ceiling and need not in above:
                above.add(need)
                pending += self._chosen[need].needs
        self._height.update(dict.fromkeys(above, ceiling))
        return True

    def _choose_trees(self, is_favoured: Callable[[Option], bool]) -> None:
        """Gives each unused goal its best tree, by Knuth's algorithm. Goals in use are free, and stay."""
        options = self._problem.options
        settled = {goal: 0 for goal in self._chosen if self._uses[goal]}
        self._chosen = {goal: self._chosen[goal] for goal in settled}
        waiting: dict[int, list[tuple[int, int]]] = {}
        ready: list[tuple[bool, int, int, int]] = []

        def consider(goal: int, at: int) -> None:
            option, price = options[goal][at], 0
            for need in option.needs:
                if need not in settled:
                    waiting.setdefault(need, []).append((goal, at))
                    return
                price += settled[need]
            heappush(ready, (not is_favoured(option), option.price + price, goal, at))

        for goal, choices in enumerate(options):
            if goal not in settled:
                for at in range(len(choices)):
                    consider(goal, at)
        while ready:
            _, price, goal, at = heappop(ready)
            if goal not in settled:
                settled[goal], option = price, options[goal][at]
                self._chosen[goal] = option
                self._height[goal] = 1 + max((self._height[need] for need in option.needs), default=0)
                for user, position in waiting.pop(goal, ()):
                    if user not in settled:
                        consider(user, position)

    def dag(self) -> dict[int, Choice]:
        built: dict[int, Choice] = {}
        pending = list(self._problem.roots)
        while pending:
            option = self._chosen[pending[-1]]
            if missing := [need for need in option.needs if need not in built]:
                pending += missing
                continue
            goal, parts = pending.pop(), [built[need] for need in option.needs]
            node = option.head(*[part.node for part in parts]) if option.head else parts[0].node
            built[goal] = Choice(self._problem.class_of(goal), node, parts, stands_in=not option.head)
        return built
