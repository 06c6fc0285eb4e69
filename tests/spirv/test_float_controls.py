"""Execution modes and decorations that restrict floats, and results that SPIR-V defines and GLSL does not."""

import re

import pytest

import rewriter
from tests.support.khronos import assembled, disassembled
from tests.support.spirv_listings import code_of, decorated, fragment, listing, with_lines


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (None, []),
        ("SignedZeroInfNanPreserve 16", []),
        ("SignedZeroInfNanPreserve 32", ["FMul"]),
        ("DenormPreserve 32", ["FMul"]),
        ("RoundingModeRTE 32", ["FMul"]),
        ("RoundingModeRTZ 32", ["FMul", "FMul", "FMul"]),
        ("DenormFlushToZero 32", ["FMul", "FMul", "FMul"]),
    ],
)
def test_float_controls(mode, expected):
    module = fragment(
        "float a = 0.1, one = 1.0; color = vec4(v.x * 0.0, a * a, v.y * one, 0);", env="vulkan1.2"
    )
    if mode:
        added = f"OpCapability {mode.split()[0]}", f"OpExecutionMode %main {mode}"
        module = with_lines(module, ["OpCapability", "OpExecutionMode"], *added, env="vulkan1.2")
    assert [name for name in code_of(listing(module)) if name == "FMul"] == expected


EVERY_FLAG = "NotNaN|NotInf|NSZ|AllowRecip|AllowContract|AllowReassoc|AllowTransform"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [("None", ["FDiv", "FMul"]), ("NotNaN|NotInf|NSZ", ["FDiv"]), (EVERY_FLAG, ["FMul"])],
)
def test_fast_math_flags_apply_to_each_instruction(flags, expected):
    module = fragment("color = vec4(v.x * 0.0, v.y / 3.0, 0, 0);", env="vulkan1.2")
    ids = re.findall(r"(\S+) = OpF(?:Mul|Div)", disassembled(module))
    enabled = 'OpCapability FloatControls2\nOpExtension "SPV_KHR_float_controls2"'
    decorations = "\n".join(f"OpDecorate {id_} FPFastMathMode {flags}" for id_ in ids)
    text = listing(with_lines(module, ["OpCapability", "OpDecorate"], enabled, decorations, env="vulkan1.2"))
    assert decorated(text, f"FPFastMathMode {re.escape(flags)}\n") == expected
    assert sorted(name for name in code_of(text) if name in ("FMul", "FDiv")) == expected


MODULE = """OpCapability Shader; OpCapability Float16; OpCapability Float64; OpCapability FloatControls2
OpCapability DenormFlushToZero; OpCapability DenormPreserve; OpCapability RoundingModeRTZ
OpCapability SignedZeroInfNanPreserve; OpCapability BFloat16TypeKHR
OpExtension "SPV_KHR_float_controls2"; OpExtension "SPV_KHR_bfloat16"
%std = OpExtInstImport "GLSL.std.450"; OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out; OpExecutionMode %main OriginUpperLeft; {modes}
OpDecorate %in Location 0; OpDecorate %out Location 0; {decorations}
%void = OpTypeVoid; %action = OpTypeFunction %void; %bool = OpTypeBool; %uint = OpTypeInt 32 0
%half = OpTypeFloat 16; %float = OpTypeFloat 32; %double = OpTypeFloat 64; %brain = OpTypeFloat 16 BFloat16KHR
%vec2 = OpTypeVector %float 2; %mat2 = OpTypeMatrix %vec2 2
%to_in = OpTypePointer Input %vec2; %to_out = OpTypePointer Output %float
%in = OpVariable %to_in Input; %out = OpVariable %to_out Output
%all = OpConstant %uint 0x7000F; %none = OpConstant %uint 0; %null = OpConstantNull %uint
%u1 = OpConstant %uint 1; %zero = OpConstant %float 0; %one = OpConstant %float 1
%tiny = OpConstant %float 0x1p-24; %denormal = OpConstant %float 0x1p-140; %tenth = OpConstant %float 0.1
%tinies = OpConstantComposite %vec2 %tiny %tiny; %half_zero = OpConstant %half 0
%main = OpFunction %void None %action; %start = OpLabel
%v = OpLoad %vec2 %in; %x = OpCompositeExtract %float %v 0; %y = OpCompositeExtract %float %v 1
%dead = OpIAdd %uint %u1 %u1; %also_dead = OpIAdd %uint %dead %u1
{body}
OpStore %out %r; OpReturn; OpFunctionEnd"""


