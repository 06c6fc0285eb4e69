"""Setting and freezing specialisation constants, with spirv-opt and glslang as the references."""

import re

import pytest

import rewriter
from rewriter.cli import main
from tests.support.khronos import assembled, compiled, disassembled, optimised, through_spirv_opt

TYPES = {
    "OpTypeBool": ["true"],
    "OpTypeInt 32 1": ["-5", "+5", "010", "-0x10", "0xffffffff", "-2147483648"],
    "OpTypeInt 32 0": ["4294967295", "0XFF"],
    "OpTypeInt 8 1": ["0x80", "-1"],
    "OpTypeInt 16 0": ["65535"],
    "OpTypeInt 64 1": ["-5000000000"],
    "OpTypeFloat 16": ["0.1", "1.0009", "65520", "0x1.8p+16", "-6e-8", "0x1.ffffp0"],
    "OpTypeFloat 32": ["0.1", "-0", "010", ".5", "1e-40", "1e-50", "0x1.8p+128", "-0x1p+128", "0x.8p1"],
    "OpTypeFloat 64": ["0.1", "1e39", "0x1.8p-149", "4.9e-324"],
}
PREAMBLE = "".join(
    f"OpCapability {x}\n" for x in ("Shader", "Linkage", "Float16", "Float64", "Int8", "Int16", "Int64")
)
PREAMBLE += "OpMemoryModel Logical GLSL450\n"


def constants(pairs):
    """A module with a constant of each type, by id."""
    types = {type_: f"%t{at}" for at, type_ in enumerate(dict(pairs))}
    lines = [f"OpDecorate %c{at} SpecId {at}" for at in range(len(pairs))]
    lines += [f"{name} = {type_}" for type_, name in types.items()]
    for at, (type_, _) in enumerate(pairs):
        lines.append(
            f"%c{at} = OpSpecConstant"
            + (f"False {types[type_]}" if "Bool" in type_ else f" {types[type_]} 7")
        )
    return assembled(PREAMBLE + "\n".join(lines))


def test_values_mean_what_they_mean_to_spirv_opt():
    pairs = [(type_, value) for type_, values in TYPES.items() for value in values]
    module, text = constants(pairs), " ".join(f"{at}:{value}" for at, (_, value) in enumerate(pairs))
    ours = rewriter.optimize(module, set_spec_const_default_value=text).data
    assert ours[20:] == through_spirv_opt(module, f"--set-spec-const-default-value={text}")[20:]


