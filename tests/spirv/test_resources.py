"""Handles, memory qualifiers, NonUniform, and the uses that matter by their presence."""

import re

import pytest

import rewriter
from tests.support.khronos import assembled, compiled, disassembled, optimised
from tests.support.spirv_listings import code_of, decorated, fragment, listing, with_lines


def never_inlined(module):
    text = re.sub(r"(?<!%main) = (OpFunction \S+) None", r" = \1 DontInline", disassembled(module))
    return assembled(text)


def handles_that_leave_their_blocks(text):
    types = re.findall(r"(\S+) = OpType(?:Image|Sampler|SampledImage)\b", text)
    blocks = [x.split("OpFunctionEnd")[0] for x in text.split("OpLabel")[1:]]
    homes = {
        x: block
        for block in blocks
        for x, type_ in re.findall(r"(\S+) = Op\w+ (\S+)", block)
        if type_ in types
    }
    assert homes
    return [
        x for x, home in homes.items() if any(x in block.split() for block in blocks if block is not home)
    ]


RESOURCES = """layout(binding = 0) uniform sampler2D both; layout(binding = 1) uniform texture2D picture;
layout(binding = 2) uniform sampler filtering; layout(binding = 3) uniform sampler2D many[8];
layout(binding = 4, r32f) uniform image2D plain; layout(binding = 5, r32f) coherent uniform image2D seen;"""
READS = [
    "texture(both, @)",
    "texelFetch(both, ivec2(@), 0)",
    "texture(sampler2D(picture, filtering), @)",
    "texelFetch(sampler2D(picture, filtering), ivec2(@), 0)",
    "texture(many[n.y], @)",
    "texelFetch(many[nonuniformEXT(n.y)], ivec2(@), 0)",
    "imageLoad(plain, ivec2(@))",
    "imageLoad(seen, ivec2(@))",
]
IN_THREE_BLOCKS = "vec4 s = {0}; if (s.a < 0.5) s += {1}; for (int i = 0; i < n.x; i++) s *= {2};"


def in_three_blocks(read):
    return IN_THREE_BLOCKS.format(*(read.replace("@", x) for x in ("v.xy", "v.yx", "s.xy")))


@pytest.mark.parametrize("read", READS)
def test_a_handle_is_fetched_in_each_block_that_uses_it(read):
    module = fragment(
        f"{in_three_blocks(read)} color = s;", RESOURCES, extensions=["EXT_nonuniform_qualifier"]
    )
    text = listing(module)
    assert ("OpPhi" in text, handles_that_leave_their_blocks(text)) == (True, [])
    if "nonuniform" in read:
        assert [decorated(text, "NonUniform").count(name) for name in ("Load", "Image")] == [3, 3]


@pytest.mark.parametrize("prepare", [bytes, never_inlined])
def test_a_handle_behind_a_parameter_is_fetched_in_each_block(prepare):
    helper = f"vec4 f(sampler2D given) {{ {in_three_blocks('texture(given, @)')} return s; }}"
    text = listing(prepare(fragment("color = f(both);", RESOURCES + helper)))
    assert ("OpPhi" in text, handles_that_leave_their_blocks(text)) == (True, [])


def test_a_handle_is_fetched_once_in_one_block():
    text = listing(fragment("color = texture(both, v.xy) + texture(both, v.zw);", RESOURCES))
    assert len(re.findall(r"OpLoad \S+ %both", text)) == 1


# Static uses

PER_SAMPLE = [
    ("", "gl_SampleID", "gl_SampleID"),
    ("", "gl_SamplePosition.x", "gl_SamplePosition"),
    ("layout(location = 2) sample in vec2 each;", "each.y", "each"),
    ("layout(location = 2) in Block { vec2 once[2]; sample float each; } block;", "block.each", "block"),
]


def uses(text, name):
    return f"%{name}" in text[text.index("OpFunction ") :].split()


