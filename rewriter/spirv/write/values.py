"""Writes pure values and pointers."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from rewriter.analysis.dominance import Point
from rewriter.ir.node import PRECISE, PRECISION_BITS, Node, constant
from rewriter.ir.numbers import round_float
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.bits import SHIFTS
from rewriter.ir.operators.structure import INDEX, MEMBER, UNSET, VERBATIM
from rewriter.ir.program import Variable
from rewriter.ir.types import INT, Type
from rewriter.spirv.float_controls import fast_math_flags
from rewriter.spirv.grammar import GLSL_STD, STORAGE_CLASSES, TABLES
from rewriter.spirv.instruction import Id, Instruction
from rewriter.spirv.operations import NAN_AWARE, NON_UNIFORM
from rewriter.spirv.symbols import ModuleVariable
from rewriter.spirv.write.blocks import IF_USED, BlockBuilder, decoration
from rewriter.spirv.write.reads import ValuePlacement, is_dynamic_step, is_in_memory, path_of
from rewriter.spirv.write.selection import select, without_sign_change
from rewriter.spirv.write.shuffles import shuffle_for
from rewriter.support.scopes import scope_of

RELAXED_PRECISION, _NON_UNIFORM = decoration("RelaxedPrecision"), decoration(NON_UNIFORM)
_PASSES_ON_NON_UNIFORM = ("AccessChain", "Load", "SampledImage", "Image", "CopyObject", "Bitcast")


class ValueWriter:
    """The writer of nodes, which reuses an instruction that is already available in the scope."""

    def __init__(self, blocks: BlockBuilder, placement: ValuePlacement, is_nan_aware: bool) -> None:
        self.blocks, self.pool, self.placement = blocks, blocks.pool, placement
        self.locals: dict[Variable | Node, Id] = {}  # with the values that are copied to be indexed
        # The definitions that reach here: each phi, by its variable, and each leaf that outlives its scope.
        self.reaching: dict[Variable | Node, Id] = {}
        self._is_nan_aware = is_nan_aware
        self._known: dict[object, Id] = {}  # in this scope: nodes, and instructions without their results

    def scope(self) -> AbstractContextManager[None]:
        """Return a context at whose end the values that were computed in it are forgotten."""
        return scope_of(self._known)

    def known(self, node: Node) -> Id | None:
        """Return the id of a constant or of a node that is available, and compute nothing else."""
        return self.value(node) if node.is_constant else self._known.get(node)

    def value(self, node: Node) -> Id:
        """Return the id of a node, and emit its instructions if it is not available."""
        return self._known.get(node) or self.reaching.get(node) or self._computed(node)

    def define_at(self, point: Point) -> None:
        """Compute the values that are placed at this point."""
        for node, _ in reversed(self.placement.definitions.get(point, [])):
            self.bind(node, self.value(node))

    def bind(self, node: Node, id_: Id) -> None:
        """Record a node's id, and copy the value to a variable if it is indexed dynamically."""
        self._known.setdefault(node, id_)
        if node not in self.placement.indexed:
            return
        if id_ in self.pool.constants and self.locals.get(node) is None:  # it can start with this value
            self._local(node, node.type, id_)
        else:
            self.blocks.emit("Store", [self._local(node, node.type), id_])

    def pointer(self, place: Node, type_id: int = 0) -> Id:
        """Return a pointer to a part of a variable, or of a value that has been copied to one."""
        whole, steps = path_of(place)
        declared = whole.detail if is_in_memory(whole) else None
        if declared:
            base, storage_class = Id(declared.id), declared.storage_class
            if declared.is_non_uniform:
                self.blocks.decorate(base, _NON_UNIFORM)
        else:
            base, storage_class = self._variable_for(whole), "Function"
        indices = [self._index(step) for step in steps]
        if declared and declared.member:
            indices.insert(declared.member.depth, self.pool.constant(INT, (declared.member.position,)))
        if not indices:
            return base
        return self._pure(
            "AccessChain", type_id or self.pool.pointer_type(storage_class, place.type), [base, *indices]
        )

    def load(self, place: Node, is_repeatable: bool) -> Id:
        """Emit a load. A repeatable one may be shared with another, or dropped if it is unused."""
        pointer, decorations = self.pointer(place), [RELAXED_PRECISION] if _is_relaxed(place) else []
        if is_repeatable or _is_descriptor(place):
            return self._pure("Load", self.pool.type(place.type), [pointer], decorations)
        loaded = self.blocks.emit("Load", [pointer], self.pool.type(place.type))
        self.decorate(loaded, "Load", [pointer], decorations)
        return loaded

    def _computed(self, node: Node) -> Id:
        if node.is_constant:
            return self.pool.constant(node.type, node.value)
        if node.op is UNSET:
            return self.pool.undefined(node.type)
        if node.op is VARIABLE:
            if not isinstance(node.detail, ModuleVariable):  # what defines it never runs before this
                return self.pool.undefined(node.type)
            return self.load(node, is_repeatable=True) if is_in_memory(node) else Id(node.detail.id)
        if node.op in (INDEX, MEMBER):
            return self._part(node)
        if node.op is VERBATIM:
            return self._verbatim(node)
        return self._shuffled(node) if node.op.moves else self._operation(node)

    def _part(self, node: Node) -> Id:
        whole, steps = path_of(node)
        # An enclosing value that is available is cheaper than memory, unless it can only be stored.
        start = max((at + 1 for at, x in enumerate(steps[:-1]) if self._is_available(x)), default=0)
        if start or not is_in_memory(whole) or self._is_available(whole):
            source, rest = steps[start - 1] if start else whole, steps[start:]
            if not any(map(is_dynamic_step, rest)):
                positions = [x.detail if x.op is MEMBER else int(x.args[1].value[0]) for x in rest]
                return self._moved("CompositeExtract", node.type, [source], positions)
        if node.args[0].type.is_vector and not is_in_memory(whole):
            vector, index = node.args
            return self._pure(
                "VectorExtractDynamic", self.pool.type(node.type), [self.value(vector), self.value(index)]
            )
        return self.load(node, is_repeatable=True)

    def _is_available(self, node: Node) -> bool:
        return node.type.is_numeric and node in self.placement.wanted

    def _verbatim(self, node: Node) -> Id:
        operands = [self.value(arg) for arg in node.args]
        if node.detail != NON_UNIFORM:
            return self._pure(node.detail, self.pool.type(node.type), operands)
        self.blocks.decorate(operands[0], _NON_UNIFORM)
        return operands[0]

    def _shuffled(self, node: Node) -> Id:
        name, operands, literals = shuffle_for(node)
        if name == "CompositeConstruct" and (not node.type.is_vector or len(operands) == node.type.rows):
            parts = [self.value(x) for x in operands]
            if self.pool.constants.issuperset(parts):
                return self.pool.composite(node.type, parts)
        return self._moved(name, node.type, operands, literals)

    def _moved(self, name: str, type_: Type, sources: Sequence[Node], literals: Sequence[int]) -> Id:
        """Emit a composite instruction, which has relaxed precision if all that it moves has."""
        ids = [self.value(x) for x in sources]
        varying = [id_ for id_, x in zip(ids, sources) if not _is_exact_when_relaxed(x)]
        is_relaxed = varying and all(self.blocks.is_decorated(x, RELAXED_PRECISION) for x in varying)
        decorations = [RELAXED_PRECISION] if is_relaxed and type_.is_numeric else []
        return self._pure(name, self.pool.type(type_), [*ids, *literals], decorations)

    def _operation(self, node: Node) -> Id:
        chosen = select(node, self.pool.module.header.version)
        if isinstance(chosen, Node):
            return self.value(chosen)
        name, given = chosen.name, list(chosen.operands)
        if node.op in SHIFTS and given[1].is_constant:
            given[1] = self._shift_count(given[1])
        operands = list[int](map(self.value, given))
        if chosen.is_extended:
            number = TABLES[GLSL_STD][NAN_AWARE.get(name, name) if self._is_nan_aware else name]
            name, operands = "ExtInst", [self.pool.glsl_std(), number, *operands]
        return self._pure(
            name, self.pool.type(node.type), operands, list(_decorations_of(chosen.absorbed or node))
        )

    def _shift_count(self, count: Node) -> Node:
        """A shift takes either signedness, so use the unsigned constant if the module has it."""
        type_ = count.type._replace(kind="uint")
        is_declared = all(x >= 0 and self.pool.declares(type_.element, x) for x in count.value)
        return constant(type_, count.value) if is_declared else count

    def _index(self, step: Node) -> Id:
        if step.op is MEMBER:
            return self.pool.constant(INT, (step.detail,))
        return self.value(without_sign_change(step.args[1]))

    def _variable_for(self, whole: Node) -> Id:
        is_variable = whole.op is VARIABLE and whole.detail.is_memory
        return self._local(whole.detail if is_variable else whole, whole.type)

    def _local(self, key: Variable | Node, type_: Type, *initial: Id) -> Id:
        if key not in self.locals:
            id_ = self.locals[key] = self.pool.new_id()
            operands = STORAGE_CLASSES["Function"], *initial
            variable = Instruction("Variable", operands, self.pool.pointer_type("Function", type_), id_)
            self.blocks.all[0].variables.append(variable)
            if isinstance(key, Variable) and key.precision:
                self.blocks.decorate(id_, RELAXED_PRECISION)
            if self.pool.types.is_physical_pointer(type_.innermost):
                self.blocks.decorate(id_, decoration("AliasedPointer"))
        return self.locals[key]

    def _pure(
        self,
        name: str,
        type_id: int,
        operands: Sequence[int],
        decorations: Sequence[Instruction] = (),
    ) -> Id:
        key = name, type_id, tuple(operands), tuple(decorations)
        if key not in self._known:
            self._known[key] = self.blocks.emit(name, operands, type_id, IF_USED)
        self.decorate(self._known[key], name, operands, decorations)
        return self._known[key]

    def decorate(
        self, id_: Id, name: str, operands: Sequence[int], decorations: Sequence[Instruction]
    ) -> None:
        """Give an instruction these decorations, and NonUniform if it inherits that from an operand."""
        for annotation in decorations:
            self.blocks.decorate(id_, annotation)
        if name in _PASSES_ON_NON_UNIFORM and any(
            self.blocks.is_decorated(x, _NON_UNIFORM) for x in operands
        ):
            self.blocks.decorate(id_, _NON_UNIFORM)


def _decorations_of(node: Node) -> Iterator[Instruction]:
    if node.mode & PRECISION_BITS:
        yield RELAXED_PRECISION
    if "float" in (node.type.kind, node.args[0].type.kind):
        flags = fast_math_flags(node.mode)
        if node.mode & PRECISE:
            yield decoration("NoContraction")
        if flags is not None:
            yield decoration("FPFastMathMode", flags)


def _is_descriptor(place: Node) -> bool:
    """Whether the place holds a handle that never changes, even if what it refers to is volatile."""
    whole, _ = path_of(place)
    return is_in_memory(whole) and whole.detail.storage_class == "UniformConstant"


def _is_relaxed(place: Node) -> bool:
    whole, steps = path_of(place)
    members = (step.args[0].type.precisions[step.detail] for step in steps if step.op is MEMBER)
    is_marked = any(members) or (whole.op is VARIABLE and whole.detail.precision)
    return bool(is_marked) and place.type.innermost.kind != "struct"


def _is_exact_when_relaxed(node: Node) -> bool:
    return node.op is UNSET or (node.is_constant and all(round_float(float(x), 16) == x for x in node.value))