def rewritten(body, modes="", decorations="", **options):
    """The listing of a module that computes `%r` from `%v`, `%x` and `%y`. It must have been rewritten."""
    text = MODULE.format(body=body, modes=modes, decorations=decorations).replace(";", "\n")
    text = listing(assembled(text, "vulkan1.2"), **options)
    assert "OpIAdd" not in text
    return text


def defaults(**flags):
    return "; ".join(f"OpExecutionModeId %main FPFastMathDefault %{x} %{y}" for x, y in flags.items())


TIMES_ZERO = "%r = OpFMul %float %x %zero"
HALF_TIMES_ZERO = "%h = OpFConvert %half %x; %z = OpFMul %half %h %half_zero; %r = OpFConvert %float %z"


@pytest.mark.parametrize(
    ("flags", "float_stays", "half_stays"),
    [
        ({}, False, False),
        ({"float": "all"}, False, True),
        ({"half": "all"}, True, False),
        ({"double": "all"}, True, True),
        ({"half": "all", "float": "all"}, False, False),
        ({"float": "none", "half": "all"}, True, False),
        ({"half": "null", "float": "all"}, False, True),
        ({"brain": "all"}, True, True),
    ],
    ids=str,
)
def test_a_type_with_no_default_has_no_flags_once_another_has_one(flags, float_stays, half_stays):
    stays = ["OpFMul" in rewritten(body, defaults(**flags)) for body in (TIMES_ZERO, HALF_TIMES_ZERO)]
    assert stays == [float_stays, half_stays]


@pytest.mark.parametrize(
    ("mode", "stays"),
    [(defaults(float="none"), False), ("OpExecutionMode %main DenormPreserve 32", True)],
)
def test_flags_override_a_default_but_not_a_mode_for_denormals(mode, stays):
    assert ("OpFMul" in rewritten(TIMES_ZERO, mode, f"OpDecorate %r FPFastMathMode {EVERY_FLAG}")) == stays


CHOICE = "%r = OpSelect %float %d %x %tenth"
TESTS = ("Equal", "NotEqual", "LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
# By the instruction that gives `%d`.
DECORATED = {
    **{f"F{x}{y}": f"%d = OpF{x}{y} %bool %x %y; {CHOICE}" for x in ("Ord", "Unord") for y in TESTS},
    "IsNan": f"%d = OpIsNan %bool %x; {CHOICE}",
    "FSub": "%d = OpFSub %float %x %y; %r = OpFMul %float %d %y",
    "FNegate": "%d = OpFNegate %float %x; %r = OpFAdd %float %y %d",
    "VectorTimesScalar": "%d = OpVectorTimesScalar %vec2 %v %x; %r = OpDot %float %d %v",
    "MatrixTimesScalar": """%w = OpFAdd %vec2 %v %tinies; %m = OpCompositeConstruct %mat2 %v %w
        %d = OpMatrixTimesScalar %mat2 %m %x; %r = OpExtInst %float %std Determinant %d""",
    "ConvertFToU": "%d = OpConvertFToU %uint %x; %r = OpBitcast %float %d",
    "Select": "%p = OpFOrdLessThan %bool %x %y; %d = OpSelect %float %p %x %one; %r = OpFMul %float %d %y",
    "DPdx": "%d = OpDPdx %float %x; %r = OpFMul %float %d %y",
}


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("name", DECORATED)
def test_an_instruction_keeps_its_flags(name, exact):
    text = rewritten(DECORATED[name], defaults(float="all"), "OpDecorate %d FPFastMathMode None", exact=exact)
    assert decorated(text, "FPFastMathMode None") == [name]


BRANCH = """OpSelectionMerge %end None; OpBranchConditional %d %then %end
    %then = OpLabel; OpKill; %end = OpLabel; %r = OpCopyObject %float %f"""


def test_a_negation_that_joins_a_comparison_takes_its_flags():
    body = f"%c = OpFOrdLessThan %bool %x %y; %d = OpLogicalNot %bool %c; %f = OpDPdx %float %x; {BRANCH}"
    text = rewritten(body, defaults(float="all"), "OpDecorate %c FPFastMathMode None")
    assert decorated(text, "FPFastMathMode None") == ["FUnordGreaterThanEqual"]


def test_moves_that_keep_special_values_still_do():
    body = """%p = OpFOrdLessThan %bool %x %y; OpSelectionMerge %end None; OpBranchConditional %p %then %end
        %then = OpLabel; OpBranch %end; %end = OpLabel; %r = OpPhi %float %x %then %y %start"""
    marks = "; ".join(f"OpDecorate %{x} FPFastMathMode None" for x in "vxyr")
    text = rewritten(body, defaults(float="all"), marks)
    assert decorated(text, "FPFastMathMode None") == [
        "CompositeExtract",
        "CompositeExtract",
        "Load",
        "Select",
    ]


UNPACK = "%w = OpExtInst %vec2 %std UnpackHalf2x16 %u1; %r = OpCompositeExtract %float %w 0"
PACK = "%w = OpExtInst %uint %std PackHalf2x16 %tinies; %r = OpConvertUToF %float %w"
NARROW = "%h = OpFConvert %half {}; %r = OpFConvert %float %h"


@pytest.mark.parametrize(
    ("mode", "body", "name"),
    [
        ("DenormFlushToZero 16", UNPACK, "UnpackHalf2x16"),
        ("DenormFlushToZero 32", UNPACK, "UnpackHalf2x16"),
        ("DenormFlushToZero 16", PACK, "PackHalf2x16"),
        ("DenormFlushToZero 16", NARROW.format("%tiny"), "FConvert"),
        ("RoundingModeRTZ 16", NARROW.format("%tenth"), "FConvert"),
        ("RoundingModeRTZ 32", "%r = OpConvertUToF %float %all", "ConvertUToF"),
        ("DenormFlushToZero 32", "%d = OpFConvert %double %denormal; %r = OpFConvert %float %d", "FConvert"),
        ("DenormFlushToZero 32", "%r = OpFNegate %float %denormal", "FNegate"),
        ("DenormFlushToZero 32", "%r = OpExtInst %float %std FMax %denormal %zero", "FMax"),
        ("DenormFlushToZero 32", f"%d = OpFOrdEqual %bool %denormal %zero; {CHOICE}", "FOrdEqual"),
    ],
)
def test_nothing_is_folded_at_a_width_that_flushes_or_truncates(mode, body, name):
    assert name in code_of(rewritten(body, f"OpExecutionMode %main {mode}"))
    assert name not in code_of(rewritten(body))


def test_a_denormal_is_folded_where_it_is_preserved():
    assert "OpConstant %float 5.96" in rewritten(UNPACK, "OpExecutionMode %main DenormPreserve 16")


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    "value",
    ["max(v.x, 0.0)", "min(v.x, 1.0)", "clamp(v.x, 0.0, 1.0)", "tanh(float(n.x))", "asinh(float(n.x))"],
)
def test_a_nan_test_stays_after_what_may_give_nan(value, exact):
    module = fragment(f"float y = {value}; if (isnan(y)) discard; color.x = y;")
    assert "IsNan" in code_of(listing(module, exact=exact))


