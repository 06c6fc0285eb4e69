"""What each pass does, and what it must not do."""

from unittest.mock import Mock

import pytest

import rewriter
from rewriter.analysis.ranges import range_of
from tests.support.bodies import last_body, optimised, stays

# Constant propagation


def test_a_constant_survives_a_loop_that_never_changes_it():
    body = "int e = 1; for (int i = 0; i < u0; i++) { if (e != 1) e = 2; } color.x = e;"
    assert optimised(body) == "color.x = 1;"


def test_a_counter_is_not_frozen_at_its_first_value():
    assert stays("int n = 0; for (int i = 0; i < u0; i++) { n += i == 0 ? 1 : 5; } color.x = n;")


def test_a_change_that_takes_several_trips_to_arrive_is_seen():
    body = "int a = 0, b = 0, c = 0; for (int i = 0; i < u0; i++) { a = b; b = c; c = 1; } color.x = a;"
    assert optimised(body).endswith("color.x = a;")


def test_a_decided_switch_falls_through():
    cases = "case 0: color.x = 1; case 1: color.y = 2; default: color.z = 3; break; case 2: color.w = 4;"
    assert optimised(f"int k = 1; switch (k) {{ {cases} }}") == "color.y = 2; color.z = 3;"
    assert optimised(f"int k = 9; switch (k) {{ {cases} }}") == "color.z = 3;"


def test_ranges_decide_a_branch():
    assert optimised("if ((u0 & 3) < 4) color.x = 1; else color.y = 2;") == "color.x = 1;"


# Splitting


def test_arrays_of_arrays_split_through_a_whole_copy():
    body = "int a[2][2]; a[0][1] = u0; a[1][0] = u1; int b[2][2] = a; color.x = b[0][1] + b[1][0];"
    assert optimised(body) == "color.x = u0 + u1;"


def test_a_struct_splits():
    body = "S s = S(u0, uv.xy, int[2](u1, u2)); s.w[0] = s.a; color.x = s.w[0] + s.w[1];"
    assert optimised(body) == "color.x = u0 + u2;"


def test_an_index_may_become_constant_by_unrolling():
    body = "int a[2]; for (int i = 0; i < 2; i++) a[i] = table[i]; color.x = a[1];"
    assert optimised(body) == "color.x = table[1];"


def test_a_dynamic_index_inside_another_keeps_its_array_whole():
    assert stays("int b[2] = int[2](0, 1); b[1] = u2 & 1; color.x = table[b[u0 & 1]];")


def test_a_constant_index_out_of_range_leaves_nothing_behind():
    body = "int a[2] = int[2](u1, u2); int k = 2; color.x = u0; if (u0 > 99) { a[k] = 1; color.y = a[k]; }"
    assert optimised(body) == "color.x = u0;"


def test_a_constant_index_out_of_range_is_not_passed_to_a_call():
    body = "int k = 4; if (u0 > 99) atomicAdd(first.data[k], 1);"
    assert optimised(body) == "if (u0 > 99) { atomicAdd(first.data[0], 1); }"


def test_uniforms_and_outputs_stay_whole():
    assert stays("layers[0] = table[1]; layers[1] = table[2];", "layout(location = 1) out int layers[2];")


def test_a_private_global_splits_only_under_a_main():
    assert optimised("history[0] = u0; color.x = history[0] + history[1];") == "color.x = u0 + 4;"
    library = "int h[2]; int f(int x) { h[0] = x * 1; return h[0] + h[1]; }"
    assert "h[0] = x;" in rewriter.optimize(library).text


def test_parts_keep_precise():
    body = "precise float a[2]; a[0] = f0 + 1.0; a[1] = a[0] - 1.0; color.x = int(a[1]);"
    assert optimised(body).startswith("precise float a_0 = f0 + 1.0; precise float a_1 = a_0 - 1.0;")


