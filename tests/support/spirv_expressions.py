"""Assembly that applies each arithmetic instruction to seeded operands, and stores every result."""

from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np


class Form(NamedTuple):
    name: str
    result: str
    operands: list[str]
    widths: tuple[int, ...]
    is_extended: bool


def _forms(signature, names, widths=(8, 16, 32, 64), is_extended=False):
    *operands, _, result = signature.split()
    return [Form(name, result, operands, widths, is_extended) for name in names.split()]


def _extended(signature, names, widths=(8, 16, 32, 64)):
    return _forms(signature, names, widths, is_extended=True)


# F is a float, U unsigned, B a boolean, and I an integer of either sign, chosen each time.
# T has one sign in the whole instruction, W is unsigned with 32 bits, and a lower-case letter has any width.
# A digit after the letter is a count of components, and M is a matrix.
_ORDER = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
_FLOAT_TESTS = (f"F{kind}{name}" for kind in ("Ord", "Unord") for name in (*_ORDER, "Equal", "NotEqual"))
_PACKED = {"F4": "Snorm4x8 Unorm4x8", "F2": "Snorm2x16 Unorm2x16 Half2x16"}
FORMS = [
    *_forms("I -> I", "SNegate Not Bitcast"),
    *_forms("I I -> I", "IAdd ISub IMul SDiv SRem SMod BitwiseAnd BitwiseOr BitwiseXor"),
    *_forms("U U -> U", "UDiv UMod"),
    *_forms("I i -> I", "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic"),
    *_forms("I I -> B", "IEqual INotEqual " + " ".join(sign + name for sign in "SU" for name in _ORDER)),
    *_forms("T i1 i1 -> T", "BitFieldSExtract BitFieldUExtract"),
    *_forms("T T i1 i1 -> T", "BitFieldInsert"),
    *_forms("T -> T", "BitReverse"),
    *_forms("I -> i", "BitCount SConvert"),
    *_forms("I -> u", "UConvert"),
    *_forms("I -> f", "ConvertSToF ConvertUToF"),
    *_forms("I -> F", "Bitcast"),
    *_forms("B T T -> T", "Select"),
    *_forms("B -> B", "LogicalNot"),
    *_forms("B B -> B", "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual"),
    *_forms("B3 -> B1", "Any All"),
    *_forms("B F F -> F", "Select"),
    *_forms("F -> F", "FNegate"),
    *_forms("F F -> F", "FAdd FSub FMul FDiv FRem FMod"),
    *_forms("F F -> B", " ".join(_FLOAT_TESTS)),
    *_forms("F -> B", "IsNan IsInf"),
    *_forms("F -> I", "Bitcast"),
    *_forms("F -> i", "ConvertFToS"),
    *_forms("F -> u", "ConvertFToU"),
    *_forms("F -> f", "FConvert"),
    *_forms("F2 F2 -> F1", "Dot"),
    *_forms("F2 F1 -> F2", "VectorTimesScalar"),
    *_forms("F2 F2 -> FM", "OuterProduct"),
    *_forms("FM -> FM", "Transpose"),
    *_forms("FM F1 -> FM", "MatrixTimesScalar"),
    *_forms("FM F2 -> F2", "MatrixTimesVector"),
    *_forms("F2 FM -> F2", "VectorTimesMatrix"),
    *_forms("FM FM -> FM", "MatrixTimesMatrix"),
    *_extended("I -> I", "SAbs SSign"),
    *_extended("I I -> I", "SMin SMax UMin UMax"),
    *_extended("I I I -> I", "SClamp UClamp"),
    *_extended("I -> I", "FindILsb FindSMsb FindUMsb", (32,)),
    *_extended("F -> F", "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Sqrt InverseSqrt Normalize"),
    *_extended("F -> F", "Radians Degrees Sin Cos Tan Asin Acos Atan Exp Log Exp2 Log2", (16, 32)),
    *_extended("F -> F", "Sinh Cosh Tanh Asinh Acosh Atanh", (16, 32)),
    *_extended("F F -> F", "Atan2 Pow", (16, 32)),
    *_extended("F F -> F", "FMin FMax NMin NMax Step"),
    *_extended("F F F -> F", "FClamp NClamp FMix SmoothStep Fma"),
    *_extended("F i -> F", "Ldexp"),
    *_extended("F -> F1", "Length"),
    *_extended("F F -> F1", "Distance"),
    *_extended("F3 F3 -> F3", "Cross"),
    *_extended("F2 F2 -> F2", "Reflect"),
    *_extended("F2 F2 F2 -> F2", "FaceForward"),
    *_extended("F2 F2 F1 -> F2", "Refract"),
    *_extended("FM -> F1", "Determinant"),
    *_extended("FM -> FM", "MatrixInverse"),
    *(
        form
        for vector, names in _PACKED.items()
        for name in names.split()
        for form in _extended(f"{vector} -> I1", f"Pack{name}", (32,))
        + _extended(f"I1 -> {vector}", f"Unpack{name}", (32,))
    ),
    *_extended("W2 -> F1", "PackDouble2x32", (64,)),
    *_extended("F1 -> W2", "UnpackDouble2x32", (64,)),
]


class Type(NamedTuple):
    kind: str  # f, s, u or b
    bits: int
    shape: str  # as in a form

    def __str__(self):
        return f"%{self.kind}{self.bits}_{self.shape}"

    @property
    def parts(self):
        return (
            [self._replace(shape="2")] * 2
            if self.shape == "M"
            else [self._replace(shape="1")] * int(self.shape)
        )


