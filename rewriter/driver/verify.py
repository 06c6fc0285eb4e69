"""`--verify`: reads the output back as any input is read, and runs it beside the input.

Each public function returns the fewest runs that any function was compared on.
"""

from collections.abc import Iterable, Sequence

from rewriter.analysis.ranges import Ranges
from rewriter.driver.settings import assumed_ranges
from rewriter.errors import VerificationError
from rewriter.glsl.read.assumed import read_conditions
from rewriter.glsl.read.query import read_query
from rewriter.glsl.read.shader import Shader
from rewriter.glsl.type_names import type_name
from rewriter.ir.program import Block, Function, Variable
from rewriter.soundness.runs.compare import compare
from rewriter.soundness.runs.run import Subject
from rewriter.spirv.read.program import Program
from rewriter.spirv.symbols import Declared, Defined, Opaque
from rewriter.support.source import Location, Source, WordLocation

RUNS_OF_A_QUESTION, RUNS_OF_A_FUNCTION = 240, 24

_Pair = tuple[Subject, Subject, Location | WordLocation]


def verify_question(
    source: Source, assumptions: Sequence[Source], mode: int, answer: str, body: Block
) -> int:
    old, conditions, _ = read_query(source, assumptions, mode)
    old.name = ""
    if all(x.type.innermost.is_numeric for x in (*old.parameters, old.returns)):
        declarations = "".join(f"{type_name(x.type)} {x.name}; " for x in old.parameters)
        new = read_query(Source("<answer>", declarations + answer), [], mode).function
    else:  # the answer does not declare its structs, so it cannot be read alone
        new = Function(old.name, old.returns)
        new.body = body
    pair = Subject(old, assumed_ranges(conditions, assumptions)), Subject(new, Ranges()), source.at(0)
    return _verified([pair], mode, RUNS_OF_A_QUESTION)


def verify_shader(
    old: Shader, new: Shader, rewritten: Sequence[str], assumptions: Sequence[Source], mode: int
) -> int:
    """Both must be freshly read."""
    for definition in (*old.definitions, *new.definitions):
        definition.function.body = definition.written
    ranges = assumed_ranges(read_conditions(assumptions, old.lowering), assumptions)
    counterparts = {_signature(x.function): x.function for x in new.definitions}
    pairs = []
    for function, name in ((x.function, x.name) for x in old.definitions if x.function.name in rewritten):
        if _signature(function) not in counterparts:
            raise _unreadable(function, name.location)
        pairs.append(
            (Subject(function, ranges), Subject(counterparts[_signature(function)], Ranges()), name.location)
        )
    return _verified(pairs, mode, RUNS_OF_A_FUNCTION)


def _signature(function: Function) -> tuple[object, ...]:
    return function.name, *(parameter.type for parameter in function.parameters)


def verify_module(old: Program, new: Program, ranges: Ranges, filename: str, mode: int) -> int:
    """The functions that could be read must have their bodies. Rewriting keeps every id that is seen here."""

    def name_of(named: Variable | Function) -> str:
        if isinstance(named, Declared):
            return f"{old.module.names.get(named.id, '')} %{named.id}".strip()
        if isinstance(named, Defined):
            return f"%{named.id}"
        if isinstance(named, Opaque):
            return " ".join([named.name, *map(str, named.template.operands)])
        return named.name

    pairs = []
    for before, after in ((old.functions[id_], function) for id_, function in new.functions.items()):
        location = WordLocation(filename, before.instructions[0].word)
        if before.body is None:
            continue
        if after.body is None:
            raise _unreadable(before, location)
        pairs.append((Subject(before, ranges, name_of), Subject(after, Ranges(), name_of), location))
    return _verified(pairs, mode, RUNS_OF_A_FUNCTION)


def _unreadable(function: Function, location: Location | WordLocation) -> VerificationError:
    return VerificationError(f"the new '{function.name}' cannot be read back", location)


def _verified(pairs: Iterable[_Pair], mode: int, runs: int) -> int:
    counts = []
    for old, new, location in pairs:
        count, difference = compare(old, new, mode, runs)
        if difference:
            subject = f"the new '{old.function.name}'" if old.function.name else "the answer"
            raise VerificationError(f"{subject} differs, so nothing is written: {difference}", location)
        counts.append(count)
    return min(counts, default=0)
