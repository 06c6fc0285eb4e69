"""What a SPIR-V module keeps and loses."""

import re

import pytest

import rewriter
from tests.support.khronos import assembled, compiled, disassembled, optimised, through_spirv_opt, validate
from tests.support.spirv_listings import code_of, decorated, fragment, listing, with_lines

# The passes


def test_variables_calls_and_arrays_become_values():
    helper = "float pick(float w[2], bool first) { if (first) return w[0]; return w[1] * 2.0; }"
    text = listing(fragment("float w[2]; w[0] = v.x; w[1] = v.y; color = vec4(pick(w, false));", helper))
    assert not {"Variable", "FunctionCall", "BranchConditional"} & set(code_of(text))
    assert code_of(text).count("Function") == 1
    assert "OpTypeArray" not in text
    assert "OpTypeBool" not in text


def test_the_rules_apply():
    before = "layout(binding = 0) uniform U { mat4 a, b; };"
    assert code_of(listing(fragment("color = a * b * v;", before))).count("MatrixTimesVector") == 2


def test_a_literal_count_in_a_rule_matches_an_unsigned_one(tmp_path):
    (path := tmp_path / "my.rules").write_text("r: x >> 7 << 7 >> 7 => x >> 7  for uint")
    module = fragment("color.x = float(uint(n.x) >> 7u << 7u >> 7u);")
    text = disassembled(rewriter.optimize(module, rules=path, default_rules=False).data)
    assert len(re.findall("OpShift", text)) == 1
    assert re.findall(r"OpConstant %(\w+) 7", text) == ["uint"]


def test_a_branch_decides_a_test_and_a_division():
    code = code_of(listing(fragment("if (n.x <= 4) { return; } color.x = n.x > 2 ? n.x / 8 : n.y;")))
    assert ("ShiftRightArithmetic" in code, {"SDiv", "Select"} & set(code)) == (True, set())


def test_a_value_that_a_loop_uses_and_carries_is_computed_once():
    loop = "for (int i = 0; i < int(v.y); i++) { x = sin(x); if (x > v.z) break; }"
    module = fragment(f"float x = v.x; {loop} color = vec4(x + exp(log(v.w)));")
    code = code_of(listing(through_spirv_opt(module, "-O")))
    assert (code.count("Sin"), code.count("Log")) == (1, 0)


def test_read_only_loads_and_samples_are_done_once():
    before = "layout(binding = 0) uniform U { vec4 k; }; layout(binding = 1) uniform sampler2D s;"
    body = "color = texture(s, k.xy); if (n.x > 0) color *= texture(s, k.xy) + k;"
    code = code_of(listing(fragment(body, before)))
    assert (code.count("ImageSampleImplicitLod"), code.count("AccessChain")) == (1, 1)


def test_a_function_that_forbids_inlining_stays_and_is_optimised():
    text = disassembled(fragment("color = f(v);", "vec4 f(vec4 x) { vec4 y = x * 1.0; return y + y; }"))
    module = assembled(text.replace("OpFunction %v4float None", "OpFunction %v4float DontInline"))
    code = code_of(listing(module))
    assert ("FunctionCall" in code, "VectorTimesScalar" in code) == (True, False)


def test_for_size_only_a_function_that_is_called_once_is_inlined():
    before = (
        "vec4 f(vec4 x) { return sin(x) * cos(x) + tan(x) * exp(x); } vec4 g(vec4 x) { return f(x.yzwx); }"
    )
    module = fragment("color = f(v) + g(v);", before)
    assert code_of(listing(module, target="size")).count("FunctionCall") == 2
    assert "FunctionCall" not in code_of(listing(module))


def test_a_constant_table_is_not_copied_to_be_indexed():
    before = "const float TABLE[3] = float[3](1, 5, 7);"
    text = listing(fragment("for (int i = 0; i < n.x; i++) color[i & 3] = TABLE[i % 3];", before))
    assert code_of(text).count("Store") == 1
    assert re.search(r"OpVariable \S+ Function %\w+", text)


