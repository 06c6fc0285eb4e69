"""The operator table: signatures, evaluation, domain and range, one entry an operator."""

from rewriter.ir.operator import OPERATORS
from rewriter.ir.operators import (
    arithmetic,
    bits,
    common,
    geometric,
    logic,
    matrix,
    packing,
    structure,
    transcendental,
)

__all__ = [
    "OPERATORS",
    "arithmetic",
    "bits",
    "common",
    "geometric",
    "logic",
    "matrix",
    "packing",
    "structure",
    "transcendental",
]
