import pytest

from rewriter import optimize
from tests.support.khronos import assembled, compiled, disassembled, optimised


def compute(layout, value):
    return f"""#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        {layout}
        layout(binding = 0) buffer B {{ uint result; }};
        void main() {{ result = {value}; }}
    """


def fragment(declaration, value):
    return f"#version 450\n{declaration}\nlayout(location = 0) out float c;\nvoid main() {{ c = {value}; }}\n"


SIZE = "layout(local_size_x = 8, local_size_y = 4) in;"
SPECIALISED = "layout(local_size_x = 8, local_size_y = 4) in; layout(local_size_x_id = 0) in;"
# A shader with one `min`, its stage, and whether the `min` is needed.
CASES = [
    (compute(SIZE, "min(gl_LocalInvocationID.x, 7u)"), "comp", False),
    (compute(SIZE, "min(gl_LocalInvocationID.x, 6u)"), "comp", True),
    (compute(SIZE, "min(gl_LocalInvocationID.z + gl_WorkGroupID.x, gl_WorkGroupID.x)"), "comp", False),
    (compute(SIZE, "min(gl_LocalInvocationIndex, 31u)"), "comp", False),
    (compute(SIZE, "min(gl_LocalInvocationIndex, 30u)"), "comp", True),
    (compute(SPECIALISED, "min(gl_LocalInvocationID.x, 7u)"), "comp", True),
    (compute(SPECIALISED, "min(gl_LocalInvocationIndex, 31u)"), "comp", True),
    (compute(SPECIALISED, "min(gl_LocalInvocationID.y, 3u)"), "comp", False),
    (
        compute("const int N = 4; layout(local_size_x = N * 2) in;", "min(gl_LocalInvocationIndex, 7u)"),
        "comp",
        False,
    ),
    (compute(SIZE, "min(gl_SubgroupInvocationID, 127u)"), "comp", False),
    (compute(SIZE, "min(gl_SubgroupSize, 64u)"), "comp", True),
    (compute(SIZE, "min(gl_NumWorkGroups.y, 1u)"), "comp", False),
    (fragment("", "min(-gl_FragCoord.x, 0.0)"), "frag", False),
    (fragment("", "min(gl_FragCoord.z, 1.0)"), "frag", True),
    (fragment("", "min(gl_PointCoord.x, 1.0)"), "frag", True),
    (fragment("", "min(gl_SamplePosition.x, 1.0)"), "frag", False),
]


@pytest.mark.parametrize(("shader", "stage", "is_needed"), CASES, ids=range(len(CASES)))
def test_a_limit_goes_only_where_the_range_is_guaranteed(shader, stage, is_needed):
    assert ("min(" in optimize(shader, stage=stage, verify=True).text) == is_needed
    assert ("Min " in disassembled(optimised(compiled(shader, stage), verify=True))) == is_needed


@pytest.mark.parametrize(("name", "is_needed"), [("gl_HitKindEXT", False), ("gl_CullMaskEXT", True)])
def test_a_cull_mask_may_have_any_bits(name, is_needed):
    shader = f"""#version 460
        #extension GL_EXT_ray_tracing : require
        #extension GL_EXT_ray_cull_mask : require
        layout(location = 0) rayPayloadInEXT uint result;
        void main() {{ result = {name} & 255u; }}
    """
    assert ("255u" in optimize(shader, stage="rchit").text) == is_needed


@pytest.mark.parametrize(
    "layout",
    [
        "",
        "#ifndef N\n#define N 8\n#endif\nlayout(local_size_x = N) in;",
        "layout(local_size_x = 8) in;\n#ifdef TALL\nlayout(local_size_y = 8) in;\n#endif",
        "#ifdef WIDE\nlayout(local_size_x = 64) in;\n#else\nlayout(local_size_x = 8) in;\n#endif",
        "layout(local_size_x = 8\n#ifdef TALL\n, local_size_y = 8\n#endif\n) in;",
        "layout(local_size_x = 8, MORE) in;",
        "layout(local_size_x = GROUP_SIZE) in;",
    ],
)
def test_a_size_that_is_not_settled_gives_no_range(layout):
    assert "min(" in optimize(compute(layout, "min(gl_LocalInvocationIndex, 7u)"), stage="comp").text


def test_an_assumption_bounds_what_nothing_guarantees():
    shader = "#version 450\nvoid main() { gl_Position = vec4(max(gl_VertexIndex, 0)); }"
    assert "max(" in optimize(shader, stage="vert").text
    assert "max(" not in optimize(shader, stage="vert", assume=["gl_VertexIndex >= 0"]).text


def test_integer_pixel_centres_give_no_range():
    shader = fragment("layout(pixel_center_integer) in vec4 gl_FragCoord;", "min(-gl_FragCoord.x, 0.0)")
    assert "min(" in optimize(shader, stage="frag").text


@pytest.mark.parametrize(("other_size", "is_needed"), [("4 1 1", False), ("16 1 1", True)])
def test_the_largest_entry_point_sets_the_range(other_size, is_needed):
    text = disassembled(compiled(compute(SIZE, "min(gl_LocalInvocationID.x, 7u)"), "comp"))
    lines = [x for x in text.splitlines() if "WorkgroupSize" not in x]
    at = next(at for at, line in enumerate(lines) if "OpEntryPoint" in line)
    function = lines[at].split()[2]
    lines[at + 1 : at + 1] = [
        lines[at].replace(function, "%other", 1).replace('"main"', '"other"'),
        f"OpExecutionMode %other LocalSize {other_size}",
    ]
    _, _, _, void, _, signature = next(x for x in lines if "= OpFunction " in x).split()
    lines += [f"%other = OpFunction {void} None {signature}", "%start = OpLabel", "OpReturn", "OpFunctionEnd"]
    assert ("Min " in disassembled(optimised(assembled("\n".join(lines))))) == is_needed