def test_a_function_with_nothing_to_gain_is_kept_word_for_word():
    once = optimised(fragment("color = v * v.x;"))
    again = rewriter.optimize(once)
    assert (again.data, again.rewritten, again.unchanged, again.text) == (once, [], ["main"], "")


@pytest.mark.parametrize("name", ["v.x", "light.power", "loose", "SCALE"])
def test_an_assumption_goes_by_the_modules_names(name):
    before = """layout(binding = 0) uniform L { float power; } light;
    layout(binding = 1) uniform U { float loose; }; layout(constant_id = 0) const float SCALE = 1.0;"""
    module = fragment(f"float x = {name}; color.x = max(x, 0.0);", before)
    assert "FMax" in code_of(listing(module, assume="absent > 0.0"))
    assert "FMax" not in code_of(listing(module, assume=f"{name} > 0.0", strip_debug=True))


# The interface

INTERFACE = """
layout(constant_id = 7) const int COUNT = 3;
layout(constant_id = 8) const float UNUSED_SCALE = 1.0;
layout(set = 1, binding = 2, std140) uniform Unused { mat3 turn; float weights[COUNT]; } unused;
layout(binding = 3, std430, row_major) readonly buffer Data { mat2 m; vec3 items[]; } data;
layout(push_constant) uniform Push { layout(offset = 16) vec2 shift; };
layout(location = 5, component = 2) noperspective in float unread;
layout(location = 3) out vec2 unwritten;
float scratch[4];
"""


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_the_interface_stays(env):
    module = fragment("scratch[0] = v.x; color = vec4(data.items[COUNT], scratch[0]);", INTERFACE, env=env)
    before, after = disassembled(module), listing(module)

    def described(text):
        return set(
            re.findall(r"Op(?:Member)?(?:Decorate|Name) .*|OpExecutionMode .*|.*OpSpecConstant .*", text)
        )

    assert described(before) - described(after) == {'OpName %scratch "scratch"'}
    entry_points = [re.search("OpEntryPoint.*", text)[0] for text in (before, after)]
    assert entry_points[0].replace(" %scratch", "") == entry_points[1]


def test_a_specialisation_constant_is_not_folded():
    before = "layout(constant_id = 0) const bool ON = false; layout(constant_id = 1) const float K = 1.0;"
    assert {"BranchConditional", "VectorTimesScalar"} <= set(
        code_of(listing(fragment("color = ON ? v : v * K;", before)))
    )


TWO_ENTRY_POINTS = """
OpCapability Shader
OpCapability SignedZeroInfNanPreserve
OpExtension "SPV_KHR_float_controls"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %strict "strict" %in %out
OpEntryPoint Fragment %loose "loose" %in %out
OpExecutionMode %strict OriginUpperLeft
OpExecutionMode %strict SignedZeroInfNanPreserve 32
OpExecutionMode %loose OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%zero = OpConstant %float 0
%to_in = OpTypePointer Input %float
%to_out = OpTypePointer Output %float
%to_private = OpTypePointer Private %float
%in = OpVariable %to_in Input
%out = OpVariable %to_out Output
%kept = OpVariable %to_private Private
""" + "".join(
    f"""%{name} = OpFunction %void None %action
    %{name}_start = OpLabel
    %{name}_x = OpLoad %float %in
    OpStore %kept %{name}_x
    %{name}_y = OpLoad %float %kept
    %{name}_z = OpFMul %float %{name}_y %zero
    OpStore %out %{name}_z
    OpReturn
    OpFunctionEnd
    """
    for name in ("strict", "loose")
)


def test_each_entry_point_has_its_own_float_controls():
    result = rewriter.optimize(assembled(TWO_ENTRY_POINTS))
    validate(result.data)
    text = disassembled(result.data)
    strict, loose, _ = text.split("OpFunctionEnd")
    assert (result.rewritten, "OpFMul" in strict, "OpFMul" in loose) == (["strict", "loose"], True, False)
    assert "Private" not in text