@pytest.mark.parametrize(("before", "value", "name"), PER_SAMPLE)
@pytest.mark.parametrize(
    "use", ["float unused = @;", "color.x += @ * 0.0;", "if (false) color.x = @;", "f();"]
)
def test_a_per_sample_input_stays_in_use(before, value, name, use):
    body, helper = "color = v * 1.0;" + use.replace("@", value), f"void f() {{ float unused = {value}; }}"
    once = optimised(fragment(body, before + helper))
    assert uses(disassembled(once), name)
    assert "VectorTimesScalar" not in code_of(disassembled(once))
    assert len(optimised(once)) == len(once)


def test_an_ordinary_input_need_not_stay_in_use():
    assert not uses(listing(fragment("color = v; float unused = gl_FragCoord.x;")), "gl_FragCoord")


@pytest.mark.parametrize("output", ["gl_FragDepth", "gl_SampleMask[0]"])
@pytest.mark.parametrize("write", ["bool on = false; if (on) @ = n.x;", "int unset; @ = unset;"])
def test_a_built_in_output_stays_written(output, write):
    module = fragment("color = v * 1.0;" + write.replace("@", output))
    text = disassembled(rewriter.optimize(module, verify=True).data)
    assert uses(text, output.removesuffix("[0]"))
    assert code_of(listing(module)).count("Store") == 2


def members_used(text):
    return set(re.findall(r"OpAccessChain \S+ (?:%_|%block|%gl_out \S+|%gl_Mesh\w+ \S+) %int_(\d)", text))


MESH = "#extension GL_EXT_mesh_shader : require\nlayout(points, max_vertices = 1, max_primitives = 1) out;"


@pytest.mark.parametrize(
    ("stage", "before", "live", "dead"),
    [
        ("vert", "", "gl_Position = vec4(x)", "gl_PointSize = x"),
        ("vert", "", "gl_PointSize = x", "gl_Position.y = gl_ClipDistance[1] = x"),
        ("tesc", "layout(vertices = 3) out;", "@.gl_Position = vec4(x)", "@.gl_PointSize = x"),
        (
            "mesh",
            MESH,
            "gl_MeshPrimitivesEXT[0].gl_PrimitiveID = int(x)",
            "gl_MeshPrimitivesEXT[0].gl_Layer = 1",
        ),
        (
            "frag",
            "layout(location = 0) in B { float once; sample float each; } block;",
            "gl_FragDepth = block.once * x",
            "gl_FragDepth = block.each",
        ),
    ],
)
def test_each_member_of_a_block_stays_in_use(stage, before, live, dead):
    main = f"void main() {{ float x = p.u; bool on = false; {live}; if (on) {dead}; }}"
    text = f"#version 460\n{before} layout(push_constant) uniform P {{ float u; }} p; {main}"
    module = compiled(text.replace("@", "gl_out[gl_InvocationID]"), stage, env="vulkan1.2")
    once = optimised(module)
    assert "Variable" not in code_of(disassembled(once))
    assert len(members_used(disassembled(module))) > 1
    assert members_used(disassembled(once)) == members_used(disassembled(module))
    assert len(optimised(once)) == len(once)


def test_a_use_in_a_callee_is_not_repeated_in_its_caller():
    module = never_inlined(
        fragment("color = v * 1.0; f();", "void f() { gl_FragDepth = float(gl_SampleID); }")
    )
    text = listing(module)
    assert (code_of(text).count("Store"), text.count("OpLoad %int %gl_SampleID")) == (2, 1)


# Volatile and Coherent


@pytest.mark.parametrize("qualifier", ["coherent", "volatile"])
@pytest.mark.parametrize("pragma", ["", "#pragma use_vulkan_memory_model\n"])
@pytest.mark.parametrize("wait", ["while (imageLoad(flags[n.x], n.yz).x == 0u) {}", "wait(flags[n.x]);"])
def test_a_wait_on_an_image_stays(qualifier, pragma, wait):
    before = f"""{pragma}layout(binding = 0, r32ui) {qualifier} uniform uimage2D flags[2];
    void wait({qualifier} uimage2D flag) {{ while (imageLoad(flag, n.yz).x == 0u) {{}} }}"""
    extensions = ["KHR_memory_scope_semantics", "EXT_shader_image_load_formatted"]
    module = fragment(wait, before.replace(", r32ui", ""), env="vulkan1.2", extensions=extensions)
    code = code_of(listing(module))
    assert ("LoopMerge" in code, "ImageRead" in code, "FunctionCall" in code) == (True, True, False)


