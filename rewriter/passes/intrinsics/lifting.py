"""Lifts the intrinsic calls of a basic block into the DAG, and lowers the nodes that are left to calls."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from rewriter.analysis.precision import Precisions
from rewriter.ir.fold import fold
from rewriter.ir.intrinsics import Derivative, Intrinsic, Lookup
from rewriter.ir.node import PRECISION_BITS, Node, apply, postorder
from rewriter.ir.operators.structure import CONVERT, VERBATIM
from rewriter.ir.program import IN, RESULT, Block, Call, Comment, Name, Statement, Variable, result
from rewriter.ir.skeleton import Rebuilder, blocks_of, operands_of, results_of, walk, with_blocks, with_roots
from rewriter.ir.types import VOID
from rewriter.passes.intrinsics.sites import Site, is_straight

_START = Comment("the basic block starts here")
_CALLED_HERE = Variable("", VOID, RESULT)  # names a lifted call, so that it goes back to where it was
_AS_SAMPLER = "as_sampler"  # gives a module's handle the type that rules know it by


class LiftedCalls(Rebuilder):
    """The nodes that a site's calls become. `value` puts them in the place of the calls' results."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.models: dict[Node, Call] = {}
        self._site = site
        for call in site.calls:
            assert call.result is not None
            node = self.values[call.result] = _lifted(call, [self.value(arg) for arg in call.args])
            self.models[node] = call

    def changed(self, node: Node) -> Node:
        return node

    def lifted(self, body: Block) -> Block:
        """Return the body, with nodes for the site's calls."""
        anchors = {id(x): Name(_CALLED_HERE, x.result) for x in self.models.values() if x.result}
        statements = [anchors.get(id(x), x) for x in self._site.statements]
        return with_roots(self._site.put_in(body, [_START, *statements]), self.value, self.value)

    def model_for(self, node: Node, can_write: Callable[[Node], bool]) -> Call | None:
        """Return a call that shows the node can be written, since it is no more than a variant of that."""
        # The new call takes the model's precision, so the widest comes first.
        precisions = {x: call.result.detail.precision for x, call in self.models.items() if call.result}
        ordered = sorted(self.models, key=lambda x: (x is not node, precisions[x], x.op is not node.op))
        found = next((x for x in ordered if _is_variant(node, x)), None)
        return self.models[found] if found and (found.op is node.op or can_write(node)) else None

    def lowered(self, lifted: Block, can_write: Callable[[Node], bool]) -> Block | None:
        """Return a lifted body with calls again, or None if they do not all fit in the site."""
        operands = [operand for statement in walk(lifted) for operand in operands_of(statement)]
        nodes = [node for node in postorder(operands) if isinstance(node.op, Intrinsic)]
        models = {node: model for node in nodes if (model := self.model_for(node, can_write))}
        stems = Counter(node.op.stem for node in nodes if isinstance(node.op, Intrinsic))
        if len(models) < len(nodes) or not stems <= self._site.most_calls:
            return None
        lowering = _Lowering(models, lifted)
        placed = lowering.with_calls(lifted)
        return None if lowering.waiting else with_roots(placed, lowering.value, lowering.value)


def _lifted(call: Call, args: Sequence[Node]) -> Node:
    assert call.intrinsic is not None
    head, sampler = call.intrinsic._replace(detail=None), call.intrinsic.detail
    if not isinstance(head.op, Lookup):
        return head(*args)
    handle = args[0] if args[0].type == sampler else apply(VERBATIM, sampler, args[0], detail=_AS_SAMPLER)
    args = head.op.completed([handle, *args[1:]])
    typing = head.op.typing([arg.type for arg in args])
    assert typing is not None
    pairs = zip(args, typing[0])
    return head(*(x if x.type == to else fold(apply(CONVERT, to, x, mode=head.mode)) for x, to in pairs))


def _is_variant(node: Node, model: Node) -> bool:
    """Whether the node needs no extension, capability or limit that the model does not."""
    op, known = node.op, model.op
    if isinstance(op, Derivative) and isinstance(known, Derivative):
        # GLSL takes a derivative at the precision of its operand.
        is_wide_enough = (Precisions().of(node.args[0]) or 0) <= node.mode & PRECISION_BITS
        is_alike = node.type.bits == model.type.bits and not (node.mode ^ model.mode) & PRECISION_BITS
        return op.grain in ("", known.grain) and is_alike and is_wide_enough
    if not (isinstance(op, Lookup) and isinstance(known, Lookup) and op.stem == known.stem):
        return False
    given = dict(zip(known.roles, model.args[1:]))
    return (
        node.args[0] is model.args[0]
        and all(
            role in given
            and (arg is given[role] or role not in ("offset", "component"))  # which are constants
            for role, arg in zip(op.roles, node.args[1:])
        )
    )


class _Lowering(Rebuilder):
    """The placement of each call in the site, just before the first statement that needs or names it."""

    def __init__(self, models: dict[Node, Call], lifted: Block) -> None:
        super().__init__()
        self.waiting = models
        self._undefined = {leaf for statement in walk(lifted) for leaf in results_of(statement)}

    def changed(self, node: Node) -> Node:
        return node.args[0] if node.op is VERBATIM and node.detail == _AS_SAMPLER else node

    def with_calls(self, block: Block) -> Block:
        placed, is_in_site = list[Statement](), False
        for statement in block:
            if is_in_site:
                placed += self._calls_for(statement)
            is_in_site = statement is _START or (is_in_site and is_straight(statement))
            self._undefined.difference_update(results_of(statement))
            if statement is not _START and not (
                isinstance(statement, Name) and statement.variable is _CALLED_HERE
            ):
                placed.append(with_blocks(statement, [self.with_calls(x) for x in blocks_of(statement)]))
        return placed

    def _calls_for(self, statement: Statement) -> Iterator[Call]:
        order = postorder([statement.value] if isinstance(statement, Name) else operands_of(statement))
        for node in order if self._undefined.isdisjoint(order) else ():
            if model := self.waiting.pop(node, None):
                assert model.result and model.intrinsic and isinstance(node.op, Intrinsic)
                leaf = self.values[node] = result(node.type, model.result.detail.precision)
                callee = model.callee.variant(node.op, len(node.args), node.type)
                head = node.head._replace(detail=model.intrinsic.detail)
                yield Call(leaf, callee, node.args, (IN,) * len(node.args), head)
