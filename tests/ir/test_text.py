"""The textual form: what is printed parses back to the same text, and bad text gets a located error."""

import re

import pytest

import rewriter
from rewriter.errors import SourceError
from rewriter.ir.node import MEDIUM, RELAXED, ROUNDING, STRICT
from rewriter.ir.program import BUFFER, Effects, Return, Store
from rewriter.ir.text.parser import parse_functions
from rewriter.ir.text.printer import print_function
from rewriter.ir.types import FLOAT
from rewriter.passes.pipeline import Pipeline
from tests.support.corpus import SHADERS
from tests.support.khronos import assembled, compiled
from tests.support.paths import ROOT
from tests.support.programs import random_shader
from tests.support.spirv_programs import random_assembly


def reprinted(text):
    [function] = parse_functions(text)
    return print_function(function, function.body)


@pytest.fixture
def round_trip(monkeypatch):
    """Optimise a shader, and check the text of each body that the reader or a pass makes."""
    texts, note = {}, Pipeline._note

    def printing_note(pipeline, stage):
        for body in (stage.before, stage.after) if stage.after != stage.before or not texts else ():
            texts[print_function(pipeline._function, body)] = None
        note(pipeline, stage)

    def run(shader, **options):
        rewriter.optimize(shader, effort="low", **options)
        assert texts
        for text in texts:
            assert reprinted(text) == text

    monkeypatch.setattr(Pipeline, "_note", printing_note)
    return run


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_a_sample_shader_round_trips(round_trip, path):
    round_trip(path, explain=path.suffix == ".vert")


@pytest.mark.parametrize("seed", range(4))
def test_random_glsl_round_trips(round_trip, seed):
    text, stage, _ = random_shader(seed)
    round_trip(text, stage=stage, exact=seed == 0)


@pytest.mark.parametrize("seed", range(2))
def test_compiled_spirv_round_trips(round_trip, seed):
    text, stage, _ = random_shader(seed)
    round_trip(compiled(text, stage), explain=seed == 0)


@pytest.mark.parametrize("seed", range(2))
def test_random_spirv_control_flow_round_trips(round_trip, seed):
    round_trip(assembled(random_assembly(seed)))


EVERY_FORM = r"""type !S = struct(a: i32, "b c": f32x2 mediump, a: bool)
type !%7 = [? x !S]
type !sampler2D = opaque
type !Node = reference
%0: [2 x i32] = construct -1, 2
private @table: [2 x i32] const = %0
buffer @"": !%7 volatile may_be_unbound
input @image: !sampler2D
input @node: !Node compile_time
output @gl_Position: f32x4 precise position
shared @tile: f64x4x3
declare @g(inout @x#3: f32, by_name input @y: !sampler2D, by_reference @z: i32) reads(@table) writes(@tile)
declare @kill() never_returns kind(discard) observes acts unknown

function @f(in @x: f32 lowp, out @n: u32) -> f32 openp entry inspected {
  local @x#2: f32 part
  result %ghost: i32
  comment "a \"quoted\" \u00e9\n" trailing
  %1: i32 = load @table[1]
  store @""[%1].1.yx = f32x2(-0.0, 1e-30)
  %2: i32 = index @table, @table[0]
  %3: !S = index @"", %2
  call @g(inout @x#2, by_name @image, by_reference %3.0)
  %4: f32 mediump keep(specials, domain) precise format(5) = add @x, inf
  %5: f32 strict = mul %4, nan
  mark %5 "a.frag" line(3)
  mark %4 "a.spv" word(0)
  name @x#2 = %5
  %6: !Node = verbatim<"nonuniformEXT"> @node
  %7: f32 = swizzle<1> f32x2(1.0, -inf)
  copy %i = 4294967295u, %8 = %6, %ghost = %ghost, %9 = %7
  loop do "[[unroll]]" counted {
    merge %i: u32, %8: !Node, %9: f32 mediump const
    switch i64(-5) "1" {
    case i64(1), default:
      continue
    case i64(2):
    }
    if true "[[flatten]]" expression {
      store @gl_Position.w = unset(f32)
      break
    } else {
      call @kill()
    }
  } step {
    store @tile[2].x = f64(0.1)
    copy
    merge
    return
  }
  return %5
}
"""


def test_every_form_is_printed_as_it_is_parsed():
    assert reprinted(EVERY_FORM) == EVERY_FORM


