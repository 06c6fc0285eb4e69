"""Puts a module together, without unused functions, types, constants and private variables.

Every other variable stays, and every specialisation constant that has an id, since a pipeline may name them.
"""

from collections import defaultdict
from collections.abc import Iterator

from rewriter.spirv.binary import encode
from rewriter.spirv.grammar import STORAGE_CLASSES
from rewriter.spirv.instruction import Id, Instruction, UnknownOperand
from rewriter.spirv.module import ANNOTATIONS, NAMES, VARIABLES, Module

_PUBLIC = {"SpecId", "BuiltIn", "LinkageAttributes"}


def assemble(module: Module) -> bytes:
    """Encode a module as bytes, without the definitions that nothing uses."""
    live = _live_ids(module)
    instructions = list(_kept(module, live))
    maybe_ids = (x for instruction in instructions for x in instruction.operands if type(x) is UnknownOperand)
    ids = (*(x.result for x in instructions), *(x for x in maybe_ids if x < module.header.bound))
    return encode(module.header._replace(bound=max(ids, default=0) + 1), instructions)


def is_exported(module: Module, id_: int) -> bool:
    """Whether an id is visible outside the module, by a SpecId, BuiltIn or linkage decoration."""
    return not _PUBLIC.isdisjoint(module.decorations.get(id_, ()))


def _is_root(module: Module, instruction: Instruction) -> bool:
    """Whether an instruction that has a result must stay even if nothing uses it."""
    if instruction.name in VARIABLES and instruction.operands[0] != STORAGE_CLASSES["Private"]:
        return True
    is_information = instruction.name.startswith("ExtInst") and instruction.name != "ExtInstImport"
    return is_information or is_exported(module, instruction.result)


def _describes(instruction: Instruction, section: int) -> bool:
    """Whether the instruction only describes its first operand, and so does not keep it alive."""
    return section in (NAMES, ANNOTATIONS) or instruction.name == "TypeForwardPointer"


def _live_ids(module: Module) -> set[int]:
    kept_with: dict[int, list[Instruction]] = defaultdict(list)
    pending = [x for body in module.functions.values() for x in body[:1] if is_exported(module, x.result)]
    pending += module.trailer
    for id_, body in module.functions.items():
        kept_with[id_] += body
    for section, instructions in enumerate(module.sections):
        for instruction in instructions:
            if _describes(instruction, section):
                kept_with[instruction.operands[0]].append(instruction)
            elif instruction.name == "EntryPoint":  # its list of variables keeps none alive
                pending.append(instruction._replace(operands=instruction.operands[:2]))
            elif not instruction.result or _is_root(module, instruction):
                pending.append(instruction)
            else:
                kept_with[instruction.result].append(instruction)
    live = {0}  # which is the result of an instruction that has none
    while pending:
        instruction = pending.pop()
        for id_ in (instruction.result, *instruction.mentions()):
            live.add(id_)
            pending += kept_with.pop(id_, ())
    return live


def _kept(module: Module, live: set[int]) -> Iterator[Instruction]:
    for section, instructions in enumerate(module.sections):
        for instruction in instructions:
            if instruction.name == "EntryPoint":
                yield instruction._replace(
                    operands=tuple(x for x in instruction.operands if type(x) is not Id or x in live)
                )
            elif (
                instruction.operands[0] if _describes(instruction, section) else instruction.result
            ) in live:
                yield instruction
    for id_, body in module.functions.items():
        yield from body if id_ in live else ()
    yield from module.trailer
