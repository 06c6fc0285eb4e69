"""A module's instructions by section, with the definition, name and decorations of each id."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rewriter.spirv.binary import Header
from rewriter.spirv.errors import Malformed, unsupported
from rewriter.spirv.grammar import DEBUG_INFO, DECORATIONS, TABLES
from rewriter.spirv.instruction import Id, Instruction, string_in
from rewriter.support.bailout import UNSUPPORTED, Bailout

LATEST_VERSION = (1, 6)
_MOST_COPIED_WORDS = 250_000  # out of decoration groups, whose sizes multiply

# The sections before the functions, in order.
IMPORTS, MODES, SOURCES, NAMES, PROCESSES, ANNOTATIONS, DECLARATIONS = _SECTIONS = range(7)
_SECTION_OF = {
    **dict.fromkeys(("Capability", "Extension", "ExtInstImport"), IMPORTS),
    **dict.fromkeys(("MemoryModel", "EntryPoint", "ExecutionMode", "ExecutionModeId"), MODES),
    **dict.fromkeys(("String", "Source", "SourceContinued", "SourceExtension"), SOURCES),
    **dict.fromkeys(("Name", "MemberName"), NAMES),
    "ModuleProcessed": PROCESSES,
}
_SECTION_OF_CLASS = {
    "Annotation": ANNOTATIONS,
    "Type-Declaration": DECLARATIONS,
    "Constant-Creation": DECLARATIONS,
}
LINES = ("Line", "NoLine")
EXTENDED = ("ExtInst", "ExtInstWithForwardRefsKHR")
VARIABLES = ("Variable", "UntypedVariableKHR")
_ALSO_DECLARED = (*LINES, *EXTENDED, *VARIABLES, "Undef")
# The grammar does not say where the instructions of these classes may stand.
_UNPLACED = ("unknown", "Reserved", "exclude", "Graph", "Miscellaneous", "Extension", "Mode-Setting")

Decorations = dict[str, Instruction]  # by name


class EntryPoint(NamedTuple):
    """An OpEntryPoint: its execution model, its function's id and its name."""

    model: str
    function: int
    name: str


