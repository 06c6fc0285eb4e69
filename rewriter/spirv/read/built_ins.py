"""The ranges of a module's built-in inputs, some of which follow from its execution modes."""

from collections.abc import Iterator, Sequence

from rewriter.analysis.built_in_ranges import UNKNOWN_SIZE, WorkgroupSize, built_in_range, uniform_components
from rewriter.ir.intervals import Range
from rewriter.ir.types import Type
from rewriter.spirv.grammar import TABLES
from rewriter.spirv.module import DECLARATIONS, MODES, Decorations, Module

_WITH_WORKGROUPS = ("GLCompute", "TaskEXT", "MeshEXT", "TaskNV", "MeshNV")


def input_range(module: Module, decorations: Decorations, type_: Type) -> Range:
    """Return the range of an input variable with these decorations, or () if nothing is known."""
    name = _built_in(decorations)
    if name == "FragCoord" and any(mode == "PixelCenterInteger" for _, mode, _ in _modes(module)):
        return ()
    return built_in_range(name, type_, _workgroup_size(module) if name.startswith("Local") else UNKNOWN_SIZE)


def uniform_components_of(module: Module, decorations: Decorations) -> list[int]:
    """Return the `uniform_components` of an input, with specialisation constants at their defaults."""
    name = _built_in(decorations)
    if not name.endswith("Id"):
        return []
    return uniform_components(name, _workgroup_size(module, ("Constant", "SpecConstant")))


def _built_in(decorations: Decorations) -> str:
    return TABLES["BuiltIn"].name_of(decorations["BuiltIn"].operands[-1]) if "BuiltIn" in decorations else ""


def _modes(module: Module) -> Iterator[tuple[int, str, Sequence[int]]]:
    """Yield the function, the name and the operands of each execution mode."""
    for x in module.sections[MODES]:
        if x.name.startswith("ExecutionMode"):
            yield x.operands[0], TABLES["ExecutionMode"].name_of(x.operands[1]), x.operands[2:]


def _workgroup_size(module: Module, known: Sequence[str] = ("Constant",)) -> WorkgroupSize:
    """The greatest size of any entry point. A `WorkgroupSize` constant overrides their modes."""
    sizes = [
        [_literal(module, part, known) for part in x.operands] if x.name.endswith("ConstantComposite") else []
        for x in module.sections[DECLARATIONS]
        if _built_in(module.decorations.get(x.result, {})) == "WorkgroupSize"
    ]
    if not sizes:
        entries = [x.function for x in module.entry_points if x.model in _WITH_WORKGROUPS]
        sizes = [size for entry in entries for size in list(_declared_sizes(module, entry, known)) or [[]]]
    if not sizes or any(len(x) != 3 for x in sizes) or "Linkage" in module.capabilities:
        return UNKNOWN_SIZE
    return [max(filter(None, lengths)) if all(lengths) else None for lengths in zip(*sizes)]


def _declared_sizes(module: Module, entry: int, known: Sequence[str]) -> Iterator[list[int | None]]:
    for function, mode, operands in _modes(module):
        if function == entry and mode in ("LocalSize", "LocalSizeId"):
            yield [x if mode == "LocalSize" else _literal(module, x, known) for x in operands]


def _literal(module: Module, id_: int, known: Sequence[str]) -> int | None:
    """The value of a 32-bit constant, if its instruction is one of those `known`."""
    x = module.definitions.get(id_)
    return x.operands[0] if x and x.name in known and len(x.operands) == 1 else None
