"""Says why the extractor passed over a form that a rule gave it."""

from collections.abc import Iterator, Sequence

from rewriter.analysis.precision import holds_its_constants
from rewriter.cost.dag import price_of
from rewriter.cost.pricing import cost_in
from rewriter.explain.why.findings import Account
from rewriter.explain.why.graphs import SearchGraph
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.scene import Scene
from rewriter.ir.node import Node, postorder


def passed_over(match: Match, made: Node, graph: SearchGraph, scene: Scene) -> Account:
    """Account for a match whose replacement, `made`, entered the e-graph and not the result."""
    new = postorder([made], set(match.bindings.values()).__contains__)
    gives = f"the rule gives {scene.text(made, new)}"
    if not all(scene.pricing.can_write(x) and holds_its_constants(x) for x in new if x.args):
        lines = [f"{gives}, which this shader's version or precision cannot express"]
    elif match.value in graph.chosen:
        lines = list(_compared(gives, match, made, graph, scene))
    else:
        lines = [f"{gives}, but the result does not need this value", *_what_won(match.value, graph, scene)]
    return Account(scene.text_of(match), lines)


def _compared(gives: str, match: Match, made: Node, graph: SearchGraph, scene: Scene) -> Iterator[str]:
    """Price the DAG that was extracted, as it is and with the replacement put into it."""
    chosen, kept = graph.chosen[match.value], [graph.search.choices[root].node for root in graph.roots]
    offered = _on_chosen_operands(made, match, graph)
    changed = _with_replaced(kept, chosen, offered)
    old, new = (cost_in(price_of(x, scene.pricing.target, scene.pricing.weights)) for x in (kept, changed))
    is_as_matched = chosen is _on_chosen_operands(match.node, match, graph)
    if offered is chosen:
        yield f"{gives}, which the result has without it"
    elif old == new:
        yield f"{gives}, but the cost is {old:g} either way, and a tie keeps the shorter or the given form"
    else:
        missed = "" if new > old else ", which the extractor's local search missed"
        yield f"{gives}, but the cost is {new:g} with that and {old:g} without{missed}"
    if not is_as_matched:
        yield from _what_won(match.value, graph, scene)
    elif offered is not chosen:
        operands = {graph.chosen.get(x, x) for x in match.bindings.values()}
        own, needed = postorder([offered], operands.__contains__), set(postorder(changed))
        for shared in postorder(chosen.args, operands.__contains__):
            if not shared.op.moves and shared in needed and shared not in own:
                yield f"{scene.text(shared, [shared])} is still needed elsewhere"


def _on_chosen_operands(root: Node, match: Match, graph: SearchGraph) -> Node:
    built = {value: graph.chosen.get(value, value) for value in match.bindings.values()}
    for node in postorder([root], built.__contains__):
        built[node] = node.with_args([built[arg] for arg in node.args])
    return built[root]


def _with_replaced(roots: Sequence[Node], old: Node, new: Node) -> list[Node]:
    built = {old: new}
    for node in postorder(roots, built.__contains__):
        built[node] = node.with_args([built[arg] for arg in node.args])
    return [built[root] for root in roots]


def _what_won(value: Node, graph: SearchGraph, scene: Scene) -> list[str]:
    members = [node for node in graph.order if graph.classes.class_of[node] is value]
    return scene.fate_of(members[0]) if members else []
