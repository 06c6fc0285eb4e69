"""How a body is written back: its variables, its names and the shapes of its loops."""

from tests.support.writing import round_trips, written


def test_a_swap_leaves_the_counter_in_its_header():
    body = "int a = u0, b = u1; for (int i = 0; i < u2; i++) { int t = a; a = b; b = t; } color.x = a;"
    assert "for (int i = 0; i < u2; i++) {" in written(body)


def test_a_copy_of_the_counter_leaves_it_in_its_header():
    assert round_trips("int last = 0; for (int i = 0; i < u2; i++) { color.x += last; last = i; }")


def test_a_variable_that_one_trip_sets_for_the_next_is_declared_outside_the_loop():
    assert round_trips(
        "int x = 0; for (int i = 0; i < u0; i++) { if (i > 0) { color.x += x; } x = color.x + i; }"
    )


def test_a_value_with_one_use_does_not_borrow_the_name_of_the_next_counter():
    assert "i_1" not in written("for (int i = 0; i < u0; i++) color.x += table[(i + 1) & 3];")


def test_a_continue_in_a_switch_still_tests_its_loop():
    cases = "case 1: continue; default: color.x += i;"
    body = f"int i = 0, j; do {{ j = i; i++; switch (i) {{ {cases} }} }} while (j < u0); color.y = j;"
    assert "while (running)" in written(body)


def test_a_local_does_not_capture_a_global_that_inlining_brings_in():
    helper = "int shifted(int x) { return x * 2 + u2; }"
    assert "int u2_1 = u0 + 1;" in written("int u2 = u0 + 1; color.x = shifted(0) + u2 * u2;", helper)


def test_a_variable_that_two_cases_share_is_in_scope_for_both():
    cases = "case 0: int y; y = u1 * u1; color.x = y; case 1: y = u2 * u2; color.y = y;"
    assert written(f"switch (u0) {{ {cases} }}").startswith("switch (u0) {")


def test_a_read_keeps_its_place_before_a_call_that_changes_it():
    helper = "int sum(int before) { return before + atomicAdd(first.count, 1); }"
    assert written("color.x = sum(first.count);", helper).startswith("int t0 = first.count;")