@pytest.mark.parametrize(
    ("type_", "value", "message"),
    [
        ("OpTypeBool", "1", "true or false"),
        ("OpTypeInt 32 0", "-1", "from 0 to 4294967295"),
        ("OpTypeInt 8 1", "128", "from -128 to 127"),
        ("OpTypeInt 32 1", "1.5", "an integer"),
        ("OpTypeFloat 32", "0x3f800000", "32-bit float"),
        ("OpTypeFloat 32", "1e39", "32-bit float"),
        ("OpTypeFloat 16", "70000", "16-bit float"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(type_, value, message):
    with pytest.raises(rewriter.OptionError, match=f"constant 0 of .* cannot be '{value}': .*{message}"):
        rewriter.optimize(constants([(type_, value)]), set_spec_const_default_value=f"0:{value}")


@pytest.mark.parametrize("text", ["1", "1:", ":1", "x:1", "-1:1", "1 :2", "1:2:3", "1:2 1:3", {1: 2}])
def test_a_malformed_list_is_refused(text):
    with pytest.raises(rewriter.OptionError, match="specialisation constant"):
        rewriter.optimize("", set_spec_const_default_value=text)


OPERANDS = """%bool = OpTypeBool; %int = OpTypeInt 32 1; %long = OpTypeInt 64 1; %ulong = OpTypeInt 64 0
    %half = OpTypeFloat 16; %float = OpTypeFloat 32; %double = OpTypeFloat 64; %pair = OpTypeVector %int 2
    %minus7 = OpSpecConstant %int -7; %two = OpSpecConstant %int 2; %zero = OpConstantNull %int
    %tenth = OpSpecConstant %float 0.1; %both = OpSpecConstantComposite %pair %minus7 %two
    %signed = OpSpecConstantOp %bool SLessThan %minus7 %two
    %unsigned = OpSpecConstantOp %bool ULessThan %minus7 %two
    %squares = OpSpecConstantOp %pair IMul %both %both
    %shuffled = OpSpecConstantOp %pair VectorShuffle %both %squares 1 2
    %inserted = OpSpecConstantOp %pair CompositeInsert %two %squares 0"""
OPERATIONS = {
    "%int SDiv %minus7 %two": "-3",
    "%int SRem %minus7 %two": "-1",
    "%int SMod %minus7 %two": "1",
    "%int UDiv %minus7 %two": "2147483644",
    "%int ShiftRightArithmetic %minus7 %two": "-2",
    "%int ShiftRightLogical %minus7 %two": "1073741822",
    "%long SConvert %minus7": "-7",
    "%ulong UConvert %minus7": "4294967289",
    "%int Select %signed %two %minus7": "2",
    "%int Select %unsigned %two %minus7": "-7",
    "%int CompositeExtract %shuffled 1": "49",
    "%int CompositeExtract %inserted 0": "2",
    "%double FConvert %tenth": "0.10000000149011612",
    "%half FConvert %tenth": None,
    "%int SDiv %two %zero": None,
    "%int ShiftLeftLogical %two %minus7": None,
}


def test_operations_fold_unless_they_are_undefined():
    lines = [f'OpDecorate %r{at} LinkageAttributes "r{at}" Export' for at in range(len(OPERATIONS))]
    lines += OPERANDS.split(";")
    lines += [f"%r{at} = OpSpecConstantOp {text}" for at, text in enumerate(OPERATIONS)]
    frozen = rewriter.optimize(assembled(PREAMBLE + "\n".join(lines)), freeze_spec_const=True).data
    results = disassembled(frozen).splitlines()[-len(OPERATIONS) :]
    assert [x.split()[-1] if " OpConstant " in x else None for x in results] == list(OPERATIONS.values())


SHADER = """#version 450
layout(local_size_x_id = 0, local_size_y = 2, local_size_z_id = 3) in;
layout(constant_id = 1) const int N = 4;
layout(constant_id =
    2) const bool DOUBLES = false;
layout(constant_id = 4) const float GAIN = 0.5;
const int TWICE = N * 2;
shared float cells[TWICE + int(gl_WorkGroupSize.x)];
layout(binding = 0) buffer B { float x[]; };
void main() {
    cells[gl_LocalInvocationID.x] = x[0];
    barrier();
    x[gl_LocalInvocationID.x] = DOUBLES ? cells[TWICE - 1] * GAIN : sin(x[1]);
}
"""
VALUES = {"set_spec_const_default_value": ["0:8 1:9", "1:3 2:true"]}


@pytest.mark.parametrize("env", ["vulkan1.1", "vulkan1.3"])  # with WorkgroupSize, and with LocalSizeId
def test_a_frozen_module_is_optimised_for_its_values(env):
    frozen = optimised(compiled(SHADER, "comp", env=env), env, freeze_spec_const=True, verify=True, **VALUES)
    text = disassembled(frozen)
    assert not re.search("Spec|Sin", text)
    assert re.search(r"OpConstant %int 14\b", text)
    assert re.search(r"(LocalSizeId|OpConstantComposite %v3uint) %uint_8\w* %uint_2\w* %uint_1", text)


def test_a_length_must_be_positive():
    for given in (SHADER, compiled(SHADER, "comp")):
        with pytest.raises(rewriter.OptionError, match="cannot be '0': it is the length"):
            rewriter.optimize(given, stage="comp", set_spec_const_default_value="0:0")


def test_glsl_is_frozen_in_its_text():
    result = rewriter.optimize(SHADER, stage="comp", freeze_spec_const=True, verify=True, **VALUES)
    assert result.text.splitlines()[1:6] == [
        "layout(local_size_y = 2, local_size_x = 8, local_size_z = 1) in;",
        "const int N = 3;",
        "",
        "const bool DOUBLES = true;",
        "const float GAIN = 0.5;",
    ]
    assert "sin" not in result.text
    assert not result.notes
    assert "Spec" not in disassembled(compiled(result.text, "comp"))


def test_glsl_gets_new_defaults_and_keeps_its_ids():
    text = disassembled(compiled(rewriter.optimize(SHADER, stage="comp", **VALUES).text, "comp"))
    assert text.count("SpecId") == disassembled(compiled(SHADER, "comp")).count("SpecId")
    assert all(x in text for x in ("OpSpecConstant %uint 8", "OpSpecConstant %int 3", "OpSpecConstantTrue"))


@pytest.mark.parametrize("options", [{"freeze_spec_const": True}, {"set_spec_const_default_value": "5:2"}])
def test_a_constant_that_a_macro_declares_gets_a_note(options):
    text = (
        "#version 450\n#define SPEC(id) layout(constant_id = id) const\nSPEC(5) int N = 1;\nvoid main() {}\n"
    )
    result = rewriter.optimize(text, stage="frag", **options)
    assert result.text == text
    assert [note.cause for note in result.notes] == ["specialisation"]


def test_the_settings_file_and_the_cache(tmp_path):
    given, output = tmp_path / "a.comp", tmp_path / "out.comp"
    given.write_text(SHADER)
    (tmp_path / "rewriter.toml").write_text('freeze_spec_const = true\nset_spec_const_default_value = "1:5"')
    for flags, expected in (([], 5), (["--set-spec-const-default-value", "1:6"], 6)):
        assert main(["optimize", str(given), "-o", str(output), *flags]) == 0
        assert f"\nconst int N = {expected};" in output.read_text()