def test_a_volatile_fetch_is_neither_merged_nor_removed():
    before = "#pragma use_vulkan_memory_model\nlayout(binding = 0) uniform sampler2D s;"
    body = "vec4 unused = texelFetch(s, n.zw, 0); color = texelFetch(s, n.xy, 0) + texelFetch(s, n.xy, 0);"
    module = fragment(body, before, env="vulkan1.2", extensions=["KHR_memory_scope_semantics"])
    text = re.sub(r"(OpImageFetch .* Lod)", r"\1|VolatileTexel", disassembled(module))
    counts = [code_of(listing(x)).count("ImageFetch") for x in (module, assembled(text, "vulkan1.2"))]
    assert counts == [1, 3]


@pytest.mark.parametrize("qualifier", ["Volatile", "Coherent"])
def test_a_parameter_keeps_a_qualifier_that_its_argument_lacks(qualifier):
    before = """layout(binding = 0) uniform image2D picture;
    vec4 f(image2D given) { return imageLoad(given, n.xy) * 1.0; }"""
    module = fragment("color = f(picture);", before, extensions=["EXT_shader_image_load_formatted"])
    text = listing(with_lines(module, ["OpDecorate"], f"OpDecorate %given {qualifier}"))
    assert decorated(text, qualifier) == ["FunctionParameter"]


def test_a_volatile_parameter_is_read_each_time():
    module = fragment(
        "float x = v.x; color.x = f(x);", "float f(inout float given) { return given + given; }"
    )
    text = listing(with_lines(module, ["OpDecorate"], "OpDecorate %given Volatile"))
    assert text.count("OpLoad %float %given") == 2


# NonUniform


@pytest.mark.parametrize(
    "body",
    [
        "int i = n.x; if (v.x > 0.0) i = n.y; color = texture(many[nonuniformEXT(i)], v.xy);",
        "for (int i = 0; i < 2; i++) color = texture(many[nonuniformEXT(n.x + i)], color.xy);",
        "color = texture(many[n.x], v.xy) + texture(many[nonuniformEXT(n.x)], v.zw);",
        "color = f(many[nonuniformEXT(n.x)]);",
    ],
)
def test_non_uniform_reaches_the_handle_that_is_sampled(body):
    helper = "vec4 f(sampler2D given) { return texture(given, v.xy); }"
    text = listing(fragment(body, RESOURCES + helper, extensions=["EXT_nonuniform_qualifier"]))
    handle = re.findall(r"OpImageSample\w+ \S+ (\S+)", text)[-1]
    assert f"OpDecorate {handle} NonUniform" in text


@pytest.mark.parametrize("prepare", [bytes, never_inlined])
def test_non_uniform_on_a_pointer_parameter_reaches_the_handle(prepare):
    helpers = """vec4 f(sampler2D inner) { return texture(inner, v.xy) * 1.0; }
    vec4 g(sampler2D outer) { return f(outer); }"""
    module = prepare(fragment("color = g(many[n.x]);", RESOURCES + helpers))
    enabled = 'OpCapability ShaderNonUniform\nOpExtension "SPV_EXT_descriptor_indexing"'
    text = listing(
        with_lines(module, ["OpCapability", "OpDecorate"], enabled, "OpDecorate %inner NonUniform")
    )
    handle = re.search(r"OpImageSample\w+ \S+ (\S+)", text)[1]
    assert f"OpDecorate {handle} NonUniform" in text


def test_non_uniform_stays_on_the_pointers_of_buffers_and_image_atomics():
    text = """#version 460
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) buffer B { uint x; uint rest[]; } b[];
    layout(binding = 1, r32ui) uniform uimage2D images[];
    layout(local_size_x = 64) in;
    void main() { nonuniformEXT uint i = gl_LocalInvocationIndex * 1u;
                  b[i].x = imageAtomicAdd(images[i], ivec2(0), b[i].rest[2]); }"""
    text = listing(compiled(text, "comp"))
    pointers = re.findall(r"(\S+) = Op(?:AccessChain|ImageTexelPointer)", text)
    assert [f"OpDecorate {x} NonUniform" in text for x in pointers] == [True] * 4
