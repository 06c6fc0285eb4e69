"""Runs one invocation of a SPIR-V module on seeded inputs, and compares what two modules do.

It works from the text of spirv-dis, and shares no code with the product. Values are as in `spirv_arithmetic`.
"""

from random import Random
from typing import NamedTuple

import numpy as np

from tests.support.khronos import disassembled
from tests.support.spirv_arithmetic import bits_of, computed, converted, each, flat, signed

RUNS = 8
MOST_BLOCKS = 50_000  # in one run
_DIVISIONS = ("SDiv", "UDiv", "SRem", "SMod", "UMod")
_SEEN_OUTSIDE = ("Output", "Uniform", "StorageBuffer", "Workgroup")


class Type(NamedTuple):
    dtype: type | None = None  # of its numbers, if they are all alike
    parts: tuple = ()


class Instruction(NamedTuple):
    result: str | None
    name: str
    operands: list[str]  # which start with the type of the result, if it has one


class Pointer(NamedTuple):
    variable: object
    path: tuple = ()


class Behaviour(NamedTuple):
    """What one run did that can be observed from outside."""

    seen: list  # each effect, with what had been stored by then. Stores between two effects may be merged.
    samples: set  # which may be merged or dropped, but never added
    undefined_behaviour: set  # a description of each kind that the run met

    @property
    def is_defined(self):
        return not self.undefined_behaviour and not any(None in stored.values() for _, stored in self.seen)


class Ended(Exception):
    pass


class Module:
    """A module's types, constants, variables and functions, parsed from its disassembly."""

    def __init__(self, data):
        self.types, self.constants, self.variables, self.functions = {}, {}, {}, {}
        for line in disassembled(data, "--raw-id").splitlines():
            result, _, text = line.rpartition(" = ")
            name, *operands = text.split()
            if name == "OpEntryPoint":
                self.entry = operands[1]
            elif name == "OpFunction":
                block, blocks = self.functions[result] = [], {}  # the first has the parameters
            elif name == "OpLabel":
                block = blocks[result] = []
            elif self.functions:
                block.append(Instruction(result, name[2:], operands))
            elif result:
                self._declare(result, name[2:], *operands)

    def _declare(self, id_, name, first=None, *rest):
        types, constants = self.types, self.constants
        match name:
            case "TypeBool":
                types[id_] = Type(np.bool_)
            case "TypeInt" | "TypeFloat":
                types[id_] = Type(getattr(np, f"{'uint' if name == 'TypeInt' else 'float'}{first}"))
            case "TypeVector" | "TypeMatrix" | "TypeArray":
                count = int(constants.get(rest[0], rest[0]))
                types[id_] = Type(types[first].dtype, (types[first],) * count)
            case "TypeStruct":
                types[id_] = Type(None, tuple(types[x] for x in (first, *rest)))
            case "TypePointer":
                types[id_] = types[rest[0]]
            case "TypeImage" | "TypeSampledImage":
                types[id_] = Type(np.uint32)
            case "Constant":
                constants[id_] = _number(rest[0], types[first].dtype)
            case "ConstantTrue" | "ConstantFalse":
                constants[id_] = np.bool_(name == "ConstantTrue")
            case "ConstantComposite":
                constants[id_] = tuple(constants[x] for x in rest)
            case "ConstantNull" | "Undef":
                constants[id_] = _filled(types[first], lambda dtype: None if name == "Undef" else dtype(0))
            case "Variable":
                self.variables[id_] = types[first], *rest


def _number(text, dtype):
    if issubclass(dtype, np.integer):
        return converted(int(text), dtype)
    if text.endswith(f"p+{np.finfo(dtype).maxexp}"):
        return dtype("nan" if "." in text else text.partition("0x")[0] + "inf")
    return dtype(float.fromhex(text) if "0x" in text else text)


def _filled(type_, scalar=lambda _: None):
    return tuple(_filled(x, scalar) for x in type_.parts) if type_.parts else scalar(type_.dtype)


def _random_value(type_, *seed):
    """Mostly small numbers, which take branches both ways."""
    random = Random(str(seed))

    def scalar(dtype):
        if random.random() < 0.85:
            number = random.choice((0, 1, *range(-4, 10)))
            return converted(number if issubclass(dtype, np.integer) else number / 4, dtype)
        if issubclass(dtype, np.floating):
            return dtype(random.choice((np.nan, np.nan, np.inf, -np.inf, -0.0, 0.1, 1000)))
        half = 1 << bits_of(dtype()) - 1
        return dtype(random.choice((half, half - 1, random.randrange(2 * half))))

    return _filled(type_, scalar)


