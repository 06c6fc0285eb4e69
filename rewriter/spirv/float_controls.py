"""Translates execution modes and decorations into the relaxations that a node's mode allows."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_

from rewriter.ir.node import DOMAIN, FORMAT_BITS_FROM, PRECISE, RELAXED, ROUNDING, SPECIALS, STRICT
from rewriter.spirv.grammar import TABLES
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import Decorations, Module
from rewriter.spirv.types import precision_of

_MODES = TABLES["ExecutionMode"]
_FORBIDDING = ("SignedZeroInfNanPreserve", "DenormPreserve", "RoundingModeRTE")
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


class FloatControls:
    """The float semantics of a function that these entry points may call.

    `permitted` is the mode that the user allows. Floats of the `unmodelled_widths` round or flush differently
    from the operator table, so their operations are not read as nodes.
    """

    def __init__(self, module: Module, entry_points: Iterable[int], permitted: int) -> None:
        self.unmodelled_widths: set[int] = set()
        self._module, self._permitted = module, permitted
        self._defaults = dict.fromkeys((16, 32, 64), permitted)
        callers = set(entry_points)
        for mode in (*module.all("ExecutionMode"), *module.all("ExecutionModeId")):
            if mode.operands[0] in callers:
                self._apply_execution_mode(_MODES.name_of(mode.operands[1]), mode)

    @property
    def strictest(self) -> int:
        """The relaxations that are allowed by default at every width."""
        return reduce(and_, self._defaults.values())

    def mode(self, widths: Sequence[int], decorations: Decorations) -> int:
        """Return the mode of an operation on floats of these widths, or on no floats."""
        if not widths:
            return self._permitted | precision_of(decorations)
        mode = reduce(and_, (self._defaults[bits] for bits in widths)) | precision_of(decorations)
        if decoration := decorations.get("FPFastMathMode"):
            flags = decoration.operands[2]
            allowed, remembered = _allowed_by(flags) & self._permitted, (flags + 1) << FORMAT_BITS_FROM
            mode = allowed | precision_of(decorations) | remembered
        return (mode & ~ROUNDING) | PRECISE if "NoContraction" in decorations else mode

    def _apply_execution_mode(self, name: str, mode: Instruction) -> None:
        if name in _UNMODELLED:
            self.unmodelled_widths.add(mode.operands[2])
        if name in _UNMODELLED or name in _FORBIDDING:
            self._defaults[mode.operands[2]] = STRICT
        elif name == "FPFastMathDefault":
            type_, flags = (self._module.definitions.get(x, mode) for x in mode.operands[2:])
            is_known = flags.name == "Constant" and flags.operands
            if type_.name == "TypeFloat" and type_.operands[0] in self._defaults:
                self._defaults[type_.operands[0]] &= _allowed_by(flags.operands[0]) if is_known else STRICT
        elif not _MODES.is_known(name) or name == "ContractionOff":
            self._defaults = dict.fromkeys(self._defaults, STRICT)
