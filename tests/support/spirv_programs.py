"""Assembly for control flow that glslang does not emit: a frame for a function, and seeded random ones."""

from itertools import count
from random import Random
from typing import NamedTuple

FRAME = """
OpCapability Shader; OpCapability Int64; OpCapability StorageBuffer16BitAccess
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %input %out; OpExecutionMode %main OriginUpperLeft
OpDecorate %input Location 0; OpDecorate %input Flat; OpDecorate %out Location 0
OpDecorate %Buffer Block; OpMemberDecorate %Buffer 0 Offset 0; OpMemberDecorate %Buffer 1 Offset 4
OpDecorate %buffer DescriptorSet 0; OpDecorate %buffer Binding 0
%void = OpTypeVoid; %bool = OpTypeBool
%short = OpTypeInt 16 1; %int = OpTypeInt 32 1; %long = OpTypeInt 64 1
{constants}
%minus = OpConstant %long -1; %huge = OpConstant %long 0x100000001; %undefined = OpUndef %int
%true = OpConstantTrue %bool; %false = OpConstantFalse %bool
%ivec4 = OpTypeVector %int 4; %array = OpTypeArray %int %c4; %Buffer = OpTypeStruct %int %short
%table = OpConstantComposite %array %c2 %c3 %c5 %c7
%in_ivec4 = OpTypePointer Input %ivec4; %out_int = OpTypePointer Output %int
%to_int = OpTypePointer Function %int; %to_array = OpTypePointer Function %array
%to_Buffer = OpTypePointer StorageBuffer %Buffer; %buffer_int = OpTypePointer StorageBuffer %int
%buffer_short = OpTypePointer StorageBuffer %short
%input = OpVariable %in_ivec4 Input; %out = OpVariable %out_int Output
%buffer = OpVariable %to_Buffer StorageBuffer
%action = OpTypeFunction %void; %of_ints = OpTypeFunction %int %int %int
%of_pointers = OpTypeFunction %int %to_int %to_int
{functions}
%main = OpFunction %void None %action; %entry = OpLabel
%v = OpVariable %to_int Function; %w = OpVariable %to_int Function; %items = OpVariable %to_array Function
%given = OpLoad %ivec4 %input; %a = OpCompositeExtract %int %given 0; %b = OpCompositeExtract %int %given 1
%n = OpBitwiseAnd %int %a %c3; %p = OpSLessThan %bool %a %b; %q = OpSLessThan %bool %b %c3
%counter = OpAccessChain %buffer_int %buffer %c0
{main}
OpFunctionEnd
"""


def framed(main, functions=""):
    """Return the assembly of a whole module around `main`. A semicolon ends an instruction."""
    constants = "; ".join(f"%c{number} = OpConstant %int {number}" for number in range(10))
    return FRAME.format(constants=constants, functions=functions, main=main).replace(";", "\n")


def random_assembly(seed):
    random, ids, callees = Random(seed), count(), []
    functions = []
    for at in range(random.randint(1, 3)):
        functions.append(Writer(random, ids, callees).function(f"%f{at}"))
        callees.append(f"%f{at}")
    main = f"%r = OpFunctionCall %int {callees[-1]} %a %b; OpStore %out %r; OpReturn"
    return framed(main, "\n".join(functions))


class Edge(NamedTuple):
    source: str
    state: list[str]
    items: str
    values: list[str]  # all that dominate it


class Target(NamedTuple):
    label: str
    edges: list[Edge]


