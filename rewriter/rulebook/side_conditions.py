"""Proves a rule's side condition at a match, from constants and ranges.

The checker assumes a condition only where it is true and defined. Range analysis proves more than that: it
gives an undefined integer any value of its type, so `(x % 2) * 0 == 0` is always true to it, and under
`specials` it assumes that no NaN arises. So a condition is proved here only if it relies on neither.
"""

from collections.abc import Callable, Mapping

from rewriter.analysis.ranges import Ranges
from rewriter.ir.fold import fold
from rewriter.ir.intervals import MAY_BE_UNDEFINED
from rewriter.ir.node import SPECIALS, Node, filled, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.arithmetic import ADD
from rewriter.ir.operators.common import ROUND
from rewriter.ir.operators.logic import AND, OR
from rewriter.ir.operators.structure import CONVERT
from rewriter.ir.shuffle import lanes_of
from rewriter.ir.types import BOOL
from rewriter.rulebook.builder import ARE_TOGETHER, IS_CONSTANT, IS_DEFINED, IS_UNIFORM, IS_USED_ONCE

UseCount = Callable[[Node], int]  # the number of users of a value. Without one, `once` is never proved.


class ConditionProver:
    """The prover of side conditions at one match. Its methods take parts of the rule, not of the shader."""

    def __init__(
        self, bindings: Mapping[Node, Node], mode: int, ranges: Ranges, users: UseCount | None = None
    ) -> None:
        self._built, self._mode, self._ranges = dict(bindings), mode, ranges
        self._users = users

    def proves(self, condition: Node) -> bool:
        """Whether the condition is defined and true, in every component, for all values of the match."""
        if condition.op is AND:
            return all(map(self.proves, condition.args))
        if condition.op is OR and any(map(self.proves, condition.args)):
            return True  # even if the other operand is undefined
        for part in postorder([condition], self._built.__contains__):
            self._built[part] = self._folded(part)
        return self._ranges.proves(self._built[condition]) and self._is_defined(condition)

    def _folded(self, part: Node) -> Node:
        """Build a part at the match, as a constant if its value is known."""
        node = part.head.in_mode(self._mode)(*[self._built[arg] for arg in part.args])
        if node.op is IS_CONSTANT:  # of a vector such as `vec2(2.0, y)`, neither answer is proved
            (value,) = node.args
            is_mixed = value.type.is_vector and len({x.is_constant for x, _ in lanes_of(value)}) > 1
            return node if is_mixed else filled(BOOL, value.is_constant)
        if node.op is IS_DEFINED:  # what is not proved to be defined is not thereby undefined
            return filled(BOOL, True) if self._is_defined(part.args[0]) else node
        if node.op is IS_UNIFORM:
            return filled(BOOL, self._ranges.uniformity.is_uniform(node.args[0]))
        if node.op is IS_USED_ONCE and self._users:
            return filled(BOOL, node.args[0].is_constant or self._users(node.args[0]) <= part.detail)
        if node.op is ARE_TOGETHER:
            sources = {None if x.is_constant else x for arg in node.args for x, _ in lanes_of(arg)}
            return filled(BOOL, len(sources) == 1 and all(x is None or x.type.is_vector for x in sources))
        return fold(node)

    def _is_defined(self, root: Node) -> bool:
        """Whether no operation of the rule under `root` can leave its domain or make an unseen NaN."""
        parts = postorder([root], lambda part: self._built[part].is_constant)
        return not any(self._may_be_undefined(part) or self._may_make_nan(part) for part in parts)

    def _may_be_undefined(self, part: Node) -> bool:
        node = self._built[part]
        if part.op is ROUND:  # its range allows for either result at a half, and has no taint
            return True
        if node.type.kind == "float":
            return any(x.taint == MAY_BE_UNDEFINED for x in self._ranges.of(node))
        return bool(part.op.domain) and not self._ranges.stays_in_domain(node)

    def _may_make_nan(self, part: Node) -> bool:
        """Whether finite variables could give a NaN here, which ranges under `specials` do not show."""
        if not self._mode & SPECIALS or part.type.kind != "float" or part.op.tracks_taint:
            return False
        # Infinities of both signs may be added, also inside `dot` and the like.
        if any(x.low == -x.high and x.is_unbounded for x in self._ranges.of(self._built[part])):
            return True
        return part.op is not ADD and any(map(self._may_be_infinite, part.args))

    def _may_be_infinite(self, part: Node) -> bool:
        """Whether a part may be infinite although the variables are finite."""
        if part.op is VARIABLE or not any(x.is_unbounded for x in self._ranges.of(self._built[part])):
            return False
        only_passes_on = part.op.tracks_taint and part.op is not CONVERT and part.args
        return not only_passes_on or any(map(self._may_be_infinite, part.args))
