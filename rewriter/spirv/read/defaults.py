"""The values of specialisation constants in a pipeline that sets none. Only estimates may use them."""

import math

from rewriter.ir.fold import fold
from rewriter.ir.node import Node, apply, constant, filled
from rewriter.ir.numbers import bits_to_float
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.types import Type
from rewriter.spirv.grammar import INSTRUCTIONS
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import Module
from rewriter.spirv.operations import CORE
from rewriter.spirv.types import Types

_OPERATORS = {mapping.name: mapping.op for mapping in CORE} | {"Select": SELECT}


def defaults_in(module: Module, types: Types) -> dict[int, Node]:
    """Return the value of each scalar or vector constant by its id, as far as it can be worked out."""
    known: dict[int, Node] = {}
    for instruction in module.definitions.values():
        if instruction.group == "Constant-Creation":
            type_ = types.of(instruction.type, instruction)
            value = _value(instruction, type_, known) if type_.is_scalar or type_.is_vector else None
            if value and value.is_constant and len(value.value) == type_.size:
                known[instruction.result] = value
    return known


def _value(instruction: Instruction, type_: Type, known: dict[int, Node]) -> Node | None:
    operands = instruction.operands
    match instruction.name.removeprefix("Spec"):
        case "ConstantTrue" | "ConstantFalse":
            return filled(type_, instruction.name.endswith("True"))
        case "Constant":
            pattern = sum(word << 32 * at for at, word in enumerate(operands)) % (1 << type_.bits)
            number = bits_to_float(pattern, type_.bits) if type_.kind == "float" else pattern
            return constant(type_, [number]) if math.isfinite(number) else None
        case "ConstantComposite" if all(x in known for x in operands):
            return constant(type_, [known[x].value[0] for x in operands])
        case "ConstantOp":
            return _computed(INSTRUCTIONS.name_of(operands[0]), operands[1:], type_, known)
    return None


def _computed(name: str, operands: tuple[int, ...], type_: Type, known: dict[int, Node]) -> Node | None:
    if name == "CompositeExtract" and len(operands) == 2 and operands[0] in known:
        return constant(type_, known[operands[0]].value[operands[1] :][:1])
    args = [known[x] for x in operands if x in known]
    if len(args) < len(operands) or not all(x.type.is_scalar and x.type.kind != "float" for x in args):
        return None
    if name == "ISub" and len(args) == 2:
        return constant(type_, [args[0].value[0] - args[1].value[0]])
    op = _OPERATORS.get(name)
    is_typed = op and op.signature and args and op.signature(args[-1].type, [x.type for x in args])
    is_listed = op and is_typed and type_.kind != "float" and args[-1].type.kind in op.kinds
    return fold(apply(op, type_, *args)) if op and is_listed else None
