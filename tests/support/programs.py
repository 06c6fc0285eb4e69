"""Seeded random shaders and queries. They always end, and read nothing that they have not set."""

import re
from contextlib import contextmanager
from itertools import count
from random import Random
from typing import NamedTuple

COMMON = """\
#version 450
struct S { int a; ivec2 v; int w[2]; };
layout(binding = 0) uniform Uniforms { int u0, u1, u2; ivec4 uv; int table[4]; float f0; mat2 turn; };
layout(binding = 1) buffer First { int count; int data[4]; } first;
layout(binding = 2) buffer Second { int count; int data[4]; } second;
const int PRIMES[4] = int[4](2, 3, 5, 7);
int total = 1;
int history[2] = int[2](3, 4);
"""
STAGES = {
    "frag": "layout(binding = 3) uniform isampler2D image;\nlayout(location = 0) out ivec4 color;\n",
    "comp": "layout(local_size_x = 4) in;\nshared int tile[4];\n",
}
QUERY_INPUTS = "int u0, u1, u2; ivec4 uv; int table[4]; float f0; mat2 turn;"

# The type of an item, and how many there are.
ITEMS = {
    "int[2]": ("int", 2),
    "int[4]": ("int", 4),
    "int[2][2]": ("int[2]", 2),
    "S[2]": ("S", 2),
    "ivec2": ("int", 2),
    "ivec4": ("int", 4),
    "vec2": ("float", 2),
    "mat2": ("vec2", 2),
}
FIELDS = {
    "S": {"a": "int", "v": "ivec2", "w": "int[2]"},
    "ivec2": {"x": "int", "y": "int", "yx": "ivec2"},
    "ivec4": {"x": "int", "w": "int", "xy": "ivec2", "wy": "ivec2", "zwxy": "ivec4"},
    "vec2": {"x": "float", "y": "float"},
}
FLOATS = ["float", "vec2", "mat2"]

# Each `<type>` is a random value, and `<=type>` a place to assign. The first form has the simplest operands.
FORMS = {
    "int": [
        *["(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)"] * 2,
        *[
            "(<int> ^ <int>)",
            "(<int> & 7)",
            "(<int> >> 1)",
            "(<int> / 3)",
            "min(<int>, <int>)",
            "int(<bool>)",
        ],
    ],
    "bool": [
        *["(<int> < <int>)", "(<int> == <int>)", "(<int> > 0)", "((<int> & 1) != 0)"] * 2,
        *["(<bool> && <bool>)", "(<bool> || <bool>)"] * 2,
        *["!<bool>", "(<ivec2> == <ivec2>)", "(<int[2]> != <int[2]>)"],
    ],
    "ivec2": ["ivec2(<int>, <int>)", "(<ivec2> + <ivec2>)", "(<ivec2> * <int>)"],
    "ivec4": ["ivec4(<int>, <ivec2>, <int>)", "(<ivec4> - <ivec4>)", "ivec4(<int>)"],
    "int[2]": ["int[2](<int>, <int>)"],
    "int[4]": ["int[4](<int>, <int>, <int>, <int>)"],
    "int[2][2]": ["int[2][2](<int[2]>, <int[2]>)"],
    "S": ["S(<int>, <ivec2>, <int[2]>)"],
    "S[2]": ["S[2](<S>, <S>)"],
    "float": ["float(<int> & 15)", "(<float> * <float> + 0.5)", "(<float> - <float>)", "dot(<vec2>, <vec2>)"],
    "vec2": ["vec2(<float>, <float>)", "(<mat2> * <vec2>)"],
    "mat2": ["mat2(<vec2>, <vec2>)", "(<mat2> * <mat2>)", "(<mat2> * <float>)"],
}
FLOAT_FORMS = {"int": ["int(clamp(<float>, -99.0, 99.0))"], "bool": ["(<float> < <float>)"]}
EFFECTS = ["<=int>++", "--<=int>", "(<=int> = <int>)", "(<=int> += <int>)"]


class Place(NamedTuple):
    text: str
    type: str
    is_writable: bool = True


class Helper(NamedTuple):
    name: str
    returns: str
    parameters: list[tuple[str, str]]  # direction and type


class Program(NamedTuple):
    text: str
    stage: str | None
    has_floats: bool  # so only an exact optimisation keeps every bit


def random_shader(seed):
    writer = Writer(Random(seed), "frag" if seed % 2 else "comp", has_floats=seed % 3 == 0)
    functions = [writer.helper() for _ in range(writer.random.randint(0, 3))]
    text = "\n".join([COMMON + STAGES[writer.stage], *functions, writer.main()])
    return Program(text, writer.stage, writer.has_floats)


