"""Carries the scalar factors of vectors out through the operations that are linear in them.

    dot(normalize(n), u * s)   ->   dot(n, u) * inversesqrt(dot(n, n)) * s

Each step is a rule, but no step pays until every user of the scaled vector has taken it. So this rewrites
the whole DAG to a normal form under those rules, innermost first.
"""

from collections.abc import Iterator, Sequence

from rewriter.algebra.rewrites.kinds import Context, ProposingRewrite
from rewriter.egraph.history import Proposal
from rewriter.ir.node import RELAXED, Node, postorder, working_bits
from rewriter.ir.operators.arithmetic import MUL
from rewriter.ir.operators.geometric import NORMALIZE
from rewriter.ir.operators.structure import SPLAT, SWIZZLE
from rewriter.rulebook.matching import first_match, mode_at, replacement

# The first that matches is applied. They end, since each moves a factor outward or joins two.
_RULES = (
    "gather-scalars",
    "scale-last",
    "neg-scaled",
    "swizzle-scaled",
    "dot-scaled",
    "cross-by-scaled",
    "cross-scaled",
    "matrix-of-scaled",
    "scaled-by-matrix",
    "reflect-scaled",
    "reflect-back-in-scaled",
    "reflect-in-scaled",
    "normalize-by-rsq",
)


def _propose(roots: Sequence[Node], context: Context) -> Iterator[Proposal]:
    scaled: dict[Node, Node] = {}
    for node in postorder(roots):
        has_scaled_operand = any(arg in scaled for arg in node.args)
        if node.op is NORMALIZE:  # whose operand keeps its factors, since the length needs them too
            form = _normal_form(node, context)
        elif has_scaled_operand:
            given = node.with_args([scaled.get(arg, arg) for arg in node.args])
            form = _normal_form(given, context)
            if form is not given or _is_scaled(form):
                yield SCALES.proposal(node, form)
        else:
            form = node
        if _is_scaled(form):
            scaled[node] = form


def _normal_form(node: Node, context: Context) -> Node:
    """Rewrite a node whose operands are in normal form."""
    has_factor = node.op is NORMALIZE or any(map(_is_scaled, node.args))
    if not has_factor or not _may_be_rescaled(node.args[0] if node.op is SWIZZLE else node):
        return node
    for instance in context.rulebook.named(_RULES, node):
        if instance.replacement.op is NORMALIZE:  # the other direction of its rule
            continue
        bindings = first_match(instance, node, context.ranges)
        if bindings and (made := replacement(instance, bindings, mode_at(node))):
            if made.op is not MUL or node.op is NORMALIZE:
                return made
            operands = [_normal_form(_in_written_order(x, node), context) for x in made.args]
            return _normal_form(made.with_args(operands), context)
    return node


def _in_written_order(new: Node, old: Node) -> Node:
    """Return the new node, with its operands back in the author's order if the match commuted them."""
    commutes = new.head == old.head and new.op.swapped is new.op
    return new.with_args(new.args[::-1]) if commutes and new.args[1] is old.args[0] else new


def _is_scaled(node: Node) -> bool:
    return node.op is MUL and node.type.is_vector and any(arg.op is SPLAT for arg in node.args)


def _may_be_rescaled(node: Node) -> bool:
    """Whether a factor may be moved into or out of this node.

    Half floats have too little range for that, as with the factor of a vector that is to be normalised.
    """
    return node.type.kind == "float" and node.mode & RELAXED == RELAXED and working_bits(node) >= 32


SCALES = ProposingRewrite(
    name="scales",
    identity="f(v * s) => f(v) * s  by the rules for each f, through the whole DAG at once",
    summary="Moves the scalar factors of vectors, that of normalize included, out of linear operations.",
    propose=_propose,
    needs="the rules that move a scalar factor out of an operation, such as dot-scaled",
)