def test_the_position_has_one_form_whatever_else_its_block_holds():
    def position_code(rest):
        text = f"""#version 450
        layout(binding = 0) uniform U {{ mat4 a, b; }}; layout(location = 0) in vec4 p;
        void main() {{ gl_Position = a * b * p; {rest} }}"""
        return code_of(listing(compiled(text, "vert"))).count("MatrixTimesVector")

    sharing = " ".join(f"gl_ClipDistance[{at}] = determinant(a * b) + {at}.0;" for at in range(2))
    assert position_code("") == position_code(sharing) == 2


# Decorations and execution modes


def test_non_uniform_stays_on_the_index_the_pointer_and_the_sampled_image():
    before = """layout(binding = 0) uniform texture2D images[]; layout(binding = 1) uniform sampler s;
    vec4 fetch(int i) { return texture(nonuniformEXT(sampler2D(images[nonuniformEXT(i + 0)], s)), v.xy); }"""
    body = "color = fetch(n.x * 3) + texture(sampler2D(images[n.y], s), v.xy);"
    text = listing(fragment(body, before, extensions=["EXT_nonuniform_qualifier"]))
    assert decorated(text, "NonUniform") == ["AccessChain", "IMul", "Load", "SampledImage"]


def test_relaxed_precision_stays_and_does_not_spread():
    body = "mediump vec4 low = v; color = (low * low + low) * exp(v);"
    text = listing(fragment(body))
    relaxed = decorated(text, "RelaxedPrecision")
    assert relaxed == ["FAdd", "FMul"]
    assert code_of(text).count("FMul") == 2


def test_no_contraction_stays_and_keeps_the_rounding_of_what_flows_in():
    module = fragment(
        "float a = v.x / 3.0; if (n.x > 0) a = sin(a / 7.0); color.x = a + v.y; color.y = v.z / 3.0;"
    )
    sum_ = re.search(r"(\S+) = OpFAdd", disassembled(module))[1]
    text = listing(with_lines(module, ["OpDecorate"], f"OpDecorate {sum_} NoContraction"))
    assert decorated(text, "NoContraction") == ["FAdd"]
    assert (code_of(text).count("FDiv"), code_of(text).count("FMul")) == (2, 1)


def test_an_invariant_output_keeps_its_rounding():
    text = "#version 450\nlayout(location = 0) in vec4 p; {} void main() {{ gl_Position = p / 3.0; }}"
    assert "FDiv" in code_of(listing(compiled(text.format("invariant gl_Position;"), "vert")))
    assert "FDiv" not in code_of(listing(compiled(text.format(""), "vert")))


def test_min_and_max_that_ignore_a_nan_stay_so():
    text = disassembled(fragment("vec4 x = v; color = max(sqrt(x), 0.0);")).replace("FMax", "NMax")
    assert "NMax" in code_of(listing(assembled(text)))


@pytest.mark.parametrize(
    ("qualifier", "loads", "stores"), [("", 1, 1), ("coherent", 3, 2), ("volatile", 3, 2)]
)
@pytest.mark.parametrize("pragma", ["", "#pragma use_vulkan_memory_model\n"])
def test_volatile_and_coherent_accesses_all_stay(qualifier, loads, stores, pragma):
    before = f"{pragma}layout(binding = 0) {qualifier} buffer B {{ float x; }};"
    module = fragment(
        "float unused = x; color = vec4(x + x); x = 1.0; x = 2.0;",
        before,
        env="vulkan1.2",
        extensions=["KHR_memory_scope_semantics"],
    )
    code = code_of(listing(module))
    assert (code.count("Load"), code.count("Store") - 1) == (loads, stores)


def test_a_helper_invocation_is_read_again_after_it_is_demoted():
    body = (
        "bool was = gl_HelperInvocation; if (n.x > 0) demote; color = vec4(was, gl_HelperInvocation, 0, 0);"
    )
    text = listing(fragment(body, extensions=["EXT_demote_to_helper_invocation"]))
    assert text.count("OpLoad %bool") == 2


def test_loop_and_branch_hints_stay():
    body = """float s = 0; [[dont_unroll]] for (int i = 0; i < 2; i++) s += float(i * i) / 7.0;
    [[dont_flatten]] if (n.x > 0) s = 1.0; color.x = s;"""
    text = listing(fragment(body, extensions=["EXT_control_flow_attributes"]))
    assert re.findall(r"Merge .* (Dont\w+)", text) == ["DontUnroll", "DontFlatten"]


