"""`--dump-ir`."""

import re

import pytest

from rewriter.passes.names import PASS_NAMES
from tests.support.corpus import SHADERS
from tests.support.projects import CHEAP, make

BRANCH = "float s = 0.0; if (a > b) s = a * 2.0 * 3.0; s"


def headings(text):
    return re.findall(r"^// (as read|after \S+)$", text, re.MULTILINE)


def test_only_the_passes_that_change_a_function_are_shown(command):
    run = command("simplify", "--dump-ir", BRANCH)
    assert run.out == command("simplify", BRANCH).out
    assert headings(run.err)[:3] == ["as read", "after promote", "after if-to-select"]
    assert "after unroll" not in headings(run.err)


@pytest.mark.parametrize("query", [BRANCH, "a * 2.0 * 3.0"])
def test_one_pass_can_be_chosen(command, query):
    run = command("simplify", query, "--dump-ir=algebra")
    assert set(headings(run.err)) == {"after algebra"}
    assert "mul @a, 6.0" in run.err


def test_an_unknown_pass_is_refused(command):
    run = command("simplify", "a", "--dump-ir=mem")
    assert run.status == 2 and "promote" in run.err


def test_a_cached_shader_is_still_dumped(command, workspace):
    path = next(x for x in SHADERS if x.name == "lit.vert")
    plain, dumped = command("optimize", path), command("optimize", "--dump-ir", path)
    assert dumped.out == plain.out
    shown = {heading.removeprefix("after ") for heading in headings(dumped.err)[1:]}
    assert "position" in shown and shown <= set(PASS_NAMES)


def test_the_work_stays_in_this_process_whatever_else_is_asked(command, workspace, monkeypatch):
    monkeypatch.setattr("rewriter.cli.optimize.cluster.cluster_at", pytest.fail)
    make({"a.frag": CHEAP, "b.frag": CHEAP})
    run = command("optimize", ".", "--check", "--dump-ir=input", "-j2", "--scheduler", "unused")
    assert (run.status, headings(run.err)) == (0, ["as read", "as read"])


@pytest.mark.parametrize("name", PASS_NAMES)
def test_a_chosen_pass_is_shown_even_if_it_changes_nothing(command, workspace, name):
    make({"a.frag": "#version 450\nlayout(location = 0) out float c; void main() { c = 1.0; }"})
    assert set(headings(command("optimize", "a.frag", f"--dump-ir={name}", "--tolerance", "1").err)) == {
        f"after {name}"
    }


def test_each_file_of_a_batch_is_named_before_its_functions(command, workspace):
    make({"a.frag": CHEAP, "b.frag": CHEAP})
    run = command("optimize", "a.frag", "b.frag", "--check", "--dump-ir=input")
    comments = re.findall(r"^// (.*)", run.err, re.MULTILINE)
    assert comments == ["file a.frag", "as read", "file b.frag", "as read"]
