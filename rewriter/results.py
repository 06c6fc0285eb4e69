"""What the API returns. Read the fields by name: later releases may add more."""

from collections.abc import Mapping
from typing import NamedTuple


class Stats(NamedTuple):
    """Costs are in the target's units."""

    cost_before: float
    cost_after: float
    nodes: int
    iterations: int
    stop_reason: str


class Step(NamedTuple):
    """One rewrite, by a rule or a pass. A rule that the pass `prune` applied has both."""

    before: str
    after: str
    rule: str | None = None
    file: str | None = None  # of the rule
    line: int | None = None
    pass_name: str | None = None
    is_backwards: bool = False  # an equality, used from right to left
    fact: str | None = None  # that the condition rested on
    fault: str | None = None  # an input at which the two sides differ
    whole: str | None = None  # all of a question, after this step
    function: str | None = None  # of a shader


class Saving(NamedTuple):
    """An edit that could be made by hand. `saves` is negative if it only pays through another."""

    file: str
    line: int | None
    word: int | None  # in SPIR-V that has no lines
    before: str
    after: str
    saves: float
    function: str = ""  # that it was found in, which the line may have been inlined into


class Match(NamedTuple):
    """How often a rule matched, whether or not its form was chosen."""

    rule: str
    file: str
    line: int
    times: int


class Explanation(NamedTuple):
    steps: list[Step]
    savings: list[Saving]  # the largest first
    matches: list[Match]
    graph: str  # in Graphviz's DOT


class Simplified(NamedTuple):
    text: str
    expression: str
    type: str
    inputs: Mapping[str, str]
    stats: Stats
    explanation: Explanation | None = None
    verified_runs: int | None = None

    def __str__(self) -> str:
        return self.text


class Difference(NamedTuple):
    """Inputs, and what each side is there, all as GLSL. A side may be `undefined`."""

    inputs: Mapping[str, str]
    a: str
    b: str


class Compared(NamedTuple):
    """It is true unless the two sides differ, or could be compared at no input."""

    verdict: str  # as of a rule: "proved", "tested", "untested" or "refuted"
    counterexample: Difference | None
    notes: list[str]
    inputs: Mapping[str, str]

    def __bool__(self) -> bool:
        return self.verdict not in ("untested", "refuted")

    def __str__(self) -> str:
        headlines = {"tested": "no counterexample found", "refuted": "counterexample"}
        lines = [headlines.get(self.verdict, self.verdict)]
        if found := self.counterexample:
            lines += [f"    {name} = {value}" for name, value in found.inputs.items()]
            lines += [f"    A is {found.a}", f"    B is {found.b}"]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])


class Note(NamedTuple):
    """A function that was left as written, and why."""

    function: str  # empty for a whole module
    cause: str  # "open macro", "unsupported" or "pragma"
    message: str
    file: str
    line: int  # 0 in SPIR-V, as is the column
    column: int
    word: int | None = None  # in SPIR-V

    def __str__(self) -> str:
        place = f"{self.line}:{self.column}" if self.word is None else f" word {self.word}"
        subject = f"'{self.function}'" if self.function else "the module"
        return f"{self.file}:{place}: note: {subject} is left as written: {self.message}"


class Optimized(NamedTuple):
    text: str  # empty for SPIR-V
    data: bytes  # the module or the text, in the byte order or encoding that it came in
    rewritten: list[str]  # functions, by name
    unchanged: list[str]  # those that had nothing to gain
    notes: list[Note]
    stats: Stats
    explanation: Explanation | None = None
    verified_runs: int | None = None

    def __str__(self) -> str:
        return self.text


class Outcome(NamedTuple):
    """What became of one shader of a batch. It has a result or an error."""

    path: str
    result: Optimized | None = None
    error: Exception | None = None
    original: bytes = b""  # the file as it was read
    includes: tuple[str, ...] = ()  # paths
    is_cached: bool = False
