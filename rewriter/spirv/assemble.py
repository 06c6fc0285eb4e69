"""Puts a module together, without unused functions, types, constants and private variables.

Every other variable stays, and every specialisation constant that has an id, since a pipeline may name them.
"""

from collections import defaultdict
from collections.abc import Iterator

from rewriter.spirv.binary import encode
from rewriter.spirv.grammar import STORAGE_CLASSES
from rewriter.spirv.instruction import Id, Instruction, Unknown
from rewriter.spirv.module import ANNOTATIONS, NAMES, VARIABLES, Module

_PUBLIC = {"SpecId", "BuiltIn", "LinkageAttributes"}


def assemble(module: Module) -> bytes:
    needed = _needed(module)
    instructions = list(_kept(module, needed))
    unsure = (x for instruction in instructions for x in instruction.operands if type(x) is Unknown)
    ids = (*(x.result for x in instructions), *(x for x in unsure if x < module.header.bound))
    return encode(module.header._replace(bound=max(ids, default=0) + 1), instructions)


def is_exported(module: Module, id_: int) -> bool:
    return not _PUBLIC.isdisjoint(module.decorations.get(id_, ()))


def _is_root(module: Module, instruction: Instruction) -> bool:
    """Of the instructions that have a result."""
    if instruction.name in VARIABLES and instruction.operands[0] != STORAGE_CLASSES["Private"]:
        return True
    is_information = instruction.name.startswith("ExtInst") and instruction.name != "ExtInstImport"
    return is_information or is_exported(module, instruction.result)


def _describes(instruction: Instruction, section: int) -> bool:
    """Whether it only says something of its first operand."""
    return section in (NAMES, ANNOTATIONS) or instruction.name == "TypeForwardPointer"


def _needed(module: Module) -> set[int]:
    brings: dict[int, list[Instruction]] = defaultdict(list)
    pending = [x for body in module.functions.values() for x in body[:1] if is_exported(module, x.result)]
    pending += module.trailer
    for id_, body in module.functions.items():
        brings[id_] += body
    for section, instructions in enumerate(module.sections):
        for instruction in instructions:
            if _describes(instruction, section):
                brings[instruction.operands[0]].append(instruction)
            elif instruction.name == "EntryPoint":  # its list of variables keeps none alive
                pending.append(instruction._replace(operands=instruction.operands[:2]))
            elif not instruction.result or _is_root(module, instruction):
                pending.append(instruction)
            else:
                brings[instruction.result].append(instruction)
    needed = {0}  # which is the result of an instruction that has none
    while pending:
        instruction = pending.pop()
        for id_ in (instruction.result, *instruction.mentions()):
            needed.add(id_)
            pending += brings.pop(id_, ())
    return needed


def _kept(module: Module, needed: set[int]) -> Iterator[Instruction]:
    for section, instructions in enumerate(module.sections):
        for instruction in instructions:
            if instruction.name == "EntryPoint":
                yield instruction._replace(
                    operands=tuple(x for x in instruction.operands if type(x) is not Id or x in needed)
                )
            elif (
                instruction.operands[0] if _describes(instruction, section) else instruction.result
            ) in needed:
                yield instruction
    for id_, body in module.functions.items():
        yield from body if id_ in needed else ()
    yield from module.trailer
