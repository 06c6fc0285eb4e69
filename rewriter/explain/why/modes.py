"""Says why an operation lacks a relaxation, or differs in mode from its neighbour."""

from rewriter.analysis.discontinuities import feeding_discontinuities
from rewriter.analysis.float_safety import AS_WRITTEN, protected_by_reason
from rewriter.analysis.strictness import inspects
from rewriter.explain.why.findings import Account, Remedy
from rewriter.explain.why.matcher import Match
from rewriter.explain.why.scene import Scene, listed
from rewriter.ir.node import (
    HIGH,
    LOW,
    MEDIUM,
    OPEN,
    PRECISE,
    PRECISION_BITS,
    RELAXATIONS,
    RELAXED,
    ROUNDING,
    Node,
    postorder,
)

_PRECISIONS = {HIGH: "highp", OPEN: "of the default precision", MEDIUM: "mediump", LOW: "lowp"}
_MOST_USERS = 200  # that are tried as the discontinuity that a value feeds


def forbidden(match: Match, scene: Scene) -> Account:
    """Account for a match at which the rule needs a relaxation that is not allowed."""
    needed = match.instance.relaxations
    if kept := _names(needed & ~scene.request.mode):
        line = f"the rule ignores {listed(kept)}, which --exact or --keep forbids"
        return Account(scene.text_of(match), [line], [Remedy("allow", name) for name in kept])
    strict = [x for x in match.operations if not x.op.moves and needed & ~x.mode] or [match.node]
    line = f"the rule ignores {listed(_names(needed & ~strict[0].mode))}, which is not allowed here"
    return _with_reason(line, strict[0], match, scene)


def mixed_modes(match: Match, scene: Scene) -> Account:
    """Account for a match that spans two modes, which no pattern does."""
    first, *rest = (x for x in match.operations if not x.op.moves)
    other = next(x for x in rest if x.mode != first.mode)
    if (first.mode ^ other.mode) & PRECISION_BITS:
        sides = (f"{scene.text(x, [x])} is {_PRECISIONS[x.mode & PRECISION_BITS]}" for x in (first, other))
        return Account(scene.text_of(match), [f"a pattern has one precision, but {' and '.join(sides)}"])
    strict = min(first, other, key=lambda x: (x.mode & RELAXED).bit_count())
    return _with_reason(
        "a pattern has one set of relaxations, and these operations differ", strict, match, scene
    )


def _names(relaxations: int) -> list[str]:
    return [name for name, bit in RELAXATIONS.items() if relaxations & bit]


def _with_reason(line: str, form: Node, match: Match, scene: Scene) -> Account:
    node = scene.graph.source_of(form)
    is_as_written = not node.mode & PRECISE and scene.request.mode & AS_WRITTEN & ~node.mode
    reason = f"{scene.text(node, [node])} {_reason(node, scene)}"
    return Account(
        scene.text_of(match), [line, reason], [Remedy("allow", "accuracy")] if is_as_written else []
    )


def _reason(node: Node, scene: Scene) -> str:
    """Each protection withdraws its own set of relaxations, and the analyses then say which one applies."""
    withdrawn, users = scene.request.mode & RELAXED & ~node.mode, scene.users(node)
    if node in scene.position:
        return "feeds the position, whose form is settled first and alone"
    if test := next(filter(inspects, users), None):
        return f"stays as written, since it feeds {scene.text(test, [test])}, which can see a NaN"
    if any(x.mode & PRECISE for x in users) or (
        withdrawn == ROUNDING and scene.request.mode & RELAXED == RELAXED
    ):
        return "is precise or invariant, or feeds a value that is"
    if withdrawn & ~AS_WRITTEN or not withdrawn:
        feeds = "may feed a NaN test through a variable, a call or a function that is left as written"
        return f"{feeds}, or the module's float controls restrict it"
    for user in users[1:_MOST_USERS]:
        if node in feeding_discontinuities(postorder([user]), {}):
            return f"stays as written, since its last bit can change {scene.text(user, [user])}"
    for reason, nodes in protected_by_reason(scene.graph.order, scene.ranges).items():
        if node in nodes:
            return f"stays as written, since it {reason}"
    return "stays as written for the sake of a use elsewhere, such as a floor or a comparison"