@pytest.mark.parametrize("value", ["max(v.x, 0.0)", "abs(v.x)"])
def test_a_branch_on_a_spelled_out_nan_test_stays(value):
    module = fragment(f"float y = {value}; if (!(y >= 0.0 || y < 0.0)) discard; color.x = y;")
    assert "Kill" in code_of(listing(module))


def test_a_nan_test_goes_after_what_cannot_give_nan():
    module = fragment("float y = max(float(n.x), 0.0); if (isnan(y)) discard; color.x = y;")
    assert "IsNan" not in code_of(listing(module, exact=True))


@pytest.mark.parametrize(
    ("type_", "divisor", "remainders"),
    [("int", "3", ["SMod"]), ("int", "n.y", ["SMod"]), ("ivec2", "-3", ["SMod"]), ("uint", "3u", [])],
)
def test_a_signed_modulus_is_not_the_rest_of_a_quotient(type_, divisor, remainders):
    body = f"{type_} x = {type_}(n), d = {type_}({divisor}); color.xy = vec2(x / d * d + x % d);"
    assert [name for name in code_of(listing(fragment(body))) if name.endswith("Mod")] == remainders


@pytest.mark.parametrize("exact", [False, True])
def test_a_rule_that_is_true_of_glsl_leaves_a_signed_modulus(tmp_path, exact):
    (tmp_path / "my.rules").write_text("not-negative: max(x % n, 0) => x % n  for int")
    module = fragment("color.x = max(n.x % n.y, 0);")
    assert "SMax" in listing(module, exact=exact, rules=tmp_path / "my.rules")


def test_verify_compares_a_signed_modulus_of_negatives(tmp_path):
    (tmp_path / "false.rules").write_text("false-one: x % -5 => 0  for int")
    module = fragment("color.x = n.x % -5;")
    rewriter.optimize(module, verify=True)
    with pytest.raises(rewriter.VerificationError):
        rewriter.optimize(module, verify=True, rules=tmp_path / "false.rules")


def test_a_signed_modulus_of_what_is_not_negative_is_still_simplified():
    assert "SMod" not in code_of(listing(fragment("color.x = (n.x & 3) % clamp(n.y, 4, 9);")))
