"""Writes one function's body."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rewriter.analysis.dominance import Point
from rewriter.ir.node import Node
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.structure import UNSET
from rewriter.ir.program import (
    IN,
    RESULT,
    Block,
    Call,
    Comment,
    Copies,
    If,
    Jump,
    Load,
    Loop,
    Merge,
    Name,
    Return,
    Store,
    Switch,
    Variable,
)
from rewriter.ir.types import VOID
from rewriter.spirv.binary import MOST_OPERANDS
from rewriter.spirv.debug import DebugInfo
from rewriter.spirv.errors import unwritable
from rewriter.spirv.float_controls import guards_moves
from rewriter.spirv.grammar import DEBUG_INFO, DECORATIONS, TABLES
from rewriter.spirv.instruction import Id, Instruction, words_of
from rewriter.spirv.module import NAMES
from rewriter.spirv.operations import MOVES
from rewriter.spirv.symbols import Callee, ModuleFunction, OpaqueInstruction
from rewriter.spirv.write.blocks import ALWAYS, IF_COMPUTED, IF_USED, BlockBuilder, decoration
from rewriter.spirv.write.control import ControlWriter
from rewriter.spirv.write.pool import Pool
from rewriter.spirv.write.reads import ValuePlacement, is_in_memory
from rewriter.spirv.write.static_uses import lost_uses
from rewriter.spirv.write.values import RELAXED_PRECISION, ValueWriter

if TYPE_CHECKING:
    from rewriter.analysis.motion import CostModel


class WrittenFunction(NamedTuple):
    """A function's instructions, with the OpNames and decorations to add to the module for them."""

    instructions: list[Instruction]
    names: list[Instruction]
    annotations: list[Instruction]


def write_function(
    function: ModuleFunction,
    body: Block,
    debug: DebugInfo,
    pool: Pool,
    is_nan_aware: bool,
    costs: "CostModel",
) -> WrittenFunction:
    """Write a function with a new body. Raise `Bailout` if SPIR-V cannot express it.

    With `is_nan_aware`, min, max and clamp are the instructions that ignore a NaN.
    """

    def written(block: Block) -> WrittenFunction:
        placement = ValuePlacement(block, costs)
        return _FunctionWriter(function, placement, debug, pool, is_nan_aware).written()

    first = written(body)
    lost = list(lost_uses(function, body, first.instructions, pool.module))
    return written([*lost, *body]) if lost else first