def _part(value, path):
    for at in path:
        value = value[at]
    return value


def _replaced(value, path, new):
    if not path:
        return new
    at, *rest = path
    return (*value[:at], _replaced(value[at], rest, new), *value[at + 1 :])


def _shown(x):
    """So that NaN is equal to itself, and the zeros differ."""
    return None if x is None else repr(x.item())


def _chosen(condition, yes, no):
    if isinstance(yes, tuple):
        conditions = condition if isinstance(condition, tuple) else [condition] * len(yes)
        return tuple(map(_chosen, conditions, yes, no))
    return None if condition is None else yes if condition else no


def _decided_by(winner, values):
    """`false && x` is defined, whatever x is."""
    if isinstance(values[0], tuple):
        return tuple(_decided_by(winner, x) for x in zip(*values))
    if any(x is not None and x == winner for x in values):
        return np.bool_(winner)
    return None if any(x is None for x in values) else np.bool_(not winner)


def _truncated(x, dtype, is_signed):
    count = 1 << bits_of(dtype())
    low = -count // 2 if is_signed else 0
    return converted(int(x), dtype) if low - 1 < float(x) < low + count else None


class Machine:
    """An interpreter for one invocation, with inputs that follow from a seed."""

    def __init__(self, module, seed):
        self.module, self.seed = module, seed
        self.behaviour, self.blocks_left = Behaviour([], set(), set()), MOST_BLOCKS
        self.globals, self.memory, self.outside = dict(module.constants), {}, {}
        for id_, (type_, storage, *initial) in module.variables.items():
            # In every other run, buffers of one shape are one buffer.
            key = type_ if storage in ("Uniform", "StorageBuffer") and seed % 2 else id_
            self.globals[id_] = Pointer(key)
            if storage == "Private":
                self.memory[key] = module.constants[initial[0]] if initial else _filled(type_)
            else:
                self.memory[key] = _random_value(type_, seed, key)
            if storage in _SEEN_OUTSIDE:
                self.outside[key] = type_, storage, self.memory[key]

    def run(self):
        try:
            with np.errstate(all="ignore"):
                self.call(self.module.entry, [])
            self.effect("end")
        except Ended:
            pass
        return self.behaviour

    def effect(self, what, hidden=()):
        stored = {
            (key, at): _shown(new)
            for key, (_, storage, before) in self.outside.items()
            for at, (old, new) in enumerate(zip(flat(before), flat(self.memory[key])))
            if storage not in hidden and _shown(old) != _shown(new)
        }
        self.behaviour.seen.append((what, stored))

    def let_others_write(self):
        for key, (type_, storage, _) in self.outside.items():
            if storage in ("Workgroup", "StorageBuffer"):
                self.memory[key] = _random_value(type_, self.seed, key, len(self.behaviour.seen))
                self.outside[key] = type_, storage, self.memory[key]

    def stop(self, reason):
        self.behaviour.undefined_behaviour.add(reason)
        raise Ended

    def call(self, function, args):
        parameters, blocks = self.module.functions[function]
        values = self.globals | {x.result: arg for x, arg in zip(parameters, args)}
        previous, label = None, next(iter(blocks))
        while self.blocks_left:
            self.blocks_left -= 1
            phis = {x.result: x.operands for x in blocks[label] if x.name == "Phi"}
            values |= {id_: values[pairs[pairs.index(previous) - 1]] for id_, pairs in phis.items()}
            for result, name, operands in blocks[label]:
                match name, [values.get(x, x) for x in operands]:
                    case "Phi" | "SelectionMerge" | "LoopMerge" | "FunctionEnd" | "Line" | "NoLine", _:
                        pass
                    case "BranchConditional" | "Switch", (None, *_):
                        self.stop("a branch on an undefined value")
                    case "Branch", (target,):
                        previous, label = label, target
                    case "BranchConditional", (condition, yes, no, *_):
                        previous, label = label, yes if condition else no
                    case "Switch", (selector, default, *cases):
                        literals = (converted(int(x), type(selector)) for x in cases[::2])
                        previous, label = label, dict(zip(literals, cases[1::2])).get(selector, default)
                    case "Return" | "ReturnValue", returned:
                        return next(iter(returned), None)
                    case _, given if result:
                        values[result] = self.value(name, self.module.types.get(given[0]), given[1:])
                    case _, given:
                        self.act(name, given)
        return self.stop("an endless loop")

    def act(self, name, args):
        match name, args:
            case "Store", (None, _):
                self.stop("a store out of range")
            case "Store", ((variable, path), value):
                self.memory[variable] = _replaced(self.memory[variable], path, value)
            case "ControlBarrier" | "MemoryBarrier", _:
                self.effect(name)
                self.let_others_write()
            case "Kill" | "TerminateInvocation" | "DemoteToHelperInvocation", _:
                self.effect("Kill", hidden=["Output"])
                raise Ended
            case "Unreachable", _:
                self.stop("OpUnreachable")
            case _:
                raise NotImplementedError(name)

    def value(self, name, type_, args):
        match name, args:
            case "Variable", (_, *initial):
                self.memory[key := object()] = initial[0] if initial else _filled(type_)
                return Pointer(key)
            case "Undef", _:
                return _filled(type_)
            case "Load" | "AccessChain", (None, *_):
                return _filled(type_) if name == "Load" else None
            case "Load", ((variable, path),):
                return _part(self.memory[variable], path)
            case "AccessChain", ((variable, path), *indices):
                for index in indices:
                    if not self.is_in_range(index, _part(self.memory[variable], path)):
                        return None
                    path += (int(index),)
                return Pointer(variable, path)
            case "FunctionCall", (function, *given):
                return self.call(function, given)
            case "AtomicIAdd", (pointer, _, _, amount):
                old = self.value("Load", type_, [pointer])
                self.act("Store", [pointer, self.value("IAdd", type_, [old, amount])])
                self.effect(name, hidden=["Output"])
                return old
            case "ImageSampleImplicitLod", (image, coordinates, *_):
                self.behaviour.samples.add(sample := tuple(map(_shown, (image, *coordinates))))
                return _filled(type_) if None in sample else _random_value(type_, sample)
            case "ExtInst", (_, extended, *given):
                return self.value(extended, type_, given)
            case "VectorExtractDynamic", (vector, index):
                return vector[index] if self.is_in_range(index, vector) else None
            case "VectorInsertDynamic", (vector, new, index):
                return (
                    _replaced(vector, [int(index)], new)
                    if self.is_in_range(index, vector)
                    else _filled(type_)
                )
        value = _pure(name, type_, args)
        if name in _DIVISIONS and any(x is None for x in flat(value)):
            self.behaviour.undefined_behaviour.add("an undefined division")
        return value

    def is_in_range(self, index, whole):
        if index is None or not 0 <= signed(index) < len(whole):
            self.behaviour.undefined_behaviour.add("an index out of range")
            return False
        return True