def random_query(seed):
    writer = Writer(Random(seed), None, has_floats=seed % 3 == 0)
    lines = [QUERY_INPUTS, *writer.locals(), *writer.statements(4, 2), writer.digest()]
    return Program("\n".join(lines), None, writer.has_floats)


def paths(type_, wanted):
    """Each way from a value to a part of it, as fields, and as the lengths of what is indexed."""
    found = [[]] if type_ == wanted else []
    for field, inner in FIELDS.get(type_, {}).items():
        if "vec" not in inner or type_ == "S":
            found += [[f".{field}", *rest] for rest in paths(inner, wanted)]
        elif inner == wanted:
            found.append([f".{field}"])
    if type_ in ITEMS:
        item, length = ITEMS[type_]
        found += [[length, *rest] for rest in paths(item, wanted)]
    return found


def indented(lines):
    return [f"    {line}" for line in lines]


class Writer:
    """With no stage, it writes only what a query may hold."""

    def __init__(self, random, stage, has_floats):
        self.random, self.stage, self.has_floats = random, stage, has_floats
        self.numbers = count()
        self.helpers = []
        self.returns = None
        self.enclosing = []  # "loop" or "switch"
        # Programs differ in character, since one dynamic index or effect hides much from the passes.
        self.dynamic_share = random.choice((0, 0.1, 0.4))
        self.effect_share = random.choice((0, 0.05, 0.15))
        self.global_share = random.choice((0.1, 0.3, 0.6))
        self.types = ["int"] * 6 + ["bool", *random.sample(self.aggregates(), 3)] + FLOATS * has_floats
        self.scope = []
        inputs = {"u0": "int", "u1": "int", "u2": "int", "uv": "ivec4", "table": "int[4]"}
        inputs |= {"f0": "float", "turn": "mat2"} | ({"PRIMES": "int[4]"} if stage else {})
        self.globals = [Place(name, type_, is_writable=False) for name, type_ in inputs.items()]
        if stage:
            self.globals += [Place("total", "int"), Place("history", "int[2]")]
            self.globals += [Place(f"{buffer}.count", "int") for buffer in ("first", "second")]
            self.globals += [Place(f"{buffer}.data", "int[4]") for buffer in ("first", "second")]
            self.globals += [Place("color", "ivec4") if stage == "frag" else Place("tile", "int[4]")] * 2

    def aggregates(self):
        return ["ivec2", "ivec4", "int[2]", "int[4]", "int[2][2]", *(["S", "S[2]"] if self.stage else [])]

    def chance(self, share):
        return self.random.random() < share

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    @contextmanager
    def scoped(self, *within):
        outer = self.scope, self.enclosing
        self.scope, self.enclosing = [*self.scope], [*self.enclosing, *within]
        yield
        self.scope, self.enclosing = outer

    # Expressions

    def fill(self, form, depth=2):
        def hole(found):
            return self.place(found[2], depth, True) if found[1] else self.value(found[2], depth)

        return re.sub(r"<(=?)([\w\[\]]+)>", hole, form)

    def place(self, type_, depth, writable=False):
        """None if nothing in scope has such a part."""
        local, outside = (
            [x for x in places if (x.is_writable or not writable) and paths(x.type, type_)]
            for places in (self.scope, self.globals)
        )
        candidates = (outside if self.chance(self.global_share) else local) or local or outside
        if not candidates:
            return None
        whole = self.random.choice(candidates)
        return whole.text + self.steps(whole.type, type_, depth)

    def steps(self, type_, wanted, depth):
        path = self.random.choice(paths(type_, wanted))
        return "".join(step if isinstance(step, str) else f"[{self.index(step, depth)}]" for step in path)

    def index(self, length, depth):
        counters = [x.text for x in self.scope if x.text.startswith("i")]
        if counters and self.chance(0.4):
            return f"{self.random.choice(counters)} & {length - 1}"
        if depth > 0 and self.chance(self.dynamic_share):
            return f"{self.value('int', depth - 1)} & {length - 1}"
        return self.random.randrange(length)

    def value(self, type_, depth=2):
        if depth <= 0 or self.chance(0.35):
            if type_ == "int" and self.chance(0.25):
                return str(self.random.randrange(5))
            return self.place(type_, depth) or self.fill(FORMS[type_][0], 0)
        helpers = [helper for helper in self.helpers if helper.returns == type_]
        if helpers and self.chance(0.2):
            return self.call(self.random.choice(helpers), depth - 1)
        if type_ == "int" and self.chance(self.effect_share * 2):
            return self.effect(depth - 1)
        if self.chance(0.1):
            return self.fill(f"(<bool> ? <{type_}> : <{type_}>)", depth - 1)
        if type_ in ("int", "bool") and self.chance(0.1):
            return self.guarded_division(type_, depth - 1)
        if type_ == "int" and self.stage == "frag" and self.chance(0.1):
            return self.fill("texture(image, vec2(<int> & 1, 0.5)).x", depth - 1)
        forms = FORMS[type_] + FLOAT_FORMS.get(type_, []) * 2 * self.has_floats
        return self.fill(self.random.choice(forms), depth - 1)

    def guarded_division(self, type_, depth):
        a, b = self.random.choice(("u0", "u1")), self.random.choice(("u1", "u2", self.place("int", 0)))
        forms = {
            "int": [f"({b} > 0 ? {a} / {b} : <int>)", f"({b} < 1 ? <int> : ({a} & 15) % {b})"],
            "bool": [f"({b} > 0 && {a} / {b} < 2)", f"({b} < 1 || {a} / {b} == 0)"],
        }
        return self.fill(self.random.choice(forms[type_]), depth)

    def effect(self, depth):
        atomics = ["atomicAdd(first.count, <int>)", f"atomicAdd(second.data[{self.index(4, depth)}], 1)"]
        atomics += ["atomicAdd(tile[1], <int>)"] * (self.stage == "comp")
        if not self.place("int", 0, writable=True):
            return "1"
        return self.fill(self.random.choice(EFFECTS + (atomics if self.stage else [])), depth)

    def call(self, helper, depth):
        args = [
            self.value(type_, depth) if direction == "in" else self.place(type_, depth, writable=True)
            for direction, type_ in helper.parameters
        ]
        return f"{helper.name}({', '.join(args)})"

    def digest(self):
        """An int that depends on most of what is in scope."""
        terms = []
        for place in self.scope:
            for part in ("int", "int", "bool", "float"):
                if paths(place.type, part) and self.chance(0.7):
                    term = place.text + self.steps(place.type, part, 0)
                    terms.append(f"int(clamp({term}, -99.0, 99.0))" if part == "float" else f"int({term})")
        return " ^ ".join(f"({term} << {at % 8})" for at, term in enumerate(dict.fromkeys(terms))) or "u0"

    # Statements

    def locals(self):
        return [
            line
            for type_ in ("int", "int", *self.random.sample(self.types, 2))
            for line in self.declare(type_)
        ]

    def statements(self, most, depth):
        simple = [self.assignment] * 6 + [self.declare, self.rotation, self.action, self.division]
        nested = [self.branch] * 3 + [self.loop] * 3 + [self.switch, self.late_declaration]
        lines = []
        for _ in range(self.random.randint((most + 1) // 2, most)):
            if depth and self.chance(0.45):
                lines += self.random.choice(nested)(depth - 1)
            elif self.enclosing and self.chance(0.2):
                lines.append(f"if ({self.value('bool')}) {self.jump()}")
            else:
                lines += self.random.choice(simple)()
        return lines

    def block(self, depth, *within, jump_share=0.25):
        with self.scoped(*within):
            lines = self.shadow() if self.chance(0.15) else []
            return indented(lines + self.statements(2, depth) + [self.jump()] * self.chance(jump_share))

    def shadow(self):
        hidden = self.random.choice(
            [x for x in self.scope + self.globals if x.is_writable and "." not in x.text]
        )
        return [] if hidden.text == "tile" else [f"{hidden.type} {hidden.text} = {self.value(hidden.type)};"]

    def jump(self):
        jumps = ["break;"] * 3 * bool(self.enclosing) + ["continue;"] * 3 * ("loop" in self.enclosing)
        if self.returns:
            jumps.append("return;" if self.returns == "void" else f"return {self.value(self.returns)};")
        if self.stage == "frag" and self.chance(0.3):
            jumps.append("discard;")
        return self.random.choice(jumps or [";"])

    def declare(self, type_=None):
        type_, name = type_ or self.random.choice(self.types), self.name("v")
        line = f"{type_} {name} = {self.value(type_, self.random.randint(0, 2))};"
        self.scope.append(Place(name, type_))
        return [line]

    def late_declaration(self, _depth):
        """A variable that only later statements set."""
        type_, name = self.random.choice(self.types), self.name("v")
        if type_ in ITEMS:
            (item, length), counter = ITEMS[type_], self.name("k")
            value = self.value(item) + f" + {counter}" * (item == "int")
            lines = [
                f"for (int {counter} = 0; {counter} < {length}; {counter}++) {name}[{counter}] = {value};"
            ]
        elif type_ == "int" and self.chance(0.6):
            k, bound = self.name("k"), self.random.choice(("3", "(u1 & 3) + 1"))
            body = [self.fill(f"if ({k} > 0) <=int> += {name};"), self.fill(f"{name} = <int>;")]
            lines = [f"for (int {k} = 0; {k} < {bound}; {k}++) {{", *indented(body), "}"]
        else:
            lines = [self.fill(f"if (<bool>) {name} = <{type_}>; else {name} = <{type_}>;")]
        self.scope.append(Place(name, type_))
        return [f"{type_} {name};", *lines]

    def assignment(self):
        type_ = self.random.choice([*self.types, "ivec2"])
        symbol = (
            self.random.choice(("=", "+=", "-=", "^=", "*=")) if type_ in ("int", "ivec2", "ivec4") else "="
        )
        place = self.place(type_, 2, writable=True)
        return [f"{place} {symbol} {self.value(type_)};"] if place else self.declare(type_)

    def rotation(self):
        type_, held = self.random.choice(self.types), self.name("v")
        places = [self.place(type_, 0, writable=True) for _ in range(self.random.randint(2, 3))]
        moves = [f"{target} = {source};" for target, source in zip(places, [*places[1:], held])]
        return [f"{type_} {held} = {places[0]};", *moves] if places[0] else []

    def action(self):
        if self.helpers and self.chance(0.6):
            return [f"{self.call(self.random.choice(self.helpers), 2)};"]
        return ["barrier();" if self.stage == "comp" and self.chance(0.6) else f"{self.effect(2)};"]

    def division(self):
        divisor = self.random.choice(("u1", "u2"))
        return [self.fill(f"if ({divisor} > 0) <=int> += u0 / {divisor};")]

    def branch(self, depth):
        lines = [f"if ({self.value('bool')}) {{", *self.block(depth)]
        return lines + (["} else {", *self.block(depth)] if self.chance(0.5) else []) + ["}"]

    def loop(self, depth):
        i = self.name("i")
        bound = self.random.choice((*"012344", f"({self.value('int', 1)} & 3)", "(u1 & 3)", "(u2 & 3)"))
        with self.scoped():
            self.scope.append(Place(i, "int", is_writable=False))
            also = f" && {self.value('bool')}" * self.chance(0.15)
            step = f", {self.effect(1)}" * self.chance(0.15)
            body = self.block(depth, "loop", jump_share=0.1) + indented(self.assignment())
        counted = [f"for (int {i} = 0; {i} < {bound}{also}; {i}++{step}) {{", *body, "}"]
        if self.chance(0.4):
            return counted
        self.scope.append(Place(i, "int", is_writable=False))
        forms = [
            [f"for (; {i} < {bound}{also}; {i} += 1{step}) {{", *body, "}"],
            [f"while ({i}++ < {bound}{also}) {{", *body, "}"],
            [f"while ({i} < {bound}{also}) {{", f"    {i}++;", *body, "}"],
            ["while (true) {", f"    if (++{i} > {bound}) break;", *body, "}"],
            ["do {", *body, f"}} while (++{i} < {bound}{also});"],
            ["do {", f"    {i}++;", *body, f"}} while ({i} < {bound}{also});"],
        ]
        return [f"int {i} = 0;", *self.random.choice(forms)]

    def switch(self, depth):
        labels = self.random.sample(
            ["default:", *(f"case {x}:" for x in range(4))], self.random.randint(1, 4)
        )
        lines = [f"switch ({self.value('int', 1)} & 3) {{"]
        for label in labels:
            if label != labels[-1] and self.chance(0.2):
                lines.append(label)
            else:
                lines += [f"{label} {{", *self.block(depth, "switch", jump_share=0.6), "}"]
        return [*lines, "}"]

    # Functions

    def helper(self):
        self.returns = self.random.choice(("int", "int", "bool", "void", self.random.choice(self.types)))
        helper = Helper(f"helper{len(self.helpers)}", self.returns, [])
        declarations, lines = [], []
        with self.scoped():
            for direction in self.random.choices(("in", "in", "out", "inout"), k=self.random.randint(1, 3)):
                # Any caller has a global to pass for these.
                types = self.types if direction == "in" else ["int", "int", "int[2]", "int[4]"]
                type_, name = self.random.choice(types), self.name("p")
                helper.parameters.append((direction, type_))
                declarations.append(f"{direction} {type_} {name}")
                lines += [f"{name} = {self.value(type_, 0)};"] * (direction == "out")
                self.scope.append(Place(name, type_))
            lines += self.declare("int") + self.statements(3, self.random.randint(1, 2))
            if self.returns != "void":
                lines.append(
                    f"return {self.digest() if self.returns == 'int' else self.value(self.returns)};"
                )
        self.helpers.append(helper)
        self.numbers = count()  # so that inlining meets names that are taken
        return "\n".join(
            [f"{self.returns} {helper.name}({', '.join(declarations)}) {{", *indented(lines), "}\n"]
        )

    def main(self):
        self.returns = "void"
        lines = ["color = ivec4(0);"] * (self.stage == "frag") + self.locals() + self.statements(5, 3)
        lines.append(f"{'color.z' if self.stage == 'frag' else 'first.data[3]'} += {self.digest()};")
        return "\n".join(["void main() {", *indented(lines), "}\n"])