def test_the_parser_builds_what_the_text_says():
    [function] = parse_functions("""
        buffer @b: f32x2  // a comment
        function @f(in @x: f32) -> f32 acts writes(@b) {
          %sum: f32 = add @x, 0.1
          %product: f32 mediump keep(rounding) = mul %sum, %sum
          %negated: f32 strict = neg %product
          store @b.y = %negated
          return %sum
        }""")
    store, return_ = function.body
    assert (type(store), type(return_)) == (Store, Return)
    buffer, product = store.place.args[0].detail, store.value.args[0]
    assert (buffer.name, buffer.storage, buffer.type, store.place.detail) == (
        "b",
        BUFFER,
        FLOAT.shaped(2),
        (1,),
    )
    assert function.effects == Effects(writes=frozenset([buffer]), acts=True)
    assert (store.value.mode, product.mode, return_.value.mode) == (
        STRICT,
        RELAXED - ROUNDING + MEDIUM,
        RELAXED,
    )
    assert product.args == (return_.value, return_.value)
    assert return_.value.args[0] is function.parameters[0].leaf


def test_a_value_that_two_arms_need_is_shown_in_each_under_one_number():
    text = "function @f(in @p: bool, in @x: f32) -> f32 {\n  if @p {\n@@  } else {\n@@  }\n}\n"
    text = text.replace("@@", "    %0: f32 = neg @x\n    return %0\n")
    assert reprinted(text.replace("%0", "%first", 2)) == text


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ("store @x = $", 12, "unexpected character '$'"),
        ("store @x 1.0", 10, "expected '=', found '1.0'"),
        ("store @x =", 11, "expected a value, found the end of the line"),
        ("return 1 2", 10, "expected the end of the line, found '2'"),
        ("goto @x", 1, "there is no statement 'goto'"),
        ("store @xx = 1.0", 7, "@xx is not defined; did you mean '@x'?"),
        ("store @f = 1.0", 7, "@f is not a variable"),
        ("call @x()", 6, "@x is not a function"),
        ("local @x: f32", 7, "@x is already defined"),
        ("merge %a: f32, %a: f32", 16, "%a is already defined"),
        ("%0: f32 = neg %0", 15, "%0 is not defined"),
        ("%0: f32 = sqr @x", 11, "there is no operator 'sqr'; did you mean 'sqrt'?"),
        ("%0: f8 = neg @x", 5, "expected a type, found 'f8'"),
        ("%0: f32 keep(nans) = neg @x", 14, "expected 'specials' or 'rounding' or 'domain', found 'nans'"),
        ("return @x.y", 10, "f32 has no .y"),
        ("return @x[0]", 10, "f32 has no items"),
        ("return f32x2(1.0)", 8, "f32x2 has 2 components, not 1"),
        ("return u8(256)", 11, "256 is not a value of u8"),
        ("return boolx2(1, 0)", 15, "expected 'true' or 'false', found '1'"),
        ("loop {", 6, "expected 'for', 'while' or 'do', found '{'"),
    ],
)
def test_an_error_says_where_it_is(line, column, message):
    with pytest.raises(SourceError) as caught:
        parse_functions(f"function @f(in @x: f32) {{\n{line}\n}}", "case.ir")
    assert str(caught.value).startswith(f"case.ir:2:{column}: error: {message}\n")


def test_a_pure_value_is_out_of_scope_after_its_block():
    with pytest.raises(SourceError, match="5:8: error: %0 is not defined"):
        parse_functions("function @f() {\nif true {\n%0: i32 = neg 1\n}\nreturn %0\n}")


def test_text_with_a_word_missing_is_parsed_or_refused():
    refused = 0
    for word in list(re.finditer(r"\S+", EVERY_FORM))[::3]:
        for text in (EVERY_FORM[: word.start()], EVERY_FORM[: word.start()] + EVERY_FORM[word.end() :]):
            try:
                parse_functions(text)
            except SourceError as error:
                refused += error.line is not None
    assert refused > 100


def test_the_manual_shows_what_is_printed(command, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "ir.md").read_text()
    shader, shown = (
        re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ("glsl", "llvm")
    )
    (tmp_path / "sum.frag").write_text(shader)
    monkeypatch.chdir(tmp_path)
    assert command("optimize", "sum.frag", "--dump-ir=algebra").err.startswith(shown)
    assert reprinted(shown) == shown.split("\n", 2)[2]
