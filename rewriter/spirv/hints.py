"""Converts between the control words of a merge instruction and a statement's attributes."""

from collections.abc import Sequence

from rewriter.ir.program import DONT_UNROLL, UNROLL

_LOOP_FLAGS = {1: UNROLL, 2: DONT_UNROLL}


def attributes_of(control: Sequence[int], is_loop: bool) -> str:
    """Return the attributes that carry these control words through the passes."""
    words = [str(word) for word in control] if control[0] else []
    return " ".join([*words, *(word for flag, word in _LOOP_FLAGS.items() if is_loop and control[0] & flag)])


def control_of(attributes: str) -> tuple[int, ...]:
    """Return the control words that `attributes_of` stored."""
    return tuple(int(word) for word in attributes.split() if word.isdigit()) or (0,)
