"""Any bytes give a result or a located error, and what the optimiser does not know passes through."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewriter
from rewriter.spirv.grammar import INSTRUCTIONS
from rewriter.spirv.instruction import words_of
from tests.support.spirv_words import Assembly, instructions_in, packed, shader, unpacked

UNKNOWN = 9999  # as an opcode, and in every enumeration
FUNCTION, PRIVATE = "StorageClass.Function", "StorageClass.Private"


def optimised(data, rules=()):
    return rewriter.optimize(data, filename="a.spv", rules=rules, default_rules=False)


def refusal(data):
    with pytest.raises(rewriter.SourceError) as caught:
        optimised(data)
    return caught.value.word, caught.value.message


def every(name, data):
    """The operands of each instruction of this kind."""
    return [rest for first, *rest in instructions_in(unpacked(data)) if first & 0xFFFF == INSTRUCTIONS[name]]


def function(name, body=""):
    return f"Function %void %{name} 0 %action; Label %{name}_start; {body}; Return; FunctionEnd;"


def repeated(pattern, count):
    """With `{n}` counting from 1, and `{m}` one behind."""
    return "".join(pattern.format(n=m + 1, m=m) + ";" for m in range(count))


def with_word(at, word):
    return packed([*SAMPLE.words[:at], word, *SAMPLE.words[at + 1 :]])


def peak_memory(action):
    optimised(SAMPLE.data)  # imports and rules are not the module's doing
    tracemalloc.start()
    try:
        return action(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


SAMPLE = shader(
    """
    Branch %head; Label %head; Phi %uint %i %0 %start %next %step; Phi %float %sum %x %start %more %step
    ULessThan %bool %goes_on %i %2; LoopMerge %end %step 0; BranchConditional %goes_on %step %end
    Label %step; FunctionCall %float %more %twice %sum; IAdd %uint %next %i %2; Branch %head
    Label %end; ConvertFToU %uint %k %sum; SelectionMerge %after 0; Switch %k %after 3 %case
    Label %case; AccessChain %private %item %table %k; Store %item %sum; Load %array %all %table
    CompositeExtract %float %last %all 1; CompositeConstruct %vec2 %v %last %x; Dot %float %dot %v %v
    !ExtInst %float %sine %std 13 %dot; Store %out %sine; Return; Label %after
    """,
    preamble="ExtInstImport %std 'GLSL.std.450'",
    annotations="Name %twice 'twice'; Decorate %dot Decoration.NoContraction",
    declarations=f"""
    TypeVector %vec2 %float 2; TypeArray %array %float %2; ConstantComposite %array %ones %one %one
    TypePointer %to_array {PRIVATE} %array; TypePointer %private {PRIVATE} %float
    Variable %to_array %table {PRIVATE} %ones; TypeFunction %unary %float %float
    """,
    functions=f"""
    Function %float %twice 0 %unary; FunctionParameter %float %p; Label %entry
    Variable %local %copy {FUNCTION}; Store %copy %p; Load %float %q %copy; FAdd %float %r %p %q
    ReturnValue %r; FunctionEnd
    """,
)


def test_every_truncation_is_refused_at_a_word_that_is_there():
    for size in range(len(SAMPLE.data)):
        word, message = refusal(SAMPLE.data[:size])
        assert 0 <= word <= size // 4
        if size > 4 and size % 4:
            assert (word, message) == (size // 4, "the module ends in the middle of a word")


@pytest.mark.parametrize(
    ("data", "word", "message"),
    [
        (with_word(0, 0), 0, "it does not start with SPIR-V's magic number"),
        (with_word(1, 0x20000), 1, "0x00020000 is no version of SPIR-V"),
        (with_word(3, 1), 8, "the id 1 is not between 0 and the bound, 1"),
        (with_word(4, 1), 4, "this word is reserved, and must be 0"),
        (with_word(5, 17), 5, "an instruction has a word count of 0"),
        (SAMPLE.data[:12], 3, "the module ends inside its header"),
        (SAMPLE.data[:20], 5, "the module ends without an OpMemoryModel"),
        (SAMPLE.data[:24], 5, "OpCapability has 2 words, but the module ends after 1"),
        (SAMPLE.data[:-4], len(SAMPLE.words) - 1, "the module ends inside a function"),
        (Assembly("Capability 1; MemoryModel 0 1").data, 10, "the module ends without an OpEntryPoint"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_errors_of_the_whole_module(data, word, message):
    assert refusal(data) == (word, message)


VECTOR = "TypeVector %vec2 %float 2; ConstantNull %vec2 %v;"
# The message, the module, and how far into the marked instruction the error lies.
ERRORS = [
    ("OpFAdd lacks an operand", shader("!FAdd %float %y %x"), 3),
    ("OpFNegate has too many operands", shader("!FNegate %float %y %x %x"), 4),
    ("the id 0 is not between", shader("!FNegate %float %y 0"), 3),
    ("OpName lacks an operand", shader(annotations="!Name %x 0x41414141"), 2),
    ("is not an extended instruction set", shader("!ExtInst %float %y %one 13 %x"), 3),
    ("cannot be its own operation", shader(declarations="!SpecConstantOp %uint %s" + " 52" * 20_000), 3),
    ("is defined twice", shader("!FNegate %float %x %one"), 0),
    ("is used here, but never defined", shader("!FNegate %float %y %nothing"), 0),
    ("cannot stand inside a function", shader("!TypeInt %int 32 1"), 0),
    ("cannot stand outside a function", shader(declarations="!FNegate %float %y %one"), 0),
    ("cannot stand after a function", shader(functions="!TypeInt %int 32 1"), 0),
    ("is not a function", shader(modes="!EntryPoint 4 %one 'other'"), 0),
    ("is not a decoration group", shader(annotations="!GroupDecorate %one %x"), 0),
    ("is not a type", shader(declarations="!TypeStruct %s %s"), 0),
    ("is not a pointer type", shader(declarations="!TypeForwardPointer %s 5349; TypeStruct %s %s"), 0),
    ("needs at least two components", shader(declarations="!TypeVector %v %float 0"), 0),
    ("cannot be made of", shader(declarations="!TypeMatrix %m %float 2"), 0),
    ("length must be a constant", shader(declarations="!TypeArray %a %float %in"), 0),
    ("do not make its type", shader("Store %out %c", declarations="!Constant %float %c 1 2"), 0),
    ("do not make its type", shader("!CompositeConstruct %vec2 %w %x", declarations=VECTOR), 0),
    (
        "do not make its type",  # at once, and not at the far end of the chain
        shader(
            "CopyObject %a %y %last",
            declarations="TypeStruct %a %float; TypeStruct %b %float; ConstantNull %b %b0;"
            + repeated("ConstantComposite %a %a{n} %b{m}; ConstantComposite %b %b{n} %a{n}", 2000)
            + "!ConstantComposite %a %last %b2000",
        ),
        0,
    ),
    (
        "is not a constant that has been declared",
        shader("CopyObject %s %y %c", declarations="TypeStruct %s %float; !ConstantComposite %s %c %c"),
        0,
    ),
    (
        "starts with a value of another type",
        shader("Store %g %x", declarations=f"TypePointer %p {PRIVATE} %float; !Variable %p %g {PRIVATE} %0"),
        0,
    ),
    ("is not a pointer", shader(f"!Variable %float %y {FUNCTION}"), 0),
    ("does not have the type", shader(functions="!Function %float %f 0 %action; FunctionEnd"), 0),
    (
        "stands outside a block",
        shader("FunctionCall %void %c %f", functions=function("f").replace("Label", "!Nop; Label")),
        0,
    ),
    ("has no instruction that ends it", shader("!FNegate %float %y %x; Label %next"), 0),
    ("cannot stand in the middle of a block", shader("!Return"), 0),
    ("is not a block of this function", shader("!Branch %one; Label %next"), 0),
    ("has no value for the block", shader("Branch %next; Label %next; !Phi %float %y %x %next"), 0),
    ("which is not a value", shader("!FNegate %float %y %float"), 0),
    ("where it has not been computed", shader("!FNegate %float %y %y"), 0),
    ("which has the wrong type", shader("!Store %out %0"), 0),
    ("has operands of the wrong types", shader("!FAdd %float %y %x %0"), 0),
    ("asks for part 2", shader("!CompositeExtract %float %y %v 2", declarations=VECTOR), 0),
    ("asks for components", shader("!VectorShuffle %vec2 %y %v %v 0 4", declarations=VECTOR), 0),
    ("not a function that can be called", shader("!FunctionCall %void %c %one"), 0),
    ("has the wrong arguments", shader("!FunctionCall %void %c %f %x", functions=function("f")), 0),
]


@pytest.mark.parametrize(("message", "module", "offset"), ERRORS, ids=[row[0] for row in ERRORS])
def test_an_invalid_instruction_is_located(message, module, offset):
    word, said = refusal(module.data)
    assert message in said
    assert word == module.marked + offset


def test_the_command_names_the_word_and_writes_nothing(command, tmp_path):
    source, output = tmp_path / "a.spv", tmp_path / "b.spv"
    source.write_bytes(SAMPLE.data[: 4 * (SAMPLE.marked + 2)])
    run = command("optimize", source, "-o", output, "--no-default-rules")
    assert (run.status, run.out) == (2, "")
    assert f"word {SAMPLE.marked}: error: OpExtInst has 6 words, but the module ends after 2" in run.err
    assert list(tmp_path.iterdir()) == [source]


def test_a_huge_bound_allocates_nothing():
    result, peak = peak_memory(lambda: optimised(with_word(3, 0xFFFFFFFF)))
    assert result.data == optimised(SAMPLE.data).data
    assert peak < 2 << 20


def test_a_huge_word_count_allocates_nothing():
    data = with_word(5, 0xFFFF << 16 | INSTRUCTIONS["Capability"])
    (word, message), peak = peak_memory(lambda: refusal(data))
    assert (word, "has 65535 words" in message) == (5, True)
    assert peak < 0xFFFF  # less than a byte for each word claimed


HUGE_TYPES = {
    "a long array": "Constant %uint %n 0xFFFFFFFF; TypeArray %huge %float %n",
    "structs of arrays": "Constant %uint %n 1024; TypeArray %s0 %float %n;"
    + repeated("TypeStruct %s{n} %s{m} %s{m}", 9)
    + "TypeStruct %huge %s9",
}


@pytest.mark.parametrize("declarations", HUGE_TYPES.values(), ids=HUGE_TYPES)
def test_a_huge_constant_is_not_listed(declarations):
    module = shader(
        "Store %shared %null",
        declarations=f"""{declarations}; ConstantNull %huge %null
        TypePointer %p StorageClass.Workgroup %huge; Variable %p %shared StorageClass.Workgroup""",
    )
    result, peak = peak_memory(lambda: optimised(module.data))
    assert peak < 1 << 20
    assert [module.ids["%shared"], module.ids["%null"]] in every("Store", result.data)


def test_functions_share_one_allowance_for_inlining(monkeypatch):
    monkeypatch.setattr("rewriter.driver.formats.spirv.MOST_GROWTH", 100)
    monkeypatch.setattr("rewriter.driver.formats.spirv.MOST_MODULE_GROWTH", 100)
    doubling = function("f{n}", "FunctionCall %void %a{n} %f{m}; FunctionCall %void %b{n} %f{m}")
    module = shader(
        "FunctionCall %void %c %f40", functions=function("f0", "Kill; Label %dead") + repeated(doubling, 40)
    )
    assert len(every("FunctionCall", optimised(module.data).data)) < 150


def test_big_endian_comes_back_big_endian():
    little, big = (optimised(packed(SAMPLE.words, order)) for order in "<>")
    assert big.rewritten == ["main"]
    assert unpacked(big.data, ">") == unpacked(little.data)


@st.composite
def mutants(draw):
    instructions = instructions_in(SAMPLE.words)
    positions = st.integers(0, len(instructions) - 3)
    words = st.integers(0, SAMPLE.words[3]) | st.sampled_from([64, UNKNOWN, 1 << 31, 0xFFFFFFFF])
    for _ in range(draw(st.integers(1, 2))):
        at = draw(positions)
        first, *rest = instructions[at]
        opcode, slot = first & 0xFFFF, draw(st.integers(0, len(rest)))
        match draw(st.sampled_from(["replace", "replace", "insert", "opcode", "delete", "copy", "move"])):
            case "replace":
                rest[slot : slot + 1] = [draw(words)]
            case "insert":
                rest.insert(slot, draw(words))
            case "opcode":
                opcode = draw(st.integers(0, 260))
            case change:
                if change != "copy":
                    del instructions[at]
                if change != "delete":
                    instructions.insert(draw(positions), [first, *rest])
                continue
        instructions[at] = [1 + len(rest) << 16 | opcode, *rest]
    return packed(SAMPLE.words[:5] + [word for x in instructions for word in x], draw(st.sampled_from("<>")))


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(mutants())
def test_a_mutant_gives_a_module_or_a_located_error(data):
    try:
        result = optimised(data)
    except rewriter.SourceError as error:
        assert 0 <= error.word <= len(data) // 4
    else:
        assert result.data[:12] == data[:12]


def calling_odd(body, **sections):
    """`main` has something to gain, and calls `odd`, which would have too."""
    sections["annotations"] = f"Name %odd 'odd'; {sections.get('annotations', '')}"
    return shader(
        "FunctionCall %void %call %odd; FNegate %float %dead %x",
        functions=function("odd", f"FNegate %float %unused %one; {body}") + sections.pop("functions", ""),
        **sections,
    )


NOT_UNDERSTOOD = {
    "an opcode": calling_odd(f"!{UNKNOWN} %float %y 7"),
    "memory flags": calling_odd("!Load %float %y %in 0x40000000 7"),
    "loop flags": calling_odd("Branch %h; Label %h; !LoopMerge %e %h 0x8000 7; Branch %h; Label %e"),
    "an extended set": calling_odd("!ExtInst %float %y %set 1 7", preamble="ExtInstImport %set 'Future'"),
}


@pytest.mark.parametrize("module", NOT_UNDERSTOOD.values(), ids=NOT_UNDERSTOOD)
def test_a_function_that_is_not_understood_comes_back_word_for_word(module):
    result = optimised(module.data)
    assert [(x.function, x.word) for x in result.notes] == [("odd", module.marked)]
    assert "does not understand" in result.notes[0].message
    start = module.data.rindex(packed([5 << 16 | INSTRUCTIONS["Function"]]))
    assert result.data.endswith(module.data[start:])
    assert result.rewritten == ["main"]
    assert (len(every("FunctionCall", result.data)), len(every("FNegate", result.data))) == (1, 1)


def test_whatever_an_unknown_instruction_might_name_is_kept():
    module = calling_odd(
        f"{UNKNOWN} %int %its_result %seven %global %callback 0xFFFFFFFF",
        declarations=f"""TypeInt %int 32 1; Constant %uint %seven 7; Constant %uint %eight 8
        TypePointer %p {PRIVATE} %float; Variable %p %global {PRIVATE}""",
        functions=function("callback"),
    )
    ids, data = module.ids, optimised(module.data).data
    assert [ids["%int"], 32, 1] in every("TypeInt", data)
    assert [x[-1] for x in every("Constant", data) if x[0] == ids["%uint"]] == [7]
    assert ids["%global"] in [x[1] for x in every("Variable", data)]
    assert ids["%callback"] in [x[1] for x in every("Function", data)]
    assert [ids["%its_result"]] not in every("Label", data)  # which are the new ids
    assert ids["%its_result"] < unpacked(data)[3] < 100


def test_an_unknown_instruction_may_read_and_write_any_global():
    module = shader(
        "Store %g %x; FunctionCall %void %c %odd; Load %float %y %g; Store %out %y; Return; Label %dead",
        declarations=f"TypePointer %p {PRIVATE} %float; Variable %p %g {PRIVATE}",
        functions=function("odd", str(UNKNOWN)),
    )
    result = optimised(module.data)
    assert result.rewritten == ["main"]
    assert module.ids["%g"] in [x[0] for x in every("Store", result.data)]
    assert module.ids["%g"] in [x[2] for x in every("Load", result.data)]


def test_a_decoration_may_name_the_result_of_an_unknown_instruction():
    module = shader(
        "!DPdx %float %y %x",
        annotations="DecorateId %y Decoration.UniformId %its_result",
        functions=function("odd", f"{UNKNOWN} %uint %its_result"),
    )
    assert [(x.function, x.word) for x in optimised(module.data).notes] == [("main", module.marked)]


def test_an_unknown_decoration_on_the_way_to_the_position_leaves_the_function():
    module = shader(
        "!AccessChain %output %position %block %0; Store %position %x",
        annotations=f"MemberDecorate %s 0 Decoration.BuiltIn BuiltIn.Position; Decorate %position {UNKNOWN}",
        declarations="""TypeStruct %s %float; TypePointer %p StorageClass.Output %s
        Variable %p %block StorageClass.Output""",
    )
    assert [(x.function, x.word) for x in optimised(module.data).notes] == [("main", module.marked)]


LEFT_WHOLE = {
    f"opcode {UNKNOWN} outside a function": shader(declarations=f"!{UNKNOWN} %t %float"),
    "OpenCL's kernels": Assembly(
        "!Capability Capability.Kernel; Capability Capability.Linkage; MemoryModel 1 2"
    ),
    "calls itself": shader(functions="!" + function("f", "FunctionCall %void %c %f")),
    "as deeply nested": shader(
        declarations="TypeStruct %s0;" + repeated("TypeStruct %s{n} %s{m}", 63) + "!TypeStruct %s %s63"
    ),
    "decoration groups are too large": shader(
        annotations=f"Decorate %g {UNKNOWN}{' 0' * 1000}; DecorationGroup %g; !GroupDecorate %g{' %x' * 1000}"
    ),
    "an instruction between functions": shader(
        preamble="ExtInstImport %set 'NonSemantic.Future'",
        functions="ExtInst %void %a %set 1;" + function("f", "!ExtInst %void %b %set 1 %a"),
    ),
}


@pytest.mark.parametrize(("why", "module"), LEFT_WHOLE.items(), ids=LEFT_WHOLE)
def test_a_module_that_cannot_be_taken_apart_comes_back_unchanged(why, module):
    result = optimised(module.data)
    assert result.data == module.data
    assert [(x.function, x.word, why in x.message) for x in result.notes] == [("", module.marked, True)]


def test_a_later_version_comes_back_unchanged():
    data = with_word(1, 0x10700)
    result = optimised(data)
    assert result.data == data
    assert [str(x) for x in result.notes] == [
        "a.spv: word 1: note: the module is left as written: "
        "it uses SPIR-V 1.7, which the optimiser does not understand"
    ]


def test_a_name_that_outgrows_its_instruction_leaves_the_module_unchanged():
    """Each byte that is not UTF-8 is read as a character of three."""
    module = shader(
        f"""Variable %p %v {FUNCTION}; ConvertFToU %uint %i %x; AccessChain %local %item %v %i; Store %item %x
        AccessChain %local %first %v %0; Load %float %y %first; Store %out %y; Return; Label %dead""",
        annotations="Name %v" + " 0xFFFFFFFF" * 22_000 + " 0",
        declarations=f"TypeArray %a %float %2; TypePointer %p {FUNCTION} %a",
    )
    result = optimised(module.data)
    assert result.data == module.data
    assert "OpName would be too long" in result.notes[0].message


def test_a_library_may_be_empty():
    module = Assembly("Capability Capability.Shader; Capability Capability.Linkage; MemoryModel 0 1")
    assert optimised(module.data).data == module.data


def test_unknown_extensions_and_capabilities_stay():
    result = optimised(
        shader("FNegate %float %dead %x", preamble=f"Capability {UNKNOWN}; Extension 'SPV_x'").data
    )
    assert result.rewritten == ["main"]
    assert [UNKNOWN] in every("Capability", result.data)
    assert every("Extension", result.data) == [list(words_of("SPV_x"))]


def test_an_unknown_decoration_keeps_its_instruction_and_what_it_might_name():
    module = shader("FNegate %float %y %x; FNegate %float %dead %x", annotations=f"Decorate %y {UNKNOWN} %2")
    data = optimised(module.data).data
    [(_, negated, _)] = every("FNegate", data)
    assert [negated, UNKNOWN, module.ids["%2"]] in every("Decorate", data)
    assert module.ids["%2"] in [x[1] for x in every("Constant", data)]


@pytest.mark.parametrize(
    ("storage", "annotation", "loads"),
    [(PRIVATE, "", 0), (PRIVATE, f"Decorate %g {UNKNOWN}", 2), (UNKNOWN, "", 2)],
)
def test_a_variable_of_an_unknown_kind_is_read_as_often_as_written(storage, annotation, loads):
    module = shader(
        """AccessChain %to_item %item %g %0; Store %item %x; Load %float %a %item; Load %float %b %item
        FAdd %float %y %a %b; Store %out %y; Return; Label %dead""",
        annotations=annotation,
        declarations=f"""TypeArray %array %float %2; TypePointer %to_item {storage} %float
        TypePointer %p {storage} %array; Variable %p %g {storage}""",
    )
    result = optimised(module.data)
    assert result.rewritten == ["main"]
    assert sum(x[2] != module.ids["%in"] for x in every("Load", result.data)) == loads


@pytest.mark.parametrize(("mode", "sines"), [("ExecutionMode.DepthReplacing", 0), (f"{UNKNOWN} 32", 1)])
def test_an_unknown_execution_mode_stays_and_makes_floats_strict(mode, sines, tmp_path):
    rules = tmp_path / "small_angles.rules"
    rules.write_text("small-angle: sin(x) => x ignoring rounding")
    module = shader(
        "ExtInst %float %y %std 13 %x; Store %out %y; Return; Label %dead",
        preamble="ExtInstImport %std 'GLSL.std.450'",
        modes=f"ExecutionMode %main {mode}",
    )
    data = optimised(module.data, rules).data
    assert len(every("ExtInst", data)) == sines
    assert every("ExecutionMode", data) == every("ExecutionMode", module.data)


@pytest.mark.parametrize("set_name", ["GLSL.std.450", "NonSemantic.Future"])
def test_an_unknown_extended_instruction_is_assumed_to_have_effects(set_name):
    module = shader(
        f"ExtInst %float %a %set {UNKNOWN} %x; ExtInst %float %b %set {UNKNOWN} %x; FNegate %float %dead %x",
        preamble=f"ExtInstImport %set '{set_name}'",
    )
    result = optimised(module.data)
    assert (result.rewritten, result.notes) == (["main"], [])
    assert [x[2:4] for x in every("ExtInst", result.data)] == [[module.ids["%set"], UNKNOWN]] * 2


def test_an_operand_that_an_extension_has_gained_leaves_the_function():
    (note,) = rewriter.optimize(shader("DemoteToHelperInvocation %x").data).notes
    assert "operands of OpDemoteToHelperInvocation" in note.message


def test_a_file_that_is_no_shader_at_all_goes_by_its_name():
    with pytest.raises(rewriter.SourceError, match=r"a\.spv: word 0: error: it does not start with"):
        rewriter.optimize(b"version https://git-lfs.github.com/spec/v1\n", filename="a.spv")
