"""The validator rejects each kind of broken IR, and the test suite runs it after every pass."""

import pytest

import rewriter
from rewriter.ir.node import RELAXED, Head, variable
from rewriter.ir.program import Jump, Return
from rewriter.ir.text.parser import parse_functions
from rewriter.ir.types import INT
from rewriter.ir.validate import InvalidIR, validate
from rewriter.passes.pipeline import Stage
from tests.support.validation import StageValidator

DECLARATIONS = """
type !S = struct(a: i32, b: f32)
input @p: bool
input @i: i32
input @x: f32
input @v: f32x2
input @m: f32x2x2
input @s: !S
output @o: i32
output @w: f32x2
declare @g(in @a: i32, out @b: i32) -> i32
declare @kill() never_returns acts
"""


def parsed(body):
    """A function of these lines, which semicolons separate."""
    lines = body.replace(";", "\n")
    return parse_functions(f"{DECLARATIONS}function @f() {{\n{lines}\n}}")[0]


def problem_in(function, body=None, **options):
    try:
        validate(function, function.body if body is None else body, **options)
    except InvalidIR as error:
        return error.problem
    return None


@pytest.mark.parametrize(
    ("type_", "operation"),
    [
        ("f32", "add @x, @i"),
        ("i32", "add @x, @x"),
        ("f32", "add @x"),
        ("f32x2", "add @v, @x"),
        ("i32", "sqrt @i"),
        ("f32", "lt @x, @x"),
        ("f32x2", "matmul @m"),
        ("f32x2", "matmul @v, @v"),
        ("f32", "select @i, @x, @x"),
        ("!S", "select @p, @s, @x"),
        ("f32x3", "construct @x, @x"),
        ("f32x2", "construct @x, @i"),
        ("f32x2x2", "construct @v"),
        ("!S", "construct @x, @i"),
        ("[2 x i32]", "construct @i"),
        ("[? x i32]", "construct @x"),
        ("f32", "swizzle<2> @v"),
        ("f32", "member<0> @s"),
        ("f32", "member<2> @s"),
        ("f32", "index @v, @x"),
        ("f32", "index @x, @i"),
        ("f32x2", "splat @i"),
        ("f32x2", "convert @i"),
        ("i32", "at_precision @x"),
        ("bool", "same @s, @m"),
        ("f32x2x2", "resize @v"),
        ("f32x2x2", "diagonal @v"),
        ("i32", "unset @i"),
    ],
)
def test_an_operation_must_have_its_operator_s_types(type_, operation):
    problem = problem_in(parsed(f"%0: {type_} = {operation}; %1: i32 = verbatim %0; store @o = %1"))
    assert problem.startswith(f"'{operation.split()[0].partition('<')[0]}' does not take (")
    assert problem.endswith(f") to {type_}")


NOT_DEFINED = "'a' is used where it may not be defined"
NOT_SET = "the phi 'a' is not set on every edge to its merge"
# Each of these has a path on which all is well, and one on which it is not.
WITHOUT_DOMINANCE = [
    ("if @p {; %a: i32 = load @o; }; store @o = %a", NOT_DEFINED),
    ("loop for {; if @p {; break; }; %a: i32 = load @o; break; }; store @o = %a", NOT_DEFINED),
    ("loop for {; if @p {; continue; }; %a: i32 = load @o; } step {; store @o = %a; }", NOT_DEFINED),
    ("switch @i {; case 0:; %a: i32 = load @o; case default:; store @o = %a; }", NOT_DEFINED),
    ("if @p {; copy %a = 1; }; merge %a: i32", NOT_SET),
    ("copy %a = 0; loop for {; merge %a: i32; }", NOT_SET),
    ("loop for {; if @p {; break; }; copy %a = 1; break; }; merge %a: i32", NOT_SET),
    ("switch @i {; case 0:; break; case default:; copy %a = 1; }; merge %a: i32", NOT_SET),
]
BROKEN = [
    # Leaves and phis
    ("store @o = %a; %a: i32 = load @o", NOT_DEFINED),
    ("result %a: i32; %0: i32 = neg %a; store @w[%0] = @x", NOT_DEFINED),
    ("result %a: i32; name @i = %a", NOT_DEFINED),
    ("if @p {; %a: i32 = load @o; } else {; store @o = %a; }", NOT_DEFINED),
    ("merge %a: i32", NOT_SET),
    ("copy %a = @x; merge %a: i32", "the copied value is f32, not i32"),
    ("%0: i32 = neg 1; copy %0 = 1", "a statement's result or a phi is not a result leaf"),
    ("name @x = 1", "the named value is i32, not f32"),
    # Memory
    ("store @o = @o", "'o' is memory, but is read without a load"),
    ("store @i = 1", "'i' is an input, but is written"),
    ("call @g(1, out @i)", "'i' is an input, but is written"),
    ("%a: i32 = load @o; store %a = 1", "a value is used as a place"),
    ("%a: i32 = load 1", "a value is used as a place"),
    ("store @w.xx = @v", "a swizzle that is written repeats a component"),
    ("store @w[@x] = @x", "'index' does not take (f32x2, f32) to f32"),
    ("store @o = @x", "the stored value is f32, not i32"),
    ("%a: f32 = load @o", "the loaded value is f32, not i32"),
    # Calls and returns
    ("call @g(1)", "'g' takes (i32, i32), not (i32)"),
    ("call @g(@x, out @o)", "'g' takes (i32, i32), not (f32, i32)"),
    ("call @g(1, inout @o)", "'g' takes its arguments (in, out), not (in, inout)"),
    ("%a: f32 = call @g(1, out @o)", "the call's result is f32, not i32"),
    ("return 1", "the returned value is i32, not void"),
    # Control flow
    ("if @i {; }", "the condition is i32, not bool"),
    ("if @p {; break; }", "'break' is not in a loop or switch"),
    ("loop for {; break; }; break", "'break' is not in a loop or switch"),
    ("switch @i {; case default:; continue; }", "'continue' is not in the body of a loop"),
    ("loop for {; } step {; continue; }", "'continue' is not in the body of a loop"),
    ("switch @x {; case default:; }", "the selector is f32, not an integer"),
    ("switch @i {; case 1:; }", "a switch has 0 defaults, not 1"),
    ("switch @i {; case default:; case default:; }", "a switch has 2 defaults, not 1"),
    ("switch @i {; case @i, default:; }", "a label is not a constant of i32"),
    ("switch @i {; case 1u, default:; }", "a label is not a constant of i32"),
    ("switch @i {; case 1:; case 1, default:; }", "a switch repeats a label"),
]