def test_parts_keep_their_precision():
    text = """#version 300 es
    precision highp float; in float x; out vec2 color;
    void main() { mediump float a[2]; a[0] = x * x; a[1] = x; color = vec2(a[0], a[0] * 1.0); }"""
    assert "mediump float a_0 = x * x;" in rewriter.optimize(text).text


# Common subexpressions


def test_a_value_is_reused_in_a_later_block():
    assert optimised("color.x = u0 * u1; if (u2 > 0) color.y = u1 * u0;").count("*") == 1


def test_a_load_is_reused_past_a_store_to_another_member():
    assert optimised("color.x = first.count; first.data[0] = 1; color.y = first.count;").count("count") == 1


@pytest.mark.parametrize(
    "between",
    ["second.count = 1;", "barrier();", "atomicAdd(second.data[0], 1);", "if (u0 > 0) { barrier(); }"],
)
def test_a_load_is_not_reused_past_what_may_reach_it(between):
    assert stays(f"tile[0] = first.count; {between} tile[1] = first.count;", stage="comp")


def test_a_call_that_writes_a_global_ends_what_is_known_of_it():
    helper = "void bump() { for (int i = 0; i < u0; i++) { if (total++ > 2) return; } }"
    assert stays("total = 0; bump(); color.x = total;", helper)


# Placement


@pytest.mark.parametrize("pinned", ["texture(image, turn[0]).x", "int(dFdx(f0))"])
@pytest.mark.parametrize(
    "body",
    [
        "int t = @; if (u0 > 0) { color.x = t; }",
        "int t = @; if (u0 > 0) { discard; } color.x = t;",
        "int t = @; color.x = u0 > 0 ? t : u1;",
        "int t = @; for (int i = 0; i < u0; i++) { color.x += t; }",
        "if (u0 > 0) { discard; } color.x = @;",
        "if (u0 > 0) { color.x = @; } else { color.y = @; }",
        "for (int i = 0; i < u0; i++) { color.x += @; }",
    ],
)
def test_samples_and_derivatives_stay_in_their_control_flow(body, pinned):
    assert stays(body.replace("@", pinned))


@pytest.mark.parametrize(
    "body",
    [
        "int q = 0; if (u1 > 0) { q = u0 / u1; } color.x = q;",
        "for (int i = 0; i < u1; i++) { color.x += u0 / u1; }",
        "if (u1 > 0) { color.x = u0 / u1; } if (u1 > 1) { color.y = u0 / u1; }",
        "color.x = u1 > 0 ? u0 / u1 : 0;",
    ],
)
def test_integer_division_stays_under_its_guard(body):
    assert stays(body)


def test_work_does_not_move_into_a_loop():
    assert stays("int p = u0 * u1; for (int i = 0; i < u2; i++) { color.x += p; }")


# Inlining and unrolling


def test_a_call_is_inlined_where_that_pays():
    helper = "int scaled(int x, int by) { if (by == 0) return 0; return x * by; }"
    assert optimised("color.x = scaled(u0, 1);", helper) == "color.x = u0;"


@pytest.mark.parametrize("limit", ["LARGEST_CALLEE", "MOST_GROWTH"])
def test_inlining_stops_at_its_limits(limit, monkeypatch):
    monkeypatch.setattr(f"rewriter.driver.formats.glsl.{limit}", 2)
    assert stays("color.x = scaled(u0, 1);", "int scaled(int x, int by) { return x * by * by * by; }")


def test_a_loop_is_unrolled_where_that_pays():
    body = "int s = 0; for (int i = 0; i < 3; i++) s += PRIMES[i] * PRIMES[i]; color.x = s;"
    assert optimised(body) == "color.x = 38;"


def test_a_loop_is_not_unrolled_to_save_only_its_counting():
    assert stays("int s = u0; for (int i = 0; i < 4; i++) { s *= s + u1; } color.x = s;")


def test_a_long_loop_is_not_unrolled():
    assert stays("int s = 0; for (int i = 0; i < 200; i++) { s += PRIMES[i & 3]; } color.x = s;")


