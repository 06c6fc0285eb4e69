"""Translates execution modes and decorations into the relaxations that a node's mode allows."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_

from rewriter.ir.node import DOMAIN, FORMAT_BITS_FROM, PRECISE, RELAXED, ROUNDING, SPECIALS, STRICT
from rewriter.spirv.grammar import TABLES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import DECLARATIONS, Decorations, Module
from rewriter.spirv.operations import MOVES
from rewriter.spirv.types import precision_of

_MODES = TABLES["ExecutionMode"]
_WIDTHS = (16, 32, 64)
_FORBIDDING = ("DenormPreserve", "RoundingModeRTE")
# The operator table rounds to nearest and keeps denormals, so under these it cannot even fold.
_UNMODELLED = ("DenormFlushToZero", "RoundingModeRTZ", "RoundingModeRTPINTEL", "RoundingModeRTNINTEL")

# The flags of FPFastMathMode.
_NOT_NAN, _NOT_INF, _NO_SIGNED_ZERO, _RECIPROCAL, _FAST = 1, 2, 4, 8, 0x10
_CONTRACT, _REASSOCIATE, _TRANSFORM = 0x10000, 0x20000, 0x40000
_NEEDED_FLAGS = {
    SPECIALS: _NOT_NAN | _NOT_INF | _NO_SIGNED_ZERO,
    DOMAIN: _NOT_NAN | _NOT_INF,
    ROUNDING: _RECIPROCAL | _CONTRACT | _REASSOCIATE | _TRANSFORM,
}


def _allowed_by(flags: int) -> int:
    return RELAXED if flags & _FAST else sum(x for x, needed in _NEEDED_FLAGS.items() if not needed & ~flags)


def fast_math_flags(mode: int) -> int | None:
    """Return the FPFastMathMode flags that an operation was read with, if it had any."""
    return (mode >> FORMAT_BITS_FROM) - 1 if mode >> FORMAT_BITS_FROM else None


def guards_moves(module: Module) -> bool:
    """Whether the module decorates an instruction that only moves floats, so that it keeps special values.

    The IR gives such an instruction no mode, so the writer must then decorate every one that it writes.
    """
    return any(
        not _allowed_by(decorations["FPFastMathMode"].operands[2]) & SPECIALS
        for id_, decorations in module.decorations.items()
        if "FPFastMathMode" in decorations
        and id_ in module.definitions
        and module.definitions[id_].name in MOVES
    )


class FloatControls:
    """The float semantics of a function that these entry points may call.

    `permitted` is the mode that the user allows, from which the module can only withdraw relaxations. Floats
    of the `unmodelled_widths` round or flush differently from the operator table, so their operations are
    not read as nodes.
    """

    def __init__(self, module: Module, entry_points: Iterable[int], permitted: int) -> None:
        self.unmodelled_widths: set[int] = set()
        self._module, self._permitted = module, permitted
        # The relaxations that each width allows: at most, and to an instruction that has no flags of its own.
        self._limits, self._defaults = dict.fromkeys(_WIDTHS, RELAXED), dict.fromkeys(_WIDTHS, RELAXED)
        modes = [*module.all("ExecutionMode"), *module.all("ExecutionModeId")]
        for entry_point in entry_points:
            self._apply_execution_modes([x for x in modes if x.operands[0] == entry_point])

    @property
    def strictest(self) -> int:
        """The mode for an operation that a pass makes of control flow, at any width that the module has."""
        declared = [x.operands[0] for x in self._module.sections[DECLARATIONS] if x.name == "TypeFloat"]
        mode = self.mode([bits for bits in declared if bits in _WIDTHS], {})
        return mode & ~(SPECIALS | DOMAIN) if guards_moves(self._module) else mode

    def mode(self, widths: Sequence[int], decorations: Decorations) -> int:
        """Return the mode of an operation on floats of these widths, or on no floats."""
        mode = self._permitted | precision_of(decorations)
        if not widths:
            return mode
        if decoration := decorations.get("FPFastMathMode"):
            allowed = _allowed_by(decoration.operands[2])
            mode |= (decoration.operands[2] + 1) << FORMAT_BITS_FROM
        else:
            allowed = reduce(and_, (self._defaults[bits] for bits in widths))
        allowed &= reduce(and_, (self._limits[bits] for bits in widths))
        mode &= ~RELAXED | allowed
        return (mode & ~ROUNDING) | PRECISE if "NoContraction" in decorations else mode

    def _apply_execution_modes(self, modes: Sequence[Instruction]) -> None:
        """Withdraw what one entry point's execution modes forbid."""
        flags: dict[int, int] = {}
        for mode in modes:
            name = _MODES.name_of(mode.operands[1])
            if name in _UNMODELLED:
                self.unmodelled_widths.add(mode.operands[2])
            if name in _UNMODELLED or name in _FORBIDDING:
                self._limits[mode.operands[2]] = STRICT
            elif name == "SignedZeroInfNanPreserve":
                self._defaults[mode.operands[2]] = STRICT
            elif name == "FPFastMathDefault":
                # Once an entry point sets any default, a type that is given none has no flags.
                flags = dict.fromkeys(_WIDTHS, 0) | flags | self._default_flags(mode)
            elif not _MODES.is_known(name) or name == "ContractionOff":
                self._limits = dict.fromkeys(_WIDTHS, STRICT)
        for bits, given in flags.items():
            self._defaults[bits] &= _allowed_by(given)

    def _default_flags(self, mode: Instruction) -> dict[int, int]:
        """Return the flags that an FPFastMathDefault sets, by width. Only IEEE 754's types have one."""
        type_, flags = (self._module.definitions.get(x, mode) for x in mode.operands[2:])
        is_ieee = type_.name == "TypeFloat" and len(type_.operands) == 1 and type_.operands[0] in _WIDTHS
        is_literal = flags.name == "Constant" and flags.operands
        return {type_.operands[0]: flags.operands[0]} if is_ieee and is_literal else {}
