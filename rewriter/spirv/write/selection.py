"""Instruction selection: chooses the instruction for an operation."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.ir.aggregates import part
from rewriter.ir.intrinsics import INTRINSICS
from rewriter.ir.node import Node, apply, filled
from rewriter.ir.operator import Operator
from rewriter.ir.operators import arithmetic, bits, geometric, logic, matrix, transcendental
from rewriter.ir.operators.structure import CONSTRUCT, CONVERT, SPLAT, only_changes_sign
from rewriter.ir.shuffle import normalise, scalar_of
from rewriter.spirv import operations
from rewriter.spirv.errors import unwritable
from rewriter.spirv.operations import BIT_CASTS, CONVERSIONS, SUBTRACTIONS, UNORDERED, OpcodeMapping

_FIRST_WITH_WHOLE_SELECT = (1, 4)  # one condition for a vector, matrix, array or struct


def _by_operator(mappings: Sequence[OpcodeMapping]) -> dict[tuple[Operator, str], str]:
    return {
        (x.op, kind): x.name
        for x in mappings
        for kind in (("int", "uint") if x.kind == "integer" else [x.kind])
    }


_CORE = _by_operator(operations.CORE) | {(logic.XOR, "bool"): "LogicalNotEqual"}
_EXTENDED = _by_operator(operations.EXTENDED)
_CONVERSIONS = {kinds: name for name, kinds in CONVERSIONS.items()}
_SUBTRACTIONS = {addition: name for name, addition in SUBTRACTIONS.items()}
_NEGATIONS = {ordered: name for name, ordered in UNORDERED.items()}
# These take an integer of either sign. The rest need the sign of their result.
_SIGN_MATTERS = (
    "UDiv",
    "UMod",
    "BitFieldInsert",
    "BitFieldSExtract",
    "BitFieldUExtract",
    "BitReverse",
    "Select",
)
_ONLY_32_BITS = (
    *(bits.BIT_COUNT, bits.FIND_LSB, bits.FIND_MSB),
    *(bits.BITFIELD_EXTRACT, bits.BITFIELD_INSERT, bits.BITFIELD_REVERSE),
)
_ROOTS = (transcendental.SQRT, transcendental.INVERSE_SQRT)
_NOT_64_BITS = {x for x in vars(transcendental).values() if isinstance(x, Operator)} - set(_ROOTS)


class Selection(NamedTuple):
    """An instruction's name, in the core or in GLSL.std.450, with the nodes of its operands."""

    name: str
    operands: Sequence[Node]
    is_extended: bool = False
    absorbed: Node | None = None  # an operation that it includes, and whose decorations it takes


def can_write(form: Node) -> bool:
    """Whether SPIR-V can express this operation, so that a rule may introduce it."""
    op, operand = form.op, form.args[0].type
    if op.moves or op.name in INTRINSICS or op in (CONVERT, logic.SELECT, *BIT_CASTS.values()):
        return True
    if (op in _ONLY_32_BITS and operand.bits != 32) or (op in _NOT_64_BITS and operand.bits == 64):
        return False
    return (op, operand.kind) in _CORE or (op, operand.kind) in _EXTENDED


def without_sign_change(node: Node) -> Node:
    """Strip the conversions that change only an integer's signedness."""
    while only_changes_sign(node):
        node = node.args[0]
    return node


def select(node: Node, version: tuple[int, int]) -> Selection | Node:
    """Return the instruction for a node, or else an equivalent node that is closer to having one."""
    chosen = _selected(node, version)
    if isinstance(chosen, Node) or chosen.is_extended or chosen.name in (*_SIGN_MATTERS, "Bitcast"):
        return chosen
    return chosen._replace(operands=[without_sign_change(x) for x in chosen.operands])


def _selected(node: Node, version: tuple[int, int]) -> Selection | Node:
    op, args, kind = node.op, node.args, node.args[0].type.kind
    if op is logic.SELECT:
        return _choice(node, version)
    if op is CONVERT:
        return _conversion(node)
    if op is arithmetic.MUL and (scaled := _scaling(node)):
        return scaled
    if op.componentwise and node.type.is_matrix:
        return _column_by_column(node)
    if op is arithmetic.ADD and (
        negated := next((x for x in reversed(args) if _is_own_negation(x, node)), None)
    ):
        other = args[0] if negated is args[1] else args[1]
        return Selection(_SUBTRACTIONS[_CORE[op, kind]], [other, negated.args[0]])
    if op is logic.NOT and args[0].args and _CORE.get((args[0].op, args[0].args[0].type.kind)) in _NEGATIONS:
        return Selection(_NEGATIONS[_CORE[args[0].op, "float"]], args[0].args, absorbed=args[0])
    if op is matrix.MATMUL:
        return Selection("Times".join("Matrix" if x.type.is_matrix else "Vector" for x in args), args)
    if op is geometric.DOT and args[0].type.is_scalar:
        return apply(arithmetic.MUL, node.type, *args, mode=node.mode)
    if op in BIT_CASTS.values():
        return Selection("Bitcast", args)
    if (op, kind) in _CORE:
        return Selection(_CORE[op, kind], args)
    if (op, kind) in _EXTENDED:
        return Selection(_EXTENDED[op, kind], args, is_extended=True)
    raise unwritable(f"SPIR-V has no instruction for '{op.name}'")


def _is_own_negation(term: Node, sum_: Node) -> bool:
    return term.op is arithmetic.NEG and term.mode == sum_.mode


def _scaling(product: Node) -> Selection | None:
    """Select a product with a scalar, for a splat or a matrix. A constant vector needs no such form."""
    type_, (a, b) = product.type, product.args
    for whole, other in ((a, b), (b, a)):
        scalar = scalar_of(other) if other.op is SPLAT or type_.is_matrix else None
        if scalar and type_.kind == "float":
            return Selection("MatrixTimesScalar" if type_.is_matrix else "VectorTimesScalar", [whole, scalar])
    return None


def _column_by_column(node: Node) -> Node:
    def column(at: int) -> Node:
        args = [normalise(part(x, at)) if x.type.is_matrix else x for x in node.args]
        return node.head._replace(type=node.type.item)(*args)

    return apply(CONSTRUCT, node.type, *map(column, range(node.type.columns)))


def _choice(node: Node, version: tuple[int, int]) -> Selection | Node:
    (condition, *values), type_ = node.args, node.type
    if version >= _FIRST_WITH_WHOLE_SELECT or type_.is_scalar or condition.type.is_vector:
        return Selection("Select", node.args)
    if type_.is_vector:
        return Selection("Select", [apply(SPLAT, condition.type.shaped_like(type_), condition), *values])
    if not type_.is_matrix:
        raise unwritable("this version of SPIR-V cannot choose between arrays or structs")
    return _column_by_column(node)


def _conversion(node: Node) -> Selection | Node:
    (value,), given, wanted = node.args, node.args[0].type, node.type
    if wanted.is_matrix:
        return _column_by_column(node)
    if given == wanted:
        return value
    if given.kind == "bool":
        return Selection("Select", [value, filled(wanted, 1), filled(wanted, 0)])
    if wanted.kind == "bool":
        return apply(logic.NE, wanted, value, filled(given, 0), mode=node.mode)
    if only_changes_sign(node):
        return Selection("Bitcast", node.args)
    if (given.kind, wanted.kind) in _CONVERSIONS:
        return Selection(_CONVERSIONS[given.kind, wanted.kind], node.args)
    return node.head(apply(CONVERT, wanted._replace(kind=given.kind), value, mode=node.mode))