def test_a_loop_is_not_unrolled_against_its_attribute():
    text = """#version 450
    #extension GL_EXT_control_flow_attributes : enable
    out int sum;
    void main() { int s = 0; [[dont_unroll]] for (int i = 0; i < 3; i++) s += i * i * 1; sum = s; }"""
    assert "[[dont_unroll]] for" in last_body(rewriter.optimize(text).text)


# Facts from branches


def test_a_branch_decides_a_limit_in_its_arm_alone():
    body = "if (u0 > 4) { color.x = max(u0, 2); } else { color.y = min(u0, 7); } color.z = u1;"
    assert optimised(body) == "if (u0 > 4) { color.x = u0; } else { color.y = u0; } color.z = u1;"


def test_a_branch_decides_a_weaker_test_inside_it():
    body = "if (u0 > 4 && u1 == 1) { if (u0 < 2) { color.y = 1; } color.x = 2; }"
    assert optimised(body) == "if (u0 > 4 && u1 == 1) { color.x = 2; }"


def test_the_work_of_deciding_grows_no_faster_than_the_shader(monkeypatch):
    def ranges_computed(branches):
        steps = "".join(f"h = h * u1 + {at}; if (h > 9) {{ color.x = abs(h); }}" for at in range(branches))
        monkeypatch.setattr("rewriter.analysis.ranges.range_of", counted := Mock(wraps=range_of))
        assert "abs" not in optimised(f"int h = u0; {steps}")
        return counted.call_count

    assert ranges_computed(60) < 2.5 * ranges_computed(30)


def test_a_branch_decides_what_follows_an_arm_that_leaves():
    assert (
        optimised("if (u0 < 0) { return; } color.x = abs(u0) % 4;")
        == "if (u0 < 0) { return; } color.x = u0 & 3;"
    )


def test_what_an_early_exit_says_ends_with_its_block():
    assert stays("if (u1 > 0) { if (u0 < 0) { return; } color.x = 1; } color.y = abs(u0);")


def test_a_loop_that_ends_in_while_false_is_unwrapped():
    body = "do { if (u0 < 0) { break; } color.x = u1; } while (false);"
    assert optimised(body) == "if (u0 >= 0) { color.x = u1; }"


def test_what_a_branch_says_ends_with_it():
    assert stays("if (u0 > 4) { color.x = 1; } color.y = max(u0, 2);")


def test_a_select_keeps_the_limit_on_an_index():
    assert "table[min(u0, 3)]" in optimised("int x = table[min(u0, 3)]; color.x = u0 < 3 ? x : 0;")


# Unwrapping


@pytest.mark.parametrize(("start", "end"), [("switch (0) { default:", "}"), ("do {", "} while (false);")])
def test_a_wrapper_for_breaks_becomes_a_branch(start, end):
    body = f"{start} if (u0 > 1) {{ color.x = 1; break; }} color.y = 2; break; {end} color.z = 3;"
    assert optimised(body) == "if (u0 > 1) { color.x = 1; } else { color.y = 2; } color.z = 3;"


def test_a_wrapper_stays_where_both_arms_may_go_on():
    inner = "if (u0 > 1) { if (u1 > 1) { break; } color.x = 1; } color.y = 2;"
    assert "switch" in optimised(f"switch (0) {{ default: {inner} }}")


# Loops


def test_what_a_loop_does_not_change_is_multiplied_before_it():
    body = (
        "for (int i = 0; i < u0; i++) { color.x += u1 * i * u2 * (i + 1) * table[0] * table[1] * table[2]; }"
    )
    before, inside = optimised(body).split("for")
    assert (before.count("*"), inside.count("*")) == (4, 2)


# Placement


def test_what_both_arms_need_is_computed_before_them():
    body = "if (u0 > 1) { color.x = u1 * u2; } else { color.y = u1 * u2; }"
    assert optimised(body).count("*") == 1


def test_what_each_arm_needs_only_sometimes_stays_there():
    assert stays("if (u0 > 1) { if (u1 > 1) { color.x = u1 * u2; } } else if (u2 > 1) { color.y = u1 * u2; }")
