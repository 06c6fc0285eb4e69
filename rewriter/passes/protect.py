"""Carries strictness back through phis, variables and calls, before anything is rewritten.

    float noise(vec2 p) { return fract(sin(dot(p, k)) * 43758.5453); }   ...   noise(uv * 2.0 + uv)

The argument feeds a hash, so it stays as written. So does all that flows into a `precise` or `invariant`
variable or operation, but for rewrites that do not change rounding.
"""

from collections.abc import Callable, Mapping

from rewriter.analysis.data_flow import DataFlow, given_to
from rewriter.analysis.leaf_facts import LeafFacts
from rewriter.analysis.ranges import Ranges
from rewriter.analysis.strictness import INSPECTED, PLAINLY, PRECISELY, protect, wanted_leaves
from rewriter.ir.node import PRECISE, Node, postorder
from rewriter.ir.places import variable_of
from rewriter.ir.program import INPUT, Block, Call, Function
from rewriter.ir.skeleton import roots_of, walk, with_roots, written_places


def protect_flows(
    bodies: Mapping[Function, Block], ranges: Ranges, all_precise: bool
) -> dict[Function, Block]:
    bodies = {function: _with_precise_operands(body, ranges) for function, body in bodies.items()}
    demanded = _demanded(bodies, ranges.leaf_facts)
    if all_precise:
        demanded[PRECISELY] = {root for body in bodies.values() for root in roots_of(body)}
    protected = dict(bodies)
    for function, body in bodies.items():
        forms = {root: root for root in roots_of(body)}
        named: list[Mapping[Node, Node]] = []
        for reason, wanted in sorted(demanded.items()):
            if roots := [root for root in forms if root in wanted]:
                named.append(protect([forms[root] for root in roots], ranges, reason))
                forms |= {root: named[-1][forms[root]] for root in roots}
        if named:
            protected[function] = with_roots(body, forms.__getitem__, _following(named))
    return protected


def _precise_operations(body: Block) -> list[Node]:
    return [node for node in postorder(roots_of(body)) if node.mode & PRECISE]


def _with_precise_operands(body: Block, ranges: Ranges) -> Block:
    if not (marked := _precise_operations(body)):
        return body
    precise, forms = protect(marked, ranges, PRECISELY), dict[Node, Node]()
    for node in postorder(roots_of(body)):
        forms[node] = precise[node] if node.mode & PRECISE else node.with_args([forms[x] for x in node.args])
    # A value that only precise operations use has no other form left to be named.
    used = set(postorder(forms[root] for root in roots_of(body)))
    return with_roots(body, forms.__getitem__, lambda x: forms[x] if forms.get(x) in used else precise.get(x))


def _following(changes: list[Mapping[Node, Node]]) -> Callable[[Node], Node]:
    def follow(node: Node) -> Node:
        for change in changes:
            node = change.get(node, node)
        return node

    return follow


def _demanded(bodies: Mapping[Function, Block], facts: LeafFacts) -> dict[int, set[Node]]:
    """For each reason, the operands of statements that are wanted for it."""
    flows = DataFlow(bodies)
    statements = [statement for body in bodies.values() for statement in walk(body)]
    written = [variable_of(place) for statement in statements for place in written_places(statement)]
    precise = [
        x.leaf for x in (*written, *(x for f in bodies for x in (f.returns, *f.parameters))) if x.is_precise
    ]
    precise += [node for body in bodies.values() for node in _precise_operations(body)]
    demanded = {PRECISELY: flows.slice_of(precise)}
    unseen = [x for x in statements if isinstance(x, Call) and x.callee.inspects_arguments]
    exposed = (function for function in bodies if function.is_inspected)
    inspected = [
        x.leaf for function in exposed for x in (function.returns, *function.parameters) if x.storage != INPUT
    ]
    pending = {
        PLAINLY: [root for body in bodies.values() for root in roots_of(body)],
        INSPECTED: [*(x for call in unseen for x in given_to(call)), *inspected],
    }
    while pending:
        reason, roots = pending.popitem()
        if reason != PLAINLY:
            demanded.setdefault(reason, set()).update(roots)
        for leaf, why in wanted_leaves(roots, reason, facts):
            # What chooses a NaN must stay too, or `if (a < b)` could become a `min`.
            choosing = flows.deciders.get(leaf, []) if why == INSPECTED and not leaf.type.is_integer else []
            if new := [x for x in flows.sources.get(leaf, []) + choosing if x not in demanded.get(why, ())]:
                pending.setdefault(why, []).extend(new)
    return demanded