class Module:
    """A decoded module, split into sections and functions, and indexed by id.

    The constructor raises `Malformed`, or `Bailout` for a module that cannot be split safely.
    """

    def __init__(self, header: Header, instructions: Sequence[Instruction], end: int) -> None:
        self.header = header
        self.sections: list[list[Instruction]] = [[] for _ in _SECTIONS]
        self.functions: dict[int, list[Instruction]] = {}  # from OpFunction to OpFunctionEnd
        self.trailer: list[Instruction] = []  # non-semantic instructions among the functions
        self.definitions: dict[int, Instruction] = {x.result: x for x in instructions if x.result}
        if header.version > LATEST_VERSION:
            raise unsupported("SPIR-V {}.{}".format(*header.version), 1)
        self._sort(instructions, end)
        self.capabilities = {TABLES["Capability"].name_of(x.operands[0]) for x in self.all("Capability")}
        self.extended_sets = {x.result: _set_name(x) for x in self.all("ExtInstImport")}
        self.entry_points = [
            EntryPoint(TABLES["ExecutionModel"].name_of(model), function, string_in(rest))
            for model, function, *rest in (x.operands for x in self.all("EntryPoint"))
        ]
        self._check_is_whole(instructions, end)
        self._check_trailer_can_move()
        self.names = {x.operands[0]: string_in(x.operands[1:]) for x in self.all("Name")}
        self.member_names = {x.operands[:2]: string_in(x.operands[2:]) for x in self.all("MemberName")}
        self.decorations: dict[int, Decorations] = defaultdict(dict)
        self.member_decorations: dict[int, dict[int, Decorations]] = defaultdict(lambda: defaultdict(dict))
        self.sections[ANNOTATIONS] = list(_without_groups(self.sections[ANNOTATIONS]))
        self._index_decorations()

    @property
    def has_variable_pointers(self) -> bool:
        """Whether it declares a capability that lets pointers be selected and stored."""
        return any(capability.startswith("VariablePointers") for capability in self.capabilities)

    def all(self, name: str) -> list[Instruction]:
        """Return the instructions of one name, from the sections before the annotations."""
        return [x for x in self.sections[_SECTION_OF[name]] if x.name == name]

    def all_decorations(self) -> list[Decorations]:
        """Return the decorations of every id and of every struct member."""
        members = (x for by_member in self.member_decorations.values() for x in by_member.values())
        return [*self.decorations.values(), *members]

    def extended_name(self, instruction: Instruction, set_name: str) -> str | None:
        """Return an instruction's name in an extended set, or None if it is not from that set."""
        is_of_set = instruction.name in EXTENDED and self.extended_sets[instruction.operands[0]] == set_name
        return TABLES[set_name].name_of(instruction.operands[1]) if is_of_set else None

    def _sort(self, instructions: Sequence[Instruction], end: int) -> None:
        body: list[Instruction] | None = None
        for instruction in instructions:
            name, word = instruction.name, instruction.word
            section = _SECTION_OF.get(name, _SECTION_OF_CLASS.get(instruction.group))
            if body is not None:
                if section is not None or name == "Function":
                    raise Malformed(f"Op{name} cannot stand inside a function", word)
                body.append(instruction)
                body = None if name == "FunctionEnd" else body
            elif name == "Function":
                body = self.functions[instruction.result] = [instruction]
            elif self.functions and name in (*LINES, *EXTENDED):
                self.trailer += [instruction] if name in EXTENDED else []
            elif section is None and name not in _ALSO_DECLARED:
                if instruction.group in _UNPLACED:
                    raise unsupported(f"{instruction.title} outside a function", word)
                raise Malformed(f"Op{name} cannot stand outside a function", word)
            elif self.functions:
                raise Malformed(f"Op{name} cannot stand after a function", word)
            else:
                self.sections[DECLARATIONS if section is None else section].append(instruction)
        if body is not None:
            raise Malformed("the module ends inside a function", end)

    def _check_is_whole(self, instructions: Sequence[Instruction], end: int) -> None:
        if not self.all("MemoryModel"):
            raise Malformed("the module ends without an OpMemoryModel", end)
        if not self.entry_points and "Linkage" not in self.capabilities:
            raise Malformed("the module ends without an OpEntryPoint", end)
        perhaps_defined = {word for x in instructions if x.group == "unknown" for word in x.operands}
        for instruction in instructions:
            for id_ in (instruction.type, *instruction.operands):
                if type(id_) is Id and id_ not in self.definitions and id_ not in perhaps_defined:
                    raise Malformed(f"%{id_} is used here, but never defined", instruction.word)
        for entry in self.all("EntryPoint"):
            if entry.operands[1] not in self.functions:
                raise Malformed(f"the entry point %{entry.operands[1]} is not a function", entry.word)
        if "Shader" not in self.capabilities and self.capabilities & {"Kernel", "Addresses"}:
            raise unsupported("OpenCL's kernels", self.sections[IMPORTS][0].word)

    def _check_trailer_can_move(self) -> None:
        """Check that no function uses the trailer, which is written after them all."""
        results = {x.result for x in self.trailer}
        for instruction in (x for body in self.functions.values() for x in body) if results else ():
            if not results.isdisjoint(instruction.mentions()):
                raise unsupported("the result of an instruction between functions", instruction.word)

    def _index_decorations(self) -> None:
        for annotation in self.sections[ANNOTATIONS]:
            target, *rest = annotation.operands
            if annotation.name.startswith("Member"):
                self.member_decorations[target][rest[0]][DECORATIONS.name_of(rest[1])] = annotation
            else:
                self.decorations[target][DECORATIONS.name_of(rest[0])] = annotation


def _set_name(imported: Instruction) -> str:
    name = string_in(imported.operands)
    return DEBUG_INFO if name.startswith(f"{DEBUG_INFO}.") else name


def _without_groups(annotations: Sequence[Instruction]) -> Iterator[Instruction]:
    """Gives each target its own copy of a decoration group."""
    groups: dict[int, list[Instruction]] = {x.result: [] for x in annotations if x.result}
    room = _MOST_COPIED_WORDS
    for annotation in annotations:
        if annotation.name.startswith("Group"):
            group, *targets = annotation.operands
            if group not in groups:
                raise Malformed(f"%{group} is not a decoration group", annotation.word)
            width, prefix = (2, "Member") if "Member" in annotation.name else (1, "")
            for at in range(0, len(targets), width):
                for x in groups[group]:
                    if (room := room - len(x.operands)) < 0:
                        raise Bailout(
                            UNSUPPORTED,
                            "its decoration groups are too large to take apart",
                            word=annotation.word,
                        )
                    name = f"{prefix}{x.name}".replace("MemberDecorateId", "MemberDecorateIdEXT")
                    yield x._replace(name=name, operands=(*targets[at : at + width], *x.operands[1:]))
        elif annotation.operands and annotation.operands[0] not in groups:
            yield annotation
        elif annotation.name.startswith("Decorate"):
            groups[annotation.operands[0]].append(annotation)