def test_a_type_that_can_only_be_stored_gets_no_arithmetic():
    before = "layout(binding = 0) uniform U { f16vec4 h; }; layout(binding = 1) buffer B { float16_t o; };"
    body = "float one = 1.0; o = float16_t(one); color = vec4(h) * one + float(h.y);"
    assert "VectorTimesScalar" not in code_of(
        listing(fragment(body, before, extensions=["EXT_shader_16bit_storage"]))
    )


def test_a_wait_on_coherent_memory_behind_a_pointer_stays():
    before = """layout(buffer_reference) coherent buffer Flag { uint is_set; };
    layout(push_constant) uniform P { Flag flag; };"""
    module = fragment("while (flag.is_set == 0u) {}", before, extensions=["EXT_buffer_reference"])
    assert "LoopMerge" in code_of(listing(module))


@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("layout(binding = 0) uniform Optional { vec4 tint; };", "tint"),
        ("layout(constant_id = 0) const int N = 2; layout(push_constant) uniform P { vec4 w[N]; };", "w[1]"),
    ],
)
def test_a_read_that_may_be_invalid_stays_behind_its_guard(before, value):
    code = code_of(listing(fragment(f"vec4 c = v; if (n.x > 1) c = {value}; color = c;", before)))
    assert code.index("BranchConditional") < code.index("AccessChain")


def test_a_store_to_what_has_no_known_length_stays():
    text = """#version 450
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #define Tile coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
    layout(local_size_x = 32) in; layout(binding = 0) buffer B { int n; float d[]; };
    void main() { Tile sum = Tile(1.0); for (int i = 0; i < n; i++) sum = sum * d[i];
                  coopMatStore(sum, d, 0, 16, gl_CooperativeMatrixLayoutRowMajor); }"""
    code = code_of(listing(compiled(text, "comp", env="vulkan1.3")))
    assert (code.count("Store"), code.count("MatrixTimesScalar")) == (2, 1)


def test_an_array_whose_length_is_specialised_is_still_copied():
    before = """layout(constant_id = 0) const int N = 4;
    void triple(inout float w[N]) { for (int i = 0; i < N; i++) w[i] *= 3.0; }"""
    module = fragment(
        "float w[N]; for (int i = 0; i < N; i++) w[i] = v[i & 3]; triple(w); color.x = w[1];", before
    )
    assert rewriter.optimize(module, verify=True).verified_runs


def test_modf_stores_through_a_pointer_of_any_kind():
    before = "layout(buffer_reference) buffer R { float x; }; layout(push_constant) uniform P { R r; };"
    text = disassembled(fragment("r.x = v.x;", before, extensions=["EXT_buffer_reference"]))
    text, count = re.subn(r"OpStore (\S+) (\S+) Aligned.*", r"%part = OpExtInst %float %1 Modf \2 \1", text)
    assert (count, "Modf" in code_of(listing(assembled(text)))) == (1, True)


def test_a_value_with_a_rounding_mode_goes_to_its_store_alone():
    before = "layout(binding = 0) buffer B { float16_t a, b; };"
    module = fragment(
        "float x = v.x; a = float16_t(x); b = a * a;",
        before,
        extensions=["EXT_shader_explicit_arithmetic_types"],
    )
    rounded = re.search(r"(\S+) = OpFConvert", disassembled(module))[1]
    text = listing(with_lines(module, ["OpDecorate"], f"OpDecorate {rounded} FPRoundingMode RTZ"))
    assert decorated(text, "FPRoundingMode") == ["FConvert"]


# Stages and extensions