class Writer:
    """Writes a function that always ends. Its state and its array go through phis wherever edges meet."""

    def __init__(self, random, ids, callees):
        self.random, self.ids, self.callees = random, ids, callees
        self.lines, self.label = [], None
        self.loop_exits, self.is_in_step = (), False

    def function(self, name):
        self.lines.append(f"{name} = OpFunction %int {self.pick('None', 'None', 'DontInline')} %of_ints")
        self.values = [self.emit("FunctionParameter %int") for _ in range(2)]
        self.state, self.items = [*self.values, "%c1"], "%table"
        self.start(self.new_id())
        self.array = self.emit("Variable %to_array Function %table")
        self.statements(self.pick(1, 2, 2, 3), [])
        self.statements(1, [])
        if self.label:
            self.give_back()
        return "\n".join([*self.lines, "OpFunctionEnd"])

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def new_id(self):
        return f"%t{next(self.ids)}"

    def emit(self, text):
        self.lines.append(f"{(id_ := self.new_id())} = Op{text}")
        return id_

    # Values

    def operand(self):
        return self.pick(*self.state, *self.state, self.pick(*self.values), *self.values[-2:], "%c1", "%c2")

    def masked(self):
        return self.emit(f"BitwiseAnd %int {self.operand()} %c3")

    def condition(self):
        if self.chance(0.1):
            return self.pick("%true", "%false")
        return self.emit(f"{self.pick('SLessThan', 'INotEqual')} %bool {self.masked()} {self.operand()}")

    def work(self):
        x, y = self.operand(), self.operand()
        match self.random.randrange(12):
            case 0 | 1 if self.callees:
                value = self.emit(f"FunctionCall %int {self.pick(*self.callees)} {x} {y}")
            case 2:
                counter = self.emit("AccessChain %buffer_int %buffer %c0")
                value = self.emit(f"AtomicIAdd %int {counter} %c1 %c0 {x}")
            case 3 | 4 | 5:
                value = self.indexed(x, y)
            case 6:
                self.state = self.random.sample(self.state, 3)
                return
            case _:
                value = self.emit(f"{self.pick('IAdd', 'IAdd', 'ISub', 'IMul', 'BitwiseXor')} %int {x} {y}")
        at = self.random.randrange(3)
        self.state, self.values = [*self.state[:at], value, *self.state[at + 1 :]], [*self.values, value]

    def indexed(self, x, y):
        if self.chance(0.2):
            vector = self.emit(f"CompositeConstruct %ivec4 {x} {y} %c5 {self.operand()}")
            return self.emit(f"VectorExtractDynamic %int {vector} {self.masked()}")
        if self.chance(0.3):
            self.items = self.emit(f"CompositeInsert %array {x} {self.items} {self.random.randrange(4)}")
        if self.chance(0.5):
            self.lines.append(f"OpStore {self.array} {self.items}")
        item = self.emit(f"AccessChain %to_int {self.array} {self.pick(self.masked(), '%c1')}")
        old = self.emit(f"Load %int {item}")
        if self.chance(0.2):
            whole = self.pick(self.emit(f"CompositeConstruct %array {x} {y} {old} %c9"), "%table")
            self.lines.append(f"OpStore {self.array} {whole}")
        elif self.chance(0.2):
            self.lines.append(f"OpStore {item} {x}")
        if self.chance(0.2):
            self.items = self.emit(f"Load %array {self.array}")
        return old

    # Blocks

    def target(self):
        return Target(self.new_id(), [])

    def start(self, label):
        self.lines.append(f"{label} = OpLabel")
        self.label = label

    def end(self, text, *targets):
        for target in {x.label: x for x in targets}.values():
            target.edges.append(Edge(self.label, self.state, self.items, self.values))
        self.lines.append(f"Op{text}")
        self.label = None

    def go(self, target):
        if self.label:
            self.end(f"Branch {target.label}", target)

    def fork(self, condition, yes, no):
        self.end(f"BranchConditional {condition} {yes.label} {no.label}", yes, no)

    def phis(self, edges):
        columns = zip(*([f"{value} {x.source}" for value in (x.items, *x.state)] for x in edges))
        return [f"Phi {type_} {' '.join(x)}" for type_, x in zip(("%array", *["%int"] * 3), columns)]

    def join(self, target):
        self.start(target.label)
        if edges := target.edges:
            self.items, *self.state = map(self.emit, self.phis(edges))
            self.values = [x for x in edges[0].values if all(x in edge.values for edge in edges)] + self.state
        else:
            self.end("Unreachable")

    def give_back(self):
        total = self.operand()
        for value in self.state:
            total = self.emit(f"IAdd %int {self.emit(f'IMul %int {total} %c3')} {value}")
        self.end(f"ReturnValue {total}")

    # Statements. `exits` are the targets of `break` and `continue`.

    def statements(self, depth, exits, end=None):
        for _ in range(self.random.randint(1, 3)):
            if not self.label:
                return
            if depth and self.chance(0.55):
                self.pick(self.branch, self.loop, self.switch)(depth - 1, exits)
            elif (exits or end) and self.chance(0.3):  # these need no merge
                rest, away = self.target(), self.pick(*exits, *[end] * bool(end))
                self.fork(self.condition(), *self.random.sample([rest, away], 2))
                self.join(rest)
            else:
                self.work()

    def arm(self, target, depth, exits, following, end=None):
        self.join(target)
        if self.chance(0.85):
            self.statements(depth, exits, end)
        if self.label and self.chance(0.3):
            if exits and self.chance(0.6):
                self.go(self.pick(*exits))
            elif not self.is_in_step:
                self.end("Kill") if self.chance(0.1) else self.give_back()
        self.go(following)

    def branch(self, depth, exits):
        merge, arms, condition = self.target(), [self.target(), self.target()], self.condition()
        other = self.pick(arms[1], arms[1], merge, merge, arms[0], *exits[:1])
        self.lines.append(f"OpSelectionMerge {merge.label} None")
        self.fork(condition, *self.random.sample([arms[0], other], 2))
        for arm in arms:
            if arm.edges:
                self.arm(arm, depth, exits, merge, merge)
        self.join(merge)

    def switch(self, depth, _exits):
        merge, cases = self.target(), [self.target() for _ in range(self.random.randint(1, 3))]
        default = self.pick(merge, *cases, *cases)
        listed = [x for x in cases if x is not default or self.chance(0.3)] + [merge] * self.chance(0.2)
        labels = " ".join(f"{n} {x.label}" for n, x in zip(self.random.sample(range(4), 4), listed))
        selector = self.pick(self.masked(), self.masked(), "%c1")
        self.lines.append(f"OpSelectionMerge {merge.label} None")
        self.end(f"Switch {selector} {default.label} {labels}", default, *listed)
        for case, following in zip(cases, [*cases[1:], merge]):
            self.arm(case, depth, [merge, *self.loop_exits], self.pick(following, merge))
        self.join(merge)

    def loop(self, depth, _exits):
        header, body, step, merge = (self.target() for _ in range(4))
        bound, outer = self.pick(self.masked(), "%c2", "%c3"), (self.loop_exits, self.is_in_step)
        form = self.pick("while", "while", "do", "do", "one block")
        self.go(header)
        self.start(header.label)
        at, carried = len(self.lines), [self.new_id() for _ in range(5)]
        turn, self.items, *self.state = carried
        self.values = [*self.values, turn, *self.state]
        following, goes_on = self.emit(f"IAdd %int {turn} %c1"), self.emit(f"SLessThan %bool {turn} {bound}")
        stops = self.emit(f"LogicalNot %bool {goes_on}")
        self.work()
        if form == "one block":
            self.lines.append(f"OpLoopMerge {merge.label} {header.label} None")
        else:
            condition = goes_on if form == "while" else self.condition()
            self.lines.append(f"OpLoopMerge {merge.label} {step.label} {self.pick('None', 'DontUnroll')}")
            self.fork(condition, body, merge if form == "while" else self.pick(body, step))
            self.loop_exits = [merge, step]
            self.arm(body, depth, self.loop_exits, step)
            self.loop_exits, self.is_in_step = (), True
            if step.edges:
                self.join(step)
                self.statements(min(depth, 1), [])
            else:
                self.start(step.label)
                self.state, following = ["%undefined"] * 3, "%undefined"
                self.items, form = "%table", "unreached"
        if form == "unreached" or (form == "while" and self.chance(0.7)):
            self.go(header)
        else:
            self.fork(*self.pick((goes_on, header, merge), (stops, merge, header)))
        self.loop_exits, self.is_in_step = outer
        entry, back = header.edges
        phis = [f"Phi %int %c0 {entry.source} {following} {back.source}", *self.phis(header.edges)]
        self.lines[at:at] = [f"{id_} = Op{phi}" for id_, phi in zip(carried, phis)]
        self.join(merge)
