import json
import os
import subprocess
import sys

import pytest

import rewriter


def process(*argv, **environment):
    command = [sys.executable, "-m", "rewriter", *argv]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(
    "argv", [["-x * 1"], ["--", "-x * 1"], ["-(x * 1)", "--exact"], ["-x", "--assume", "-1 < x"], ["- - -x"]]
)
def test_an_expression_may_begin_with_a_minus(command, argv):
    assert command("simplify", *argv) == (0, "-x\n", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_standard_input(command, encoding):
    text = "vec3 u;\r\n// é\r\nu\u00a0* 1.0;\r\n"
    assert command("simplify", "-", stdin=text.encode(encoding)) == (0, "u\n", "")


@pytest.mark.parametrize("name", ["mul-one", "arithmetic.rules"])
def test_a_built_in_rule_may_be_left_out_twice(command, name):
    assert command("simplify", "x * 1.0", "--no-default-rules", "--disable", name) == (0, "x * 1.0\n", "")


def test_stats_go_to_standard_error(command):
    run = command("simplify", "--stats", "x / 4.0")
    assert run.out == "x * 0.25\n"
    assert run.err.startswith("cost: 3 -> 1\nnodes: ")
    assert run.err.endswith("stopped: saturated\n")


def test_json(command):
    result = json.loads(command("simplify", "--json", "vec2 s; sin(s * a) + cos(a * s)").out)
    stats = result.pop("stats")
    assert result == {
        "text": "vec2 t0 = s * a;\nsin(t0) + cos(t0)",
        "expression": "sin(t0) + cos(t0)",
        "type": "vec2",
        "inputs": {"s": "vec2", "a": "float"},
    }
    assert list(stats) == ["cost_before", "cost_after", "nodes", "iterations", "stop_reason"]
    assert (stats["cost_before"], stats["cost_after"]) == (18, 16)


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["simplfy", "x"], "did you mean 'simplify'?"),
        (["simplify", "--exakt", "x"], "did you mean '--exact'?"),
        (["simplify"], "required: TEXT"),
        (["simplify", "x", "--keep", "round"], "did you mean 'rounding'?"),
        (["simplify", "x", "--target", "scaler"], "did you mean 'scalar'?"),
        (["simplify", "x", "--disable", "mul-on"], "did you mean 'mul-one'?"),
        (["simplify", "x", "--rules", "absent.rules"], "cannot read the rule file 'absent.rules'"),
        (["simplify", "x", "--assume", "x > 1 && x < 0"], "cannot all hold"),
        (
            ["simplify", "tint", "--assume", "tnt > 1"],
            "<assume>:1:1: error: the expression has no 'tnt'; did you",
        ),
    ],
)
def test_bad_options(command, argv, message):
    run = command(*argv)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_an_internal_error_is_not_a_traceback(command, monkeypatch):
    monkeypatch.delenv("REWRITER_DEBUG", raising=False)
    monkeypatch.setattr("rewriter.driver.driver.optimise_dag", lambda *_, **__: 1 / 0)
    run = command("simplify", "x")
    assert run.status == 3
    assert run.err.startswith("internal error: ZeroDivisionError")


def test_version():
    assert process("--version").stdout == f"rewriter {rewriter.__version__}\n"


def test_a_warm_start_imports_nothing_slow():
    process("simplify", "x + 0")
    run = process("simplify", "max(max(3,a),max(b,2))", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "rewriter.algebra.rounds" in imported
    assert imported.isdisjoint({"egglog", "pyparsing", "tomllib", "hypothesis", "dataclasses"})
    assert imported.isdisjoint({"z3", "mpmath", "pytest", "rewriter.rulebook.stability"})


def test_egglog_can_still_be_imported_afterwards():
    program = "import rewriter; rewriter.simplify('a * b + a * c'); import egglog; egglog.EGraph()"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_result_does_not_depend_on_the_process():
    expression = (
        "vec3 u, w; sin(a + b + c + d) * (u * a * b + w * b) + cos(d + x + b) * min(min(u, 2.0), min(w, 1.0))"
    )
    results = {process("simplify", expression, PYTHONHASHSEED=seed).stdout for seed in "12"}
    assert results == {rewriter.simplify(expression).text + "\n"}
