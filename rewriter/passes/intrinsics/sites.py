"""Finds the basic blocks in which intrinsics can be rewritten together."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rewriter.analysis.ranges import Ranges
from rewriter.analysis.speculation import may_trap
from rewriter.cost.target import Target
from rewriter.ir.intrinsics import intrinsic_of
from rewriter.ir.node import Node, apply, postorder
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.operators.structure import INDEX, UNSET
from rewriter.ir.places import variable_of
from rewriter.ir.program import BUFFER, SHARED, Block, Call, Comment, Copies, If, Load, Name, Statement, Store
from rewriter.ir.skeleton import blocks_of, operands_of, roots_of, walk, with_blocks
from rewriter.passes.load_elimination import reuse


class Site(NamedTuple):
    """A basic block, which is `statements` in the place of `owner[start:end]`."""

    owner: Block
    start: int
    end: int
    statements: Block  # the last may be one that ends a basic block, and only its operands are inside
    most_calls: Counter[str]  # of each stem, in any new form of it

    @property
    def calls(self) -> list[Call]:
        """Its calls of intrinsics."""
        return [x for x in self.statements if isinstance(x, Call) and intrinsic_of(x) and x.result]

    @property
    def values(self) -> list[Node]:
        """The roots of all that it computes."""
        named = [x.value for x in self.statements if isinstance(x, Name)]
        return [*named, *(operand for x in self.statements for operand in operands_of(x))]

    def put_in(self, body: Block, statements: Block) -> Block:
        """Return a body with other statements at this site."""
        if body is self.owner:
            return [*body[: self.start], *statements, *body[self.end :]]
        return [with_blocks(x, [self.put_in(inner, statements) for inner in blocks_of(x)]) for x in body]


def sites_in(body: Block, target: Target, ranges: Ranges) -> Iterator[Site]:
    """Yield each basic block that has intrinsics, and each that if-conversion would make of two lookups."""
    for block in (body, *(inner for statement in walk(body) for inner in blocks_of(statement))):
        start = 0
        for end, statement in enumerate(block, 1):
            if is_straight(statement) and end < len(block):
                continue
            if stems := _stems_in(block[start:end]):
                yield Site(block, start, end, block[start:end], stems)
            if isinstance(statement, If) and (
                flat := _flattened(statement, block[start : end - 1], target, ranges)
            ):
                yield Site(block, end - 1, end, flat, _stems_in(statement.then))
            start = end


def is_straight(statement: Statement) -> bool:
    """Whether an intrinsic may be moved across the statement."""
    if isinstance(statement, Call):
        return not statement.callee.effects.must_run
    if isinstance(statement, Store):
        return variable_of(statement.place).storage not in (SHARED, BUFFER)
    return isinstance(statement, Name | Comment | Load)


def _stems_in(block: Block) -> Counter[str]:
    return Counter(op.stem for op in map(intrinsic_of, block) if op)


def _flattened(branch: If, before: Block, target: Target, ranges: Ranges) -> Block | None:
    """If-convert a branch whose arms only read the same textures and choose values.

    Both arms' lookups then run, so the result is of use only if the rules merge them. A uniform branch runs
    just one arm's as it is.
    """
    arms = branch.then, branch.otherwise
    if (
        branch.attributes
        or not _stems_in(branch.then)
        or not all(_can_be_speculated(x) for x in walk([*arms[0], *arms[1]]))
    ):
        return None
    yes, no = ({phi: y for x in arm if isinstance(x, Copies) for phi, y in x.values.items()} for arm in arms)
    if yes.keys() != no.keys() or not all(
        x.type.is_numeric and x.op is not UNSET for x in (*yes.values(), *no.values())
    ):
        return None
    in_then, in_otherwise = (set(postorder(roots_of(arm))) for arm in arms)
    speculated = in_then ^ in_otherwise
    if any(map(may_trap, speculated)) or not ranges.uniformity.diverges(branch):
        return None
    computed = set(
        postorder([branch.condition, *roots_of(before), *(x.value for x in before if isinstance(x, Name))])
    )
    if any(_picks_divergent_resource(x, ranges) for x in (in_then & in_otherwise) - computed):
        return None
    if sum(map(target.cost, speculated - computed)) > target.statement_cost("texture"):
        return None
    mode = next(x.intrinsic.mode for x in branch.then if isinstance(x, Call) and x.intrinsic)
    choices = {phi: apply(SELECT, phi.type, branch.condition, yes[phi], no[phi], mode=mode) for phi in yes}
    calls, comments = ([x for arm in arms for x in arm if isinstance(x, kind)] for kind in (Call, Comment))
    flat = reuse([*comments, *calls, Copies(choices)])
    handles = {x.args[0] for x in flat if isinstance(x, Call) and x.intrinsic}
    return flat if len(handles) == 1 and _stems_in(branch.then) == _stems_in(branch.otherwise) else None


def _picks_divergent_resource(node: Node, ranges: Ranges) -> bool:
    """Whether it indexes samplers or blocks by a value that may be uniform only within each arm."""
    return node.op is INDEX and not node.type.is_numeric and not ranges.uniformity.is_uniform(node.args[1])


def _can_be_speculated(statement: Statement) -> bool:
    if not isinstance(statement, Call):
        return isinstance(statement, Name | Comment | Copies)
    if op := intrinsic_of(statement):
        return not op.is_convergent
    # As SPIR-V's OpImage, which takes the image out of a sampler.
    return statement.callee.effects.is_pure and statement.callee.returns.type.kind == "opaque"
