import pytest

from rewriter import optimize

HEADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { vec4 data[]; };
layout(push_constant) uniform Push { uint p, q; };
layout(constant_id = 0) const int TAPS = 3;
float squared(float x) { return x * x; }
void add(inout float sum, float x) { if (x < 0.0) return; sum += x; }
"""


def cycles(body):
    """The estimate for an input that is padded with arithmetic, so that the vector unit sets the pace."""
    main = f"""void main() {{
        uint id = gl_GlobalInvocationID.x;
        vec4 v = data[id];
        float a = v.x, b = v.y, r = v.z;
        uint m = floatBitsToUint(v.w);
        {body}
        [[unroll]] for (int pad = 0; pad < 100; pad++) r = fract(r);
        data[id].x = r;
    }}"""
    text = HEADER.replace("450", "450\n#extension GL_EXT_control_flow_attributes : require") + main
    return optimize(text, stage="comp", default_rules=False, effort="low").cycles.before


@pytest.fixture(scope="module")
def empty():
    return cycles("")


@pytest.mark.parametrize(
    ("body", "extra"),
    [
        pytest.param("r += a * b;", 1, id="multiply-add"),
        pytest.param("r = max(r + a * b, r - a * b);", 3, id="one product in two multiply-adds"),
        pytest.param("r = (a + b) * (b + a) + r;", 2, id="CSE"),
        pytest.param("r = r * 3.0 * 5.0 / 7.0 * 1.0;", 1, id="folding"),
        pytest.param("r = (v * v.wzyx).x;", 1, id="unused components"),
        pytest.param("r += squared(a) + squared(3.0);", 2, id="inlining"),
        pytest.param("add(r, -1.0); add(r, 2.0);", 1, id="a return that is decided"),
        pytest.param("r = pow(r, a);", 3, id="pow"),
        pytest.param("r += unpackUnorm4x8(m).y * 255.0;", 2, id="a cancelled scale"),
        pytest.param("r = float(m * m);", 5, id="wide multiply"),
        pytest.param("r = float((m >> 20) * 77u);", 3, id="narrow multiply"),
        pytest.param("r = float(m + p * q * gl_WorkGroupID.x * gl_GlobalInvocationID.y);", 2, id="uniform"),
        pytest.param("for (int i = 0; i < TAPS; i++) r *= v[i];", 3, id="unrolling to the default"),
        pytest.param("for (uint i = 0u; i < p; i++) r += a / b;", 16, id="a loop, with nothing hoisted"),
        pytest.param("if (p > q) { r = floor(r); data[id].y = a * b; }", 1, id="a uniform branch"),
        pytest.param("if (a > b) { r = floor(r); data[id].y = a * b; }", 2.5, id="a divergent branch"),
        pytest.param("if (a > b) r = floor(r);", 3, id="a branch that becomes a select"),
        pytest.param("data[id + 1u].y = a; data[id + 2u].y = b;", 0, id="constant offsets"),
    ],
)
def test_the_cycles_that_a_driver_leaves(empty, body, extra):
    assert cycles(body) - empty == extra


def test_arithmetic_is_hidden_behind_a_chain_of_loads():
    chain = "for (int i = 0; i < 32; i++) r = data[floatBitsToUint(r)].x;"
    assert cycles(chain) > 300
    assert cycles(chain + "r = sqrt(r * a + b);") - cycles(chain) < 1


def test_a_shader_that_is_too_large_to_model_has_no_cycles(monkeypatch):
    monkeypatch.setattr("rewriter.cost.compiler.flatten.MOST_WORK", 3)
    result = optimize("float f(float x) { float y = x * 2.0; y *= 3.0; return y * 5.0; }")
    assert result.cycles is None and result.rewritten == ["f"]