class _FunctionWriter:
    def __init__(
        self,
        function: ModuleFunction,
        placement: ValuePlacement,
        debug: DebugInfo,
        pool: Pool,
        is_nan_aware: bool,
    ) -> None:
        self._function, self._body, self._debug, self._pool = function, placement.body, debug, pool
        self._blocks, self._placement = BlockBuilder(pool), placement
        self._values = ValueWriter(self._blocks, self._placement, is_nan_aware)
        self._control = ControlWriter(self._values, self._write)

    def written(self) -> WrittenFunction:
        self._enter()
        self._control.region(self._body)
        if self._blocks.current:
            self._blocks.terminate("Return" if self._function.returns.type == VOID else "Unreachable")
        header, *rest = self._function.instructions
        parameters = [x for x in rest if x.name == "FunctionParameter"]
        instructions = [header, *parameters, *self._with_declarations(), Instruction("FunctionEnd")]
        self._check(instructions)
        if guards_moves(self._pool.module):
            self._guard_moves(instructions)
        results = {x.result for x in instructions}
        return WrittenFunction(instructions, list(self._names(results)), list(self._annotations(results)))

    def _enter(self) -> None:
        self._blocks.start(self._pool.new_id())
        for parameter in self._function.parameters:
            if parameter.precision and not is_in_memory(parameter.leaf):
                self._blocks.decorate(self._values.value(parameter.leaf), RELAXED_PRECISION)
        for node in self._placement.order:
            is_given = not node.args and not (node.op is VARIABLE and node.detail.storage == RESULT)
            if is_given and node in self._placement.indexed and not is_in_memory(node):
                self._values.bind(node, self._values.value(node))

    def _write(self, point: Point) -> None:
        values, statement, inner = self._values, point.statement, point.region.inner[point.at]
        values.define_at(point)
        match statement:
            case Load():
                self._define(statement.result, values.load(statement.place, is_repeatable=False), point)
            case Store() if statement.value.op is not UNSET:
                value = values.value(statement.value)
                self._blocks.emit("Store", [values.pointer(statement.place), value])
            case Call():
                self._call(statement, point)
            case Copies():
                values.reaching.update(
                    {phi.detail: values.value(value) for phi, value in statement.values.items()}
                )
            case Merge():
                for phi in statement.phis:
                    self._define(
                        phi, values.reaching.pop(phi.detail, Id(0)) or self._pool.undefined(phi.type), point
                    )
            case If():
                self._control.branch(statement, inner)
            case Loop():
                self._control.loop(statement, *inner)
            case Switch():
                self._control.switch(statement, inner)
            case Jump():
                self._control.jump(statement)
            case Return():
                operands = [values.value(statement.value)] if statement.value else []
                self._blocks.leave_loop_header()
                self._blocks.terminate("ReturnValue" if operands else "Return", *operands)
            case Comment():
                self._blocks.location = self._debug.location_in(statement)
            case Name() if statement.variable in self._debug.variables:
                self._debug_value(self._debug.variables[statement.variable], statement.value)

    def _define(self, leaf: Node, id_: Id, point: Point) -> None:
        self._values.bind(leaf, id_)
        if not all(map(point.dominates, self._placement.uses.get(leaf, ()))):
            self._values.reaching[leaf] = id_

    def _call(self, call: Call, point: Point) -> None:
        callee, blocks = call.callee, self._blocks
        assert isinstance(callee, Callee)
        if callee.never_returns:
            blocks.leave_loop_header()
        args = [
            self._values.value(arg) if way == IN else self._values.pointer(arg, callee.pointer_types[at])
            for at, (arg, way) in enumerate(zip(call.args, call.directions))
        ]
        if isinstance(callee, ModuleFunction):
            id_ = blocks.emit("FunctionCall", [Id(callee.id), *args], callee.instructions[0].type)
            if call.result and call.result.detail.precision:
                blocks.decorate(id_, RELAXED_PRECISION)
        else:
            assert isinstance(callee, OpaqueInstruction)
            filled = dict(zip(callee.holes, args))
            operands = [filled.get(at, x) for at, x in enumerate(callee.template.operands)]
            is_typed = callee.template.type or callee.returns.type == VOID
            type_id = callee.template.type if is_typed else self._pool.type(callee.returns.type)
            liveness = IF_USED if self._fetches_handle(callee) else ALWAYS
            id_ = blocks.emit(callee.name, operands, type_id, liveness)
            self._values.decorate(id_, callee.name, args, callee.decorations)
        if call.result:
            self._define(call.result, id_, point)
        if callee.never_returns:
            blocks.current = None

    def _fetches_handle(self, callee: OpaqueInstruction) -> bool:
        """Whether the instruction only gives a handle, and would give the same one again."""
        types = self._pool.types
        pointer = types.pointers.get(callee.pointer_types[0]) if callee.name == "Load" else None
        is_repeatable = pointer.storage_class == "UniformConstant" if pointer else callee.effects.is_pure
        return is_repeatable and types.is_handle(callee.template.type)

    def _guard_moves(self, instructions: Sequence[Instruction]) -> None:
        """Withdraw the default fast-math flags from every instruction that only moves floats."""
        floats = {id_ for type_, id_ in self._pool.types.ids.items() if type_.kind == "float"}
        for instruction in instructions:
            given = {DECORATIONS.name_of(x.operands[0]) for x in self._blocks.decorations[instruction.result]}
            is_move = instruction.type in floats and instruction.name in (*MOVES, "Select")
            if is_move and given.isdisjoint(("FPFastMathMode", "NoContraction")):
                self._blocks.decorate(instruction.result, decoration("FPFastMathMode", 0))

    def _debug_value(self, model: Instruction, value: Node) -> None:
        if id_ := self._values.known(value):
            set_, _, variable, _, *rest = model.operands
            operands = [set_, TABLES[DEBUG_INFO]["DebugValue"], variable, id_, *rest]
            self._blocks.emit("ExtInst", operands, model.type, IF_COMPUTED)

    def _with_declarations(self) -> list[Instruction]:
        """The blocks, with what declares the function and its variables to a debugger."""
        instructions, declarations = list(self._blocks.instructions()), list(self._debug.prologue)
        variables = {x.result for x in instructions if x.name == "Variable"}
        for variable, model in self._debug.variables.items():
            if (id_ := self._values.locals.get(variable)) in variables:
                declarations.append(model._replace(operands=(*model.operands[:3], id_, *model.operands[4:])))
        instructions[1 + len(variables) : 1 + len(variables)] = declarations
        return instructions

    def _check(self, instructions: Sequence[Instruction]) -> None:
        """Refuses what the passes may have made, and SPIR-V does not allow."""
        types = {x.result: x.type for x in instructions}
        for instruction in instructions:
            if len(instruction.operands) > MOST_OPERANDS:
                raise unwritable(f"{instruction.title} would be too long")
            if instruction.name == "Phi" and not self._pool.types.can_be_merged(instruction.type):
                raise unwritable("a branch or loop would choose a handle, a pointer or a stored number")
            if instruction.name == "FunctionCall":
                callee = self._pool.module.functions[instruction.operands[0]]
                expected = (x.type for x in callee if x.name == "FunctionParameter")
                if any(
                    types.get(arg, type_) != type_ for arg, type_ in zip(instruction.operands[1:], expected)
                ):
                    raise unwritable("an argument would have another pointer type")

    def _names(self, results: set[int]) -> Iterator[Instruction]:
        for variable, id_ in self._values.locals.items():
            if (
                isinstance(variable, Variable)
                and variable.name
                and id_ in results
                and self._pool.module.sections[NAMES]
            ):
                yield Instruction("Name", (id_, *words_of(variable.name)))

    def _annotations(self, results: set[int]) -> Iterator[Instruction]:
        for id_, decorations in self._blocks.decorations.items():
            already = self._pool.module.decorations.get(id_, {})  # a parameter keeps its own
            for annotation in decorations if id_ in results else ():
                if DECORATIONS.name_of(annotation.operands[0]) not in already:
                    yield annotation._replace(operands=(Id(id_), *annotation.operands))
