"""The names by which an assumption can refer to a module's inputs."""

from collections import Counter
from collections.abc import Iterator

from rewriter.ir.aggregates import part
from rewriter.ir.node import Node
from rewriter.spirv.instruction import Instruction
from rewriter.spirv.module import DECLARATIONS
from rewriter.spirv.read.program import Program
from rewriter.spirv.read.variables import Place


def named_globals(program: Program) -> dict[str, Node]:
    """Return the global variables and the specialisation constants, by name.

    A variable's own name comes before any other, and one that several share names none of them.
    """
    values = list(_globals_of(program))
    own = [(name, value) for x, value in values if (name := program.module.names.get(x.result))]
    other = [pair for x, value in values for pair in _other_names(program, x, value)]
    return _unambiguous(other) | _unambiguous(own)


def _unambiguous(pairs: list[tuple[str, Node]]) -> dict[str, Node]:
    counts = Counter(name for name, _ in pairs)
    return {name: value for name, value in pairs if counts[name] == 1}


def _globals_of(program: Program) -> Iterator[tuple[Instruction, Node]]:
    for x in program.module.sections[DECLARATIONS]:
        if x.name.startswith("SpecConstant") or (
            x.name.startswith("Constant") and x.result in program.module.names
        ):
            yield x, program.constants.value_of(x)
        elif x.name == "Variable" and isinstance(place := program.variables.pointer_of(x), Place):
            yield x, place.node


def _other_names(program: Program, variable: Instruction, value: Node) -> Iterator[tuple[str, Node]]:
    """Yield a block's name in the interface, and its members if the source names them without it."""
    if variable.name != "Variable" or value.type.kind != "struct":
        return
    names, decorations = program.module.names, program.module.decorations[variable.result]
    pointer, name = program.types.pointer(variable), names.get(variable.result)
    if not name or names.get(pointer.pointee) == f"type.{name}":  # as DXC names a cbuffer
        yield from ((member, part(value, at)) for at, (member, _) in enumerate(value.type.members))
    if pointer.storage_class == "PushConstant":
        yield "push_constant", value
    elif "DescriptorSet" in decorations and "Binding" in decorations:
        set_, binding = (decorations[x].operands[-1] for x in ("DescriptorSet", "Binding"))
        yield f"set{set_}_binding{binding}", value
