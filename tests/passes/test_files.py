"""The cases in the `.ir` files here, which test the pass of each file's name. See docs/ir.md."""

import ast
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import rewriter.passes
from rewriter.analysis.assumptions import facts_from
from rewriter.analysis.leaves import ranges_in
from rewriter.analysis.ranges import Ranges
from rewriter.api.options import load_settings
from rewriter.cost.block import BlockCosts
from rewriter.cost.pricing import Pricing
from rewriter.ir.node import RELAXED, STRICT
from rewriter.ir.program import BREAK, Merge, Return, result
from rewriter.ir.skeleton import jumps_out
from rewriter.ir.text.parser import parse_functions
from rewriter.ir.text.printer import print_function
from rewriter.ir.types import VOID
from rewriter.ir.validate import validate
from rewriter.passes import (
    approximate,
    assume,
    clone,
    copy_propagation,
    dead_code,
    decide,
    exits,
    if_to_select,
    inline,
    load_elimination,
    localise,
    mem2reg,
    protect,
    returns,
    sccp,
    sroa,
    unroll,
    unwrap,
    values,
)

FILES = sorted(Path(__file__).parent.glob("*.ir"))


@cache
def settings():
    return load_settings({})


def costs():
    return BlockCosts(settings().target)


def run_assume(function, body, exact=False):
    """The body after its first statement, which stores the condition that is assumed."""
    facts = facts_from([body[0].value])
    return assume.fix_inputs(body[1:], facts, STRICT if exact else RELAXED)


def run_inline(function, body, largest_callee=100, most_growth=100, called_once=False, breaks_out=False):
    once = {x.callee for x in body if hasattr(x, "callee")} if called_once else set()
    limits = inline.Inlining(
        lambda callee: callee.name != "forbidden", largest_callee, most_growth, once, breaks_out
    )
    return inline.inline(body, limits)


def run_returns(function, body, breaks_out=False):
    """The body with its returns made into copies, and then one return of their phi."""
    phi = None if function.returns.type == VOID else result(function.returns.type)
    new = (returns.as_breaks if breaks_out else returns.as_branches)(body, phi)
    return body if new is None else [*new, Merge((phi,) if phi else ()), Return(phi)]


def run_exits(function, body, room=32):
    """The body of the function's one switch, without its breaks."""
    [switch] = body
    breaks = exits.Exits(lambda statement: BREAK in jumps_out([statement]), lambda _: [])
    new = exits.without_exits(switch.cases[0].body, breaks, room)
    return body if new is None else new


def run_values(function, body, position=False):
    conditions = settings().algebra, Pricing(settings().target), ranges_in(function, body, Ranges())
    fixed, reusable = values.optimise_position(function, body, *conditions)
    return fixed.block if position else values.optimise_values(fixed.block, *conditions, reusable).block


def run_approximate(function, body, tolerance):
    algebra, pricing = load_settings({"tolerance": tolerance}).algebra, Pricing(settings().target)
    done = approximate.approximate(function, {function: body}, algebra, pricing, Ranges())
    return done.after if done else body


PASSES = {
    "approximate": run_approximate,
    "assume": run_assume,
    "clone": lambda _, body: [*body, *clone.Cloner(body).block(body)],
    "copy_propagation": lambda f, body: copy_propagation.propagate_copies(body, RELAXED, f.is_entry),
    "dead_code": lambda _, body: dead_code.remove_dead_code(body),
    "decide": lambda _, body: decide.decide(body, settings().algebra.rulebook, costs(), lambda _: True),
    "exits": run_exits,
    "if_to_select": lambda _, body: if_to_select.if_to_select(body, RELAXED, settings().target),
    "inline": run_inline,
    "load_elimination": lambda function, body: load_elimination.reuse(body, function.is_entry),
    "localise": lambda _, body: localise.localise(body),
    "mem2reg": lambda _, body: mem2reg.promote(body),
    "returns": run_returns,
    "protect": lambda function, body: protect.protect_flows({function: body})[function],
    "sccp": lambda _, body: sccp.propagate(body, Ranges()),
    "sroa": lambda _, body: sroa.split_aggregates(body),
    "unroll": lambda _, body: unroll.unroll(body, costs()),
    "unwrap": lambda _, body: unwrap.unwrap(body),
    "values": run_values,
}
# The pipeline tells by identity whether these did anything.
RETURN_THE_SAME_BLOCK = {
    "copy_propagation",
    "decide",
    "if_to_select",
    "inline",
    "localise",
    "unroll",
    "unwrap",
}

CASE = re.compile(
    r"^=== (?P<title>[^\n]*)\n(?:run: (?P<run>[^\n]*)\n)?(?P<before>.*?)"
    r"^---(?P<unchanged> unchanged)?\n(?P<after>.*?)(?=^=== |\Z)",
    re.MULTILINE | re.DOTALL,
)


class Case(NamedTuple):
    path: Path
    run: str
    before: str
    after: str | None  # None if the pass must change nothing


def only(text, *spans):
    """These parts of the text, on the lines that they have in it, so that an error's location is right."""
    kept = ""
    for start, end in spans:
        kept += "\n" * (text.count("\n", 0, start) - kept.count("\n")) + text[start:end]
    return kept


def cases_in(path):
    text = path.read_text()
    matches = list(CASE.finditer(text))
    assert len(matches) == len(re.findall("^===", text, re.MULTILINE)), f"a case in {path} lacks its '---'"
    shared = (0, matches[0].start())
    for match in matches:
        callees = (match.start("before"), text.rindex("\nfunction ", 0, match.end("before")) + 1)
        after = None if match["unchanged"] else only(text, shared, callees, match.span("after"))
        case = Case(path, match["run"] or path.stem, only(text, shared, match.span("before")), after)
        yield pytest.param(case, id=f"{path.stem}: {match['title']}")


def result_of(case):
    """The case's function, and its body after the passes, each of which must make valid IR."""
    function = parse_functions(case.before, str(case.path))[-1]
    body = function.body
    validate(function, body)
    for name, listed in re.findall(r"(\w+)(?:\((.*?)\))?", case.run):
        options = {key: ast.literal_eval(value) for key, value in re.findall(r"(\w+)=([\w.]+)", listed)}
        body = PASSES[name](function, body, **options)
        validate(function, body, dominance="breaks_out" not in case.run)
    return function, body


@pytest.mark.parametrize("case", [case for path in FILES for case in cases_in(path)])
def test_pass(case):
    function, body = result_of(case)
    expected = parse_functions(case.after or case.before, str(case.path))[-1]
    text = print_function(function, body)
    assert text == print_function(expected, expected.body)
    assert (text == print_function(function, function.body)) == (case.after is None)
    if case.after is None and case.run.partition("(")[0] in RETURN_THE_SAME_BLOCK:
        assert body is function.body


def test_every_pass_has_a_file():
    modules = {path.stem for path in Path(rewriter.passes.__file__).parent.glob("*.py")}
    assert (
        modules - {"__init__", "names", "pipeline", "variants"}
        == {path.stem for path in FILES}
        == PASSES.keys()
    )