def _pure(name, type_, args):
    dtype = type_.dtype
    match name, args:
        case "CopyObject" | "CopyLogical", (value,):
            return value
        case "CompositeConstruct", _:
            return tuple(args if len(args) == len(type_.parts) else flat(tuple(args)))
        case "CompositeExtract", (whole, *path):
            return _part(whole, map(int, path))
        case "CompositeInsert", (new, whole, *path):
            return _replaced(whole, [int(x) for x in path], new)
        case "VectorShuffle", (a, b, *components):
            return tuple(dict(enumerate(a + b)).get(int(x)) for x in components)
        case "Select", _:
            return _chosen(*args)
        case "LogicalAnd" | "LogicalOr", _:
            return _decided_by(name == "LogicalOr", args)
        case "All" | "Any", (vector,):
            return _decided_by(name == "Any", vector)
        case "Bitcast", (value,):  # which pattern a NaN has is the hardware's choice
            return each(lambda x: x.view(dtype) if x == x else None)(value)
        case "ConvertFToS" | "ConvertFToU", (value,):
            return each(lambda x: _truncated(x, dtype, name == "ConvertFToS"))(value)
    value = computed(name, args)
    return _filled(type_) if value is None else converted(value, dtype)


def behaviours(data, runs=RUNS):
    """Run a module once for each seed."""
    module = Module(data)
    return [Machine(module, seed).run() for seed in range(runs)]


def difference(old_runs, new_runs):
    """Describe the first difference between two lists of runs. What was undefined may become anything."""
    for seed, (old, new) in enumerate(zip(old_runs, new_runs, strict=True)):
        if new.undefined_behaviour and not old.undefined_behaviour:
            return f"run {seed} now meets {min(new.undefined_behaviour)}"
        if old.is_defined and new.samples - old.samples:
            return f"run {seed} takes a new sample"
        for at, (effect, stored) in enumerate(old.seen):
            new_effect, new_stored = new.seen[at] if at < len(new.seen) else ("nothing", {})
            if new_effect != effect:
                return f"run {seed} has {new_effect} for {effect}"
            for place in stored | new_stored:
                before, after = (x.get(place, "what it held") for x in (stored, new_stored))
                if before is not None and before != after:
                    return f"run {seed} leaves {after} for {before} in {place}, at {effect}"
    return None
