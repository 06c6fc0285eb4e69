"""Checks that convergent operations stay where they are in the control flow.

What a barrier, a derivative, an implicit-LOD sample or a subgroup operation does depends on which invocations
reach it together. So none may move into or out of control flow, or be duplicated into it.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_
from typing import NamedTuple

from rewriter.ir.intrinsics import intrinsic_of
from rewriter.ir.program import BREAK, Block, Call, Function, If, Jump, Loop, Return, Statement, Switch


def is_convergent(callee: Function) -> bool:
    """Whether a call may run a convergent operation.

    Every image operation counts, as does any call with side effects that its kind does not explain. A call
    that is an intrinsic says so for itself.
    """
    if callee.body is not None:
        return bool(_Census(repr).of_function(callee))
    if callee.kind == "call":
        return callee.effects.acts and not callee.never_returns
    return callee.kind in ("texture", "derivative")


def misplaced_operation(
    before: Block,
    after: Block,
    *,
    may_fold: bool = True,
    name_of: Callable[[Function], str] = repr,
) -> str | None:
    """Describe a convergent operation that `after` has moved or duplicated, or return None if there is none.

    Calls are followed, so inlining changes nothing. An operation may be removed. With `may_fold`, a branch
    may have been decided or a loop unrolled, so an operation may give way to any number that are less deep.
    """
    census = _Census(name_of)
    old, new = census.of_block(before), census.of_block(after)
    for site in sorted(new - old, reverse=True):
        removed = [x for x in old - new if x.name == site.name]
        name = census.variants.get(site.name, site.name)
        if not removed:
            return f"the convergent operation '{name}' is duplicated"
        if max(removed) < site:
            return f"the convergent operation '{name}' moves into control flow"
        if not may_fold:
            return f"the convergent operation '{name}' moves out of control flow"
    return None


class _Site(NamedTuple):
    """An operation, and how deep it is in control flow."""

    name: str
    loops: int = 0
    # For the function, and then for a trip of each loop around it: whether that can end without reaching it.
    is_conditional: tuple[bool, ...] = (False,)


class _Census:
    """The sites of the convergent operations in each function, with those in its callees."""

    def __init__(self, name_of: Callable[[Function], str]) -> None:
        self.variants: dict[str, str] = {}  # the name of the last intrinsic that was seen with each stem
        self._name_of = name_of
        self._known: dict[Function, Counter[_Site]] = {}

    def of_call(self, call: Call) -> Counter[_Site]:
        if op := intrinsic_of(call):  # which a rule may have replaced with a variant
            self.variants[op.stem] = self._name_of(call.callee)
            return Counter([_Site(op.stem)] if op.is_convergent else [])
        return self.of_function(call.callee)

    def of_function(self, function: Function) -> Counter[_Site]:
        if function.body is None:
            return Counter([_Site(self._name_of(function))] if is_convergent(function) else [])
        if function not in self._known:
            self._known[function] = self.of_block(function.body)
        return self._known[function]

    def of_block(self, block: Block) -> Counter[_Site]:
        return _Region(self).sites(block)


_Passed = int | None  # a bit for each call or loop that is on every path to here, or None if unreachable


def _joined(paths: Iterable[_Passed]) -> _Passed:
    reaching = [path for path in paths if path is not None]
    return reduce(and_, reaching) if reaching else None


class _Region:
    """A function's body or one trip of a loop. What dominates its end is unconditional in it.

    This goes by paths and not by nesting, since an early exit and an `else` are two spellings of one thing.
    """

    def __init__(self, census: _Census) -> None:
        self._census = census
        self._found: list[Counter[_Site]] = []  # by the position of the bit
        self.returns: list[_Passed] = []
        self.breaks: list[_Passed] = []
        self._continues: list[_Passed] = []

    def sites(self, body: Block, step: Block = ()) -> Counter[_Site]:
        end_of_body = self._block(body, 0)
        end = self._block(step, _joined([end_of_body, *self._continues]))
        always, sites = _joined([end, *self.returns]), Counter[_Site]()
        for at, found in enumerate(self._found):
            is_skipped = always is not None and not always >> at & 1
            for site, count in found.items():
                outermost, *inner = site.is_conditional
                sites[site._replace(is_conditional=(outermost or is_skipped, *inner))] += count
        return sites

    def _block(self, block: Block, passed: _Passed) -> _Passed:
        for statement in block:
            if passed is not None:
                passed = self._statement(statement, passed)
        return passed

    def _statement(self, statement: Statement, passed: int) -> _Passed:
        match statement:
            case Call():
                passed = self._passing(self._census.of_call(statement), passed)
                return None if statement.callee.never_returns else passed
            case If():
                return _joined(self._block(arm, passed) for arm in (statement.then, statement.otherwise))
            case Loop():
                return self._loop(statement, passed)
            case Switch():
                return self._switch(statement, passed)
            case Jump():
                (self.breaks if statement == BREAK else self._continues).append(passed)
                return None
            case Return():
                self.returns.append(passed)
                return None
        return passed

    def _passing(self, sites: Counter[_Site], passed: int) -> int:
        if not sites:
            return passed
        self._found.append(sites)
        return passed | 1 << (len(self._found) - 1)

    def _loop(self, loop: Loop, passed: int) -> _Passed:
        trip = _Region(self._census)
        sites = trip.sites(loop.body, loop.step).items()
        inside = {_Site(x.name, x.loops + 1, (False, *x.is_conditional)): count for x, count in sites}
        passed = self._passing(Counter(inside), passed)
        if trip.returns:
            self.returns.append(passed)
        return passed if trip.breaks else None

    def _switch(self, switch: Switch, passed: int) -> _Passed:
        outer, self.breaks, falling = self.breaks, [], None
        for case in switch.cases:
            falling = self._block(case.body, _joined([passed, falling]))
        end, self.breaks = _joined([falling, *self.breaks]), outer
        return end
