"""DAG extraction: picks the cheapest DAG that a local search can find in an e-graph.

The best tree for each goal counts shared work once for each use. So that is only one starting point,
beside the input and the input with every proposal taken, and each is improved by local search on the true
price of the DAG.
"""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush

from rewriter.cost.pricing import Pricing
from rewriter.egraph.history import Choice
from rewriter.egraph.problem import AS_PROPOSED, AS_WRITTEN, Option, Problem
from rewriter.egraph.snapshot import Classes
from rewriter.ir.node import Node, postorder

MOST_SWEEPS = 4

_Dag = frozenset[tuple[int, tuple[int, ...], int]]  # each goal in use, with its option's needs and price


def extract(
    classes: Classes, roots: Sequence[Node], proposals: Sequence[tuple[Node, Node]], pricing: Pricing
) -> dict[Node, Choice]:
    """Return the chosen form of each root, and of each node under them whose value is still computed."""
    problem = Problem(classes, roots, proposals, pricing)
    trees, searches, reached = _Trees(problem), list[_Search](), set[_Dag]()
    for favourite in (AS_WRITTEN, 0, AS_PROPOSED) if proposals else (AS_WRITTEN, 0):
        searches.append(_Search(problem, trees, favourite))
        searches[-1].improve(reached)
    built = min(searches, key=lambda search: search.price).dag()
    found = ((node, goal) for node in postorder(roots) for goal in reversed(problem.goals_of(node)))
    return {node: built[goal] for node, goal in found if goal in built}


class _Trees:
    """Tree extraction: finds each goal's cheapest tree, by Knuth's generalisation of Dijkstra's algorithm."""

    def __init__(self, problem: Problem) -> None:
        self._goals = [goal for goal, options in enumerate(problem.options) for _ in options]
        self._options = [option for options in problem.options for option in options]
        self._own_prices = [option.price for option in self._options]
        self._need_counts = [len(option.needs) for option in self._options]
        self._users: list[list[int]] = [[] for _ in problem.options]
        for at, option in enumerate(self._options):
            for need in option.needs:
                self._users[need].append(at)

    def best(self, free: Iterable[int], favourite: int) -> Iterator[tuple[int, Option]]:
        """Yield an option for each goal that is not `free`, after those of its needs.

        Options of the `favourite` DAG win over any others.
        """
        goals, options, settled = self._goals, self._options, set(free)
        prices, missing = self._own_prices.copy(), self._need_counts.copy()
        for goal in settled:
            for user in self._users[goal]:
                missing[user] -= 1
        ready = [
            (not options[at].favoured_by & favourite, prices[at], at)
            for at, count in enumerate(missing)
            if not count and goals[at] not in settled
        ]
        heapify(ready)
        while ready:
            _, price, at = heappop(ready)
            if (goal := goals[at]) in settled:
                continue
            settled.add(goal)
            yield goal, options[at]
            for user in self._users[goal]:
                prices[user] += price
                missing[user] -= 1
                if not missing[user] and goals[user] not in settled:
                    heappush(ready, (not options[user].favoured_by & favourite, prices[user], user))


class _Search:
    """A local search over choices of one option a goal, never in a cycle, with a use count for each goal."""

    def __init__(self, problem: Problem, trees: _Trees, favourite: int) -> None:
        self._problem, self._trees = problem, trees
        self._chosen: dict[int, Option] = {}
        self._height = [0] * len(problem.options)  # never less than that of a chosen need
        self._uses = [0] * len(problem.options)
        self._choose_trees(favourite)
        self.price = self._acquire(problem.roots)

    def improve(self, reached: set[_Dag]) -> None:
        """Sweep until a DAG comes up that any search has `reached`, and add each new one to those."""
        self.sweep()
        for _ in range(MOST_SWEEPS):
            dag = frozenset((goal, x.needs, x.price) for goal, x in self._chosen.items() if self._uses[goal])
            if dag in reached:
                break
            reached.add(dag)
            self._choose_trees()
            self.sweep()

    def sweep(self) -> None:
        """Try each option of each goal in use, and keep those that lower the price."""
        chosen = self._chosen
        for goal in chosen:
            if self._uses[goal]:
                for option in self._problem.options[goal]:
                    if option is not chosen[goal] and all(map(chosen.__contains__, option.needs)):
                        self._try(goal, option)

    def _try(self, goal: int, option: Option) -> None:
        current, uses = self._chosen[goal], self._uses[goal]
        change = option.price + self._acquire(option.needs) - current.price
        if self._uses[goal] == uses:  # or else the option needs its own goal, and would release all under it
            change -= self._release(current.needs)
            if change < 0 and self._fits_under(goal, option.needs):
                self._chosen[goal] = option
                self.price += change
                return
            self._acquire(current.needs)
        self._release(option.needs)

    def _acquire(self, goals: Sequence[int]) -> int:
        """Add a use of each goal. Return the price of what that brings into the DAG."""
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
        """Remove a use of each goal. Return the price of what that takes out of the DAG."""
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
        """Whether the goal can need these without a cycle. If so, their heights are lowered to suit."""
        ceiling, pending, above = self._height[goal], list(needs), set()
        while pending:
            need = pending.pop()
            if need == goal:
                return False
            if self._height[need] >= ceiling and need not in above:
                above.add(need)
                pending += self._chosen[need].needs
        for need in above:
            self._height[need] = ceiling
        return True

    def _choose_trees(self, favourite: int = 0) -> None:
        """Give each unused goal its best tree. Goals in use are free, and stay."""
        height = self._height
        self._chosen = {goal: option for goal, option in self._chosen.items() if self._uses[goal]}
        for goal, option in self._trees.best(self._chosen, favourite):
            self._chosen[goal] = option
            height[goal] = 1 + max(map(height.__getitem__, option.needs), default=0)

    def dag(self) -> dict[int, Choice]:
        """Build the node of each goal in use."""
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