def forms_at(bits):
    return [
        x for x in FORMS if bits in x.widths and (bits > 8 or "F" not in "".join([x.result, *x.operands]))
    ]


def expressions(forms, bits, seed, constant_share, chained_share=0):
    writer = Writer(Random(seed), bits, constant_share, chained_share)
    for form in forms:
        writer.store(*writer.apply(form))
    return writer.module()


class Writer:
    def __init__(self, random, bits, constant_share, chained_share):
        self.random, self.bits = random, bits
        self.constant_share, self.chained_share = constant_share, chained_share
        self.ids, self.declarations, self.interface, self.body = count(), {}, [], []
        self.values = {}  # by type

    def module(self):
        """The work is in a function of its own, so that `main` must be written anew."""
        capabilities = ("Shader", "Int8", "Int16", "Int64", "Float16", "Float64")
        lines = [
            *(f"OpCapability {name}" for name in capabilities),
            '%std = OpExtInstImport "GLSL.std.450"; OpMemoryModel Logical GLSL450',
            f'OpEntryPoint Vertex %main "main" {" ".join(self.interface)}',
            "%void = OpTypeVoid; %action = OpTypeFunction %void",
            *(f"{id_} = Op{text}" for id_, text in self.declarations.items()),
            "%work = OpFunction %void None %action; %start = OpLabel",
            *self.body,
            "OpReturn; OpFunctionEnd; %main = OpFunction %void None %action; %entry = OpLabel",
            "%call = OpFunctionCall %void %work; OpReturn; OpFunctionEnd",
        ]
        return "\n".join(lines).replace(";", "\n")

    def declare(self, text, id_=None):
        id_ = id_ or f"%d{next(self.ids)}"
        self.declarations[id_] = text
        return id_

    def emit(self, name, type_, *operands):
        self.body.append(
            f"{(id_ := f'%t{next(self.ids)}')} = Op{name} {self.type(type_)} {' '.join(operands)}"
        )
        self.values.setdefault(type_, []).append(id_)
        return id_

    def type(self, type_):
        kind, bits, shape = type_
        if shape != "1":
            text = f"{'Matrix' if shape == 'M' else 'Vector'} {self.type(type_.parts[0])} {len(type_.parts)}"
        else:
            text = {"b": "Bool", "f": f"Float {bits}", "s": f"Int {bits} 1", "u": f"Int {bits} 0"}[kind]
        return self.declare(f"Type{text}", str(type_))

    def variable(self, type_, storage):
        pointer = self.declare(f"TypePointer {storage} {self.type(type_)}", f"{type_}_{storage}")
        self.interface.append(self.declare(f"Variable {pointer} {storage}"))
        return self.interface[-1]

    def constant(self, type_, number=None):
        if type_.shape != "1":
            parts = " ".join(self.constant(part, number) for part in type_.parts)
            return self.declare(f"ConstantComposite {self.type(type_)} {parts}")
        if type_.kind == "b":
            return self.declare(f"Constant{self.random.choice((True, False))} {self.type(type_)}")
        return self.declare(
            f"Constant {self.type(type_)} {self.literal(type_) if number is None else number}"
        )

    def literal(self, type_):
        random, half = self.random, 1 << type_.bits - 1
        if type_.kind == "f":
            beyond = np.finfo(f"float{type_.bits}").maxexp
            specials = (f"0x1.8p+{beyond}", f"0x1p+{beyond}", f"-0x1p+{beyond}", "-0.0", "0.0", "1.0")
            return random.choice(specials) if random.random() < 0.2 else random.randint(-14, 14) / 4
        number = random.choice((*[random.randint(-7, 9)] * 5, half, half - 1, random.randrange(2 * half)))
        return (number + half) % (2 * half) - half if type_.kind == "s" else number % (2 * half)

    def operand(self, type_):
        if type_ in self.values and self.random.random() < self.chained_share:
            return self.random.choice(self.values[type_][-3:])
        if self.random.random() < self.constant_share:
            return self.constant(type_)
        if type_.kind == "b":  # which no input can be
            number = type_._replace(kind="s", bits=self.bits)
            return self.emit("SLessThan", type_, self.operand(number), self.operand(number))
        return self.emit("Load", type_, self.variable(type_, "Input"))

    def apply(self, form):
        choose = self.random.choice
        shape, sign = choose("112"), choose("su")

        def type_of(letter, own_shape=shape):
            kind = {"I": choose("su"), "T": sign, "W": "u"}.get(letter.upper(), letter.lower())
            widths = [x for x in (8, 16, 32, 64) if x > 8 or kind != "f"]
            if form.name.endswith("Convert"):
                widths.remove(self.bits)
            bits = {"B": 1, "W": 32}.get(letter, self.bits if letter.isupper() else choose(widths))
            return Type(kind, bits, own_shape)

        type_, operands = type_of(*form.result), [self.operand(type_of(*x)) for x in form.operands]
        name, *first = ("ExtInst", "%std", form.name) if form.is_extended else (form.name,)
        return self.emit(name, type_, *first, *operands), type_

    def store(self, value, type_):
        if type_.kind == "b":
            type_ = type_._replace(kind="u", bits=32)
            value = self.emit("Select", type_, value, self.constant(type_, 1), self.constant(type_, 0))
        self.body.append(f"OpStore {self.variable(type_, 'Output')} {value}")