STAGES = {
    "rgen": """#extension GL_EXT_ray_tracing : require
    layout(binding = 0) uniform accelerationStructureEXT world;
    layout(binding = 1, r32f) uniform image2D picture; layout(location = 0) rayPayloadEXT float hit;
    void main() { hit = 0.0; traceRayEXT(world, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0);
                  float seen = hit; imageStore(picture, ivec2(0), vec4(seen)); }""",
    "mesh": """#extension GL_EXT_mesh_shader : require
    layout(points, max_vertices = 2, max_primitives = 2) out; taskPayloadSharedEXT vec4 given;
    void main() { SetMeshOutputsEXT(2, 2); vec4 p = given;
                  gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = p; }""",
    "geom": """layout(points) in; layout(points, max_vertices = 2) out;
    void main() { vec4 p = gl_in[0].gl_Position;
                  gl_Position = p; EmitVertex(); gl_Position = p; EmitVertex(); }""",
    "tesc": """layout(vertices = 3) out; layout(location = 0) out float o[];
    void main() { float one = 1.0; o[gl_InvocationID] = one; barrier();
                  gl_TessLevelInner[0] = o[gl_InvocationID]; }""",
    "comp": """#extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Link; layout(buffer_reference) buffer Link { Link next; int x; };
    layout(push_constant) uniform P { Link first; };
    void main() { Link at = first; while (at.x != 0) { at.x = 0; at = at.next; } at.x = at.next.x; }""",
}


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("prepare", [bytes, through_spirv_opt])
def test_a_stage_keeps_its_effects_in_order(stage, prepare):
    def effects(text):
        acts = r"Op(TraceRay|ImageWrite|SetMesh|EmitVertex|ControlBarrier|Store .* Aligned|Load %float %hit)"
        return [re.sub(r" %\S+", "", name) for name in re.findall(acts, text)]

    module = prepare(compiled(f"#version 460\n{STAGES[stage]}", stage, env="vulkan1.3"))
    text = listing(module)
    assert effects(text) == effects(disassembled(module)) != []
    assert "Variable" not in code_of(text)
    assert code_of(text).count("Store") == {"rgen": 1, "mesh": 1}.get(stage, 2)


def test_printf_stays_with_its_string_even_when_debug_information_goes():
    module = fragment('float x = v.x; debugPrintfEXT("x is %f", x);', extensions=["EXT_debug_printf"])
    text = listing(module, strip_debug=True)
    assert ('"x is %f"' in text, "ExtInst" in text, "OpName" in text) == (True, True, False)


# Debug information

LINES = """
float scaled(float x) {
    if (x < 0.0) return 0.0;
    return x * 3.0;
}
float table[4];
"""
STEPS = """
    float first = sin(v.x);
    float list[2] = float[2](first, v.y);
    for (int i = 0; i < n.x; i++)
        list[i & 1] += scaled(first);
    color.x = cos(list[n.y]);
"""


def line_of(text, instruction):
    before = text[: text.index(instruction)]
    return int(re.findall(r"(?:OpLine \S+ |DebugLine \S+ %uint_)(\d+)", before)[-1])


@pytest.mark.parametrize("flag", ["-g", "-gV", "-gVS"])
def test_instructions_keep_their_source_lines(flag):
    module = fragment(STEPS, LINES, flag)
    before, after = disassembled(module), listing(module)
    assert "FunctionCall" not in code_of(after)
    assert [line_of(after, x) for x in (" Sin ", " Cos ")] == [line_of(before, x) for x in (" Sin ", " Cos ")]


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_a_debug_build_may_have_been_through_spirv_opt(flag):
    assert (
        "DebugLine" in (text := listing(through_spirv_opt(fragment(STEPS, LINES, flag)))) or "OpLine" in text
    )


def test_a_debugger_sees_variables_and_the_values_that_replace_them():
    text = listing(fragment(STEPS, LINES, "-gV"))
    sine = re.search(r"(\S+) = .* Sin ", text)[1]
    assert re.search(rf"DebugValue \S+ {sine} ", text)
    assert re.search(r"DebugDeclare \S+ %list ", text)
    assert code_of(text).count("DebugFunctionDefinition") == 1


@pytest.mark.parametrize("flag", ["-g", "-gVS"])
def test_stripping_gives_the_code_that_a_plain_build_gives(flag):
    stripped = listing(fragment(STEPS, LINES, flag), strip_debug=True)
    assert not re.search("OpName|OpSource|OpString|OpLine|OpModuleProcessed|DebugInfo", stripped)
    assert code_of(stripped) == code_of(listing(fragment(STEPS, LINES)))
