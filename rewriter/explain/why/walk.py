"""Walks the stages that one function went through, and finds each match and near miss of one rule."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from rewriter.egraph.history import SAME_TEXT, BottomUpPass, Search
from rewriter.explain.derive import Move
from rewriter.explain.why.findings import Account, Cause, Finding, Site
from rewriter.explain.why.graphs import PlainGraph, SearchGraph
from rewriter.explain.why.matcher import Match, Matcher
from rewriter.explain.why.scene import Request, Scene
from rewriter.explain.why.sites import Sites, lines_of
from rewriter.explain.why.verdicts import verdict
from rewriter.explain.wording import Wording
from rewriter.ir.marks import Origin
from rewriter.ir.node import Node, postorder
from rewriter.ir.program import Block
from rewriter.ir.skeleton import roots_of
from rewriter.passes.pipeline import Stage
from rewriter.support.recursion import allow_frames

_MOST_PARTS = 30  # of an expression that is printed
_NEAR, _FAR = 2, 8  # distances: a far miss is looked for only in a small graph that has nothing nearer
_LARGEST_SMALL_GRAPH = 300


class Walk:
    """A walk over the stages of one function. `is_written` says whether their result reached the output."""

    def __init__(self, request: Request, function: str, is_written: bool) -> None:
        self._request, self._function, self._is_written = request, function, is_written
        self._instances = request.instances
        self._names = {instance.rule.name for instance in self._instances}
        self._sites, self._position = Sites(function), set[Node]()

    def findings(self, stages: Sequence[Stage]) -> Iterator[Finding]:
        """Yield every finding, in the order of the stages."""
        if any(instance.rule.bound for instance in self._instances):
            yield from self._of_an_approximation(stages)
            return
        for stage in (x for x in stages if x.name != "approximate"):
            if stage.lifted:
                yield from self._among_intrinsics(stage._replace(before=stage.lifted))
            elif stage.dag:
                yield from self._in_algebra(stage)
            elif roots_of(stage.before) != roots_of(stage.after):
                yield from self._removed_by(stage)

    def _among_intrinsics(self, stage: Stage) -> Iterator[Finding]:
        """Only this stage sees intrinsics. The algebra has its own say on any other match that it leaves."""
        if any(instance.has_intrinsics for instance in self._instances):
            yield from self._in_algebra(stage)
        elif stage.dag and stage.dag.history:
            yield from (x for x in self._in_algebra(stage) if x.cause in (Cause.USED, Cause.PREEMPTED))

    def _of_an_approximation(self, stages: Sequence[Stage]) -> Iterator[Finding]:
        """An approximation is tried only on what all the other passes leave."""
        last = next(x for x in reversed(stages) if x.ranges)
        for stage in (x for x in stages if x.name != "approximate"):
            yield from self._removed_by(stage)
            self._position.update(
                postorder(stage.dag.roots) if stage.dag and stage.name == "position" else ()
            )
        assert last.ranges and last.pricing
        block, done = (last.before, last.dag) if last.name == "approximate" else (stages[-1].after, None)
        graph, wording = PlainGraph(roots_of(block)), Wording(block, _MOST_PARTS)
        step = done.tried[0] if done else BottomUpPass({node: node for node in graph.order})
        scene = Scene(self._request, step, graph, wording, last.ranges, last.pricing, self._position)
        self._sites.enter(block)
        yield from self._uses(step, scene, is_kept=True)
        yield from self._judged(scene, self._sites.of)

    def _removed_by(self, stage: Stage) -> Iterator[Finding]:
        """A pass keeps no record of each node, so this finds the lines that it leaves without a match."""
        before = self._matches_by_line(stage.before)
        after = self._matches_by_line(stage.after) if before else {}
        reported = set(after.values())
        for origin, node in before.items():
            if origin not in after and node not in reported:
                reported.add(node)
                yield Finding(Cause.PREEMPTED, Site(self._function, origin), partial(_removal, node, stage))

    def _matches_by_line(self, block: Block) -> dict[Origin | None, Node]:
        lines = list(lines_of(block))
        graph = PlainGraph([value for _, value in lines])
        matcher, under = Matcher(self._instances, graph), dict[Node, Node | None]()
        for node in graph.order:
            under[node] = (
                node if any(matcher.at(node)) else next(filter(None, map(under.get, node.args)), None)
            )
        return {origin: match for origin, value in lines if (match := under[value])}

    def _in_algebra(self, stage: Stage) -> Iterator[Finding]:
        dag, wording = stage.dag, Wording(stage.before, _MOST_PARTS)
        assert dag and stage.ranges and stage.pricing
        self._sites.enter(stage.before)
        roots, position = dag.first_roots, frozenset(self._position)
        for at, step in enumerate(dag.tried):
            graph = SearchGraph(roots, step) if isinstance(step, Search) else PlainGraph(roots)
            allow_frames(5000 + 8 * len(graph.order))
            scene = Scene(self._request, step, graph, wording, stage.ranges, stage.pricing, position)
            yield from self._uses(step, scene, is_kept=at < len(dag.history or ()))
            if isinstance(graph, SearchGraph):
                yield from self._judged(scene, self._sites.of_classes(graph))
            elif isinstance(step, BottomUpPass) and step.otherwise is not SAME_TEXT:
                yield from self._preempted(step, scene)
            self._sites.follow(step.forms, roots)
            wording.follow(step.forms)
            roots = list(map(step.forms.__getitem__, roots))
        if not isinstance(graph, SearchGraph) and roots == dag.roots:  # no round has seen these forms
            yield from self._judged(replace(scene, graph=PlainGraph(roots)), self._sites.of)
        if stage.name == "position":
            self._position.update(postorder(dag.roots))
            if dag.forms.keys() >= set(dag.first_roots):
                self._sites.follow(dag.forms, dag.first_roots)

    def _uses(self, step: BottomUpPass | Search, scene: Scene, is_kept: bool) -> Iterator[Finding]:
        """The rule's moves in the derivation of the step's result, as `--explain` lists them."""
        if not any(x.reason.instance and x.reason.instance.rule.name in self._names for x in step.matches()):
            return
        lines = [] if is_kept and self._is_written else [_NOT_WRITTEN if is_kept else _NOT_KEPT]
        for move, site in self._sites.of_moves({root: scene.derive(root) for root in scene.graph.roots}):
            if (instance := move.rewrite.reason.instance) and instance.rule.name in self._names:
                yield Finding(Cause.DROPPED if lines else Cause.USED, site, partial(_use, move, lines, scene))

    def _preempted(self, step: BottomUpPass, scene: Scene) -> Iterator[Finding]:
        """The matches that a bottom-up pass did away with, before or after it changed their operands."""
        matcher = Matcher(self._instances, scene.graph)
        for node in scene.graph.order:
            if node in scene.survivors and any(matcher.at(step.forms[node])):
                continue
            met = node.with_args([step.forms[arg] for arg in node.args])
            for match in (*matcher.at(node), *matcher.at(met)):
                cause, account = verdict(match, scene)
                if cause is Cause.LIMIT:  # so nothing in the rule itself stood in its way
                    cause, account = Cause.PREEMPTED, partial(_preemption, match, node, scene)
                yield Finding(cause, self._sites.of[node], account)

    def _judged(self, scene: Scene, sites: dict[Node, Site]) -> Iterator[Finding]:
        graph = scene.graph
        values = [value for value in graph.values if value in sites]
        near = Matcher(self._instances, graph, _NEAR)
        matches = [match for value in values for match in near.at(value)]
        if not matches and len(values) <= _LARGEST_SMALL_GRAPH:
            far = Matcher(self._instances, graph, _FAR)
            matches = [match for value in values for match in (*far.at(value), *far.under(value))]
        in_one_mode = {
            x.value
            for x in matches
            if not x.misses and len(x.modes) < 2 and x.instance.allowed_in(scene.mode_of(x))
        }
        for match in matches:
            if len(match.modes) > 1 and not in_one_mode.isdisjoint(graph.stand_ins_of(match.value)):
                continue  # the rule matched its strict view
            is_derived = not all(map(graph.is_written, match.operations))
            # The class of `x` may hold `x * 1.0`, and a rule that leads back to `x` has nothing to offer.
            if not (is_derived and match.value in match.bindings.values()):
                cause, account = verdict(match, scene)
                yield Finding(cause, sites[match.value], account, is_derived, match.distance)


_NOT_KEPT = "but that round did not lower the cost, so its result was dropped"
_NOT_WRITTEN = "but the function is left as it was, since it is no cheaper in all or cannot be written"


def _use(move: Move, lines: Sequence[str], scene: Scene) -> Account:
    before, after, reason = move.rewrite
    opened = postorder([before, after], set(reason.bindings.values()).__contains__)
    how = ", by the rule read from right to left" if move.is_backwards else ""
    return Account(scene.text(before, opened), [f"became {scene.text(after, opened)}{how}", *lines])


def _preemption(match: Match, node: Node, scene: Scene) -> Account:
    return Account(scene.text_of(match), ["another rewrite got there first", *scene.fate_of(node)])


def _removal(node: Node, stage: Stage) -> Account:
    line = f"the pass {stage.name} got there first, and left no match"
    return Account(Wording(stage.before, _MOST_PARTS).text(node), [line])