@pytest.mark.parametrize(("body", "problem"), BROKEN)
def test_broken_ir_is_rejected(body, problem):
    assert problem_in(parsed(body)) == problem_in(parsed(body), dominance=False) == problem


@pytest.mark.parametrize(("body", "problem"), WITHOUT_DOMINANCE)
def test_a_definition_on_only_some_paths_is_rejected_unless_that_is_allowed(body, problem):
    assert problem_in(parsed(body)) == problem
    assert problem_in(parsed(body), dominance=False) is None


@pytest.mark.parametrize(
    "body",
    [
        "if @p {; %a: i32 = load @o; } else {; return; }; store @o = %a",
        "if @p {; copy %a = 1; } else {; call @kill(); }; merge %a: i32",
        "loop do {; %a: i32 = load @o; if @p {; break; }; }; store @o = %a",
        "copy %a = 0; loop for {; merge %a: i32; } step {; copy %a = 1; }",
        "copy %a = 0; loop for {; if @p {; break; }; }; merge %a: i32",
        "loop for {; } step {; loop for {; continue; }; }",
        "return; store @o = %a; %a: i32 = load @o",
    ],
)
def test_dominance_follows_the_edges_that_exist(body):
    assert problem_in(parsed(body)) is None


def test_what_the_text_cannot_spell_is_rejected_too():
    function = parsed("%a: i32 = load @o; loop for {; break; }; call @g(1, out @o); store @w.x = @v.x")
    load, loop, call, store = function.body
    swizzle = store.value
    with_mode = Head(swizzle.op, swizzle.type, RELAXED, swizzle.detail)(*swizzle.args)
    for body, problem in [
        ([load, load], "'a' is defined twice"),
        ([loop, loop], "two loops have one key"),
        ([loop._replace(body=[Jump("break")])], "a jump is neither BREAK nor CONTINUE"),
        ([call._replace(directions=("in",))], "a call does not have one direction for each argument"),
        ([store._replace(value=with_mode)], "'swizzle' only moves bits, but has a mode"),
        ([Return(variable(INT, swizzle.args[0].detail))], "'variable' does not take () to i32"),
    ]:
        assert problem_in(function, body) == problem


def test_the_message_marks_the_statement():
    function = parsed("if @p {; store @o = 1; } else {; store @o = @x; }")
    with pytest.raises(InvalidIR) as caught:
        validate(function, function.body)
    assert "  } else {\n    // error: the stored value is f32, not i32\n    store @o = @x\n" in str(
        caught.value
    )


def test_the_suite_names_a_pass_that_breaks_the_ir(monkeypatch):
    monkeypatch.setattr("rewriter.passes.pipeline.remove_dead_code", lambda block: block[1:])
    with pytest.raises(AssertionError, match="the pass 'dead-code' made invalid IR: an unnamed f32 is used"):
        rewriter.optimize("float total; float f() { return total; }")


def test_only_inlining_may_lose_dominance():
    function, lost = parsed("return"), parsed(WITHOUT_DOMINANCE[0][0]).body
    StageValidator().check(function, Stage("inline", function.body, lost))
    with pytest.raises(AssertionError, match="the pass 'unroll' made invalid IR"):
        StageValidator().check(function, Stage("unroll", function.body, lost))
    with pytest.raises(AssertionError, match="the pass 'split' was given invalid IR"):
        StageValidator().check(function, Stage("split", parsed("break").body, function.body))
