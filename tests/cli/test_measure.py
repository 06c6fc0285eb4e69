"""`rewriter optimize --measure`."""

import json
import os
import signal
import time
from pathlib import Path

import psutil
import pytest

from tests.support.meters import calls, needs_a_shell, preferring, script
from tests.support.projects import CHEAP, COSTLY, INCLUDER, make, shader, start, tree

pytestmark = [needs_a_shell, pytest.mark.usefixtures("workspace")]

OTHER = shader("x * 4.0 * 5.0")


def test_one_shader_says_what_was_chosen(command):
    make({"a.frag": COSTLY})
    argv = "optimize", "a.frag", "--measure", preferring("2.0 * 3.0")
    line = "measured: default 2, input 1; chose input\n"
    assert command(*argv) == (0, COSTLY, line)
    assert command(*argv, "-q").err == ""
    assert command(*argv, "--stats").err.count(line) == 1
    assert "chose the candidate 'input'" in command(*argv, "--explain").err
    assert json.loads(command(*argv, "--json").out)["measurement"] == {
        "command": "./meter",
        "chosen": "input",
        "scores": [
            {"candidate": "default", "value": 2, "registers": None, "is_eligible": True},
            {"candidate": "input", "value": 1, "registers": None, "is_eligible": True},
        ],
    }


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_chooses_for_each_shader_and_runs_one_command_at_a_time(command, jobs):
    make({"in/a.frag": COSTLY, "in/b.frag": OTHER, "in/c.frag": shader("x * 7.0"), "in/d.frag": shader("+")})
    meter = script(
        'grep -qF 7.0 "$file" && exit 1; mkdir busy || exit 1; sleep 0.05; rmdir busy\n'
        'grep -qE "2.0 . 3.0|20.0" "$file" && echo 1 || echo 3'
    )
    run = command(
        "optimize", "in", "-o", "out", "-j", jobs, "--report", "r.html", "--measure", f"{meter} '<b>'"
    )
    assert tree("out") == {"a.frag": COSTLY, "b.frag": shader("x * 20.0"), "c.frag": shader("x * 7.0")}
    summary = run.err.splitlines()[-1]
    assert (run.status, "1 failed, 1 not measured;" in summary) == (2, True)
    assert summary.endswith("; measured 4 -> 2 (-50.0%), chose 1 input, 1 default")
    assert "./meter &#x27;&lt;b&gt;&#x27;</code>, measured: default 3, input 1" in Path("r.html").read_text()


def test_readings_are_cached_by_content_and_command(command):
    def new_calls(*argv):
        before = len(calls())
        assert command("optimize", *argv).status == 0
        return len(calls()) - before

    make({"a.frag": INCLUDER, "copy.frag": INCLUDER, "gain.h": "#define GAIN 2.0"})
    meter = script("echo 1")
    assert [new_calls(name, "--measure", meter) for name in ("a.frag", "a.frag", "copy.frag")] == [2, 0, 0]
    assert (
        "2 from the cache"
        in command("optimize", "a.frag", "copy.frag", "-j1", "--check", "--measure", meter).err
    )
    assert new_calls("a.frag", "--measure", meter, "--no-cache") == 2
    assert new_calls("a.frag", "--measure", f"{meter} -x") == 2
    assert new_calls("a.frag", "--measure", script("echo 10")) == 2
    make({"gain.h": "#define GAIN 2.00"})
    assert new_calls("a.frag", "--measure", meter) == 2


def test_in_place_gives_the_position_that_an_unmeasured_run_gives(command):
    # Only the second run rewrites the position, once the first has unrolled the loop.
    text = """#version 450
uniform mat4 a, b;
in vec4 p;
void main() {
    mat4 m = a;
    for (int i = 0; i < 2; i++) if (i == 1) m = m * b;
    gl_Position = m * p;
}
"""
    make({"plain.vert": text, "measured.vert": text})
    command("optimize", "plain.vert", "--in-place")
    command("optimize", "measured.vert", "--in-place", "--measure", preferring("for ("))
    assert Path("measured.vert").read_text() == Path("plain.vert").read_text()
    assert "a * (b * p)" in Path("plain.vert").read_text()


def test_a_failure_is_not_cached(command):
    make({"a.frag": COSTLY})
    argv = "optimize", "a.frag", "--measure", script('test -e ready && grep -cF 6.0 "$file" | cat')
    run = command(*argv)
    assert (run.status, run.out, "a.frag: note: not measured" in run.err) == (0, CHEAP, True)
    assert json.loads(command(*argv, "--json").out)["measurement"] is None
    make({"ready": ""})
    assert command(*argv).out == COSTLY
    assert command("optimize", "a.frag") == (0, CHEAP, "")


def test_a_command_is_taken_only_from_a_file_that_is_named(command):
    make({"a.frag": COSTLY, "rewriter.toml": f'measure = "{preferring("2.0 * 3.0")}"\nmeasure_timeout = 30'})
    run = command("optimize", "a.frag")
    assert (run.status, run.out, calls()) == (0, CHEAP, [])
    assert "rewriter.toml: note: 'measure' is ignored, since a command is run only from" in run.err
    assert command("optimize", "a.frag", "--config", "rewriter.toml").out == COSTLY
    assert "ignored" not in command("optimize", "a.frag", "--measure", "wc -c").err


@pytest.mark.parametrize("value", ["radv; ./meter", "radv:navi21 ./meter", "radv/../meter"])
def test_no_command_passes_for_radv(command, value):
    make({"a.frag": COSTLY, "radv/empty": "", "rewriter.toml": f'measure = "{value}"'})
    script("echo 1")
    command("optimize", "a.frag")
    assert calls() == []


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_an_interrupt_leaves_no_process_and_no_file(jobs):
    make({"in/a.frag": COSTLY, "in/b.frag": OTHER})
    meter = script("echo $$ > new; mv new pid; exec sleep 100")
    process = start("optimize", "in", "-o", "out", "-j", jobs, "--measure", meter)
    while process.poll() is None and not os.path.exists("pid"):
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert (process.returncode, psutil.pid_exists(int(Path("pid").read_text()))) == (130, False)
    assert [os.path.exists(x) for x in calls()] == [False]
