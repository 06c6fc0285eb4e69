"""Settings from `rewriter.toml`."""

import pytest

from tests.support.projects import CHEAP, COSTLY, INCLUDER, make, shader, tree

pytestmark = pytest.mark.usefixtures("workspace")

# Every setting of format 1. It must open in every later release.
FORMAT_1 = """
format = 1
exact = false
keep = ["domain"]
assume = ["x > 0.0"]
effort = "low"
target = "costs/my.toml"
rules = ["my.rules"]
default_rules = true
disable = ["add-zero"]
defines = { LEVEL = 2, FAST = true, NAME = "x" }
undefines = ["DEBUG"]
resolve = true
include_dirs = ["inc"]
prelude = ["engine.glsl"]
stage = "frag"
strip_debug = true
target_env = "vulkan1.3"
verify = true
exclude = ["vendor"]
jobs = 1
cache = false
"""


def test_every_setting_with_paths_from_its_own_folder(command):
    files = {"rewriter.toml": FORMAT_1, "costs/my.toml": 'format = 1\nextends = "scalar"\n', "my.rules": ""}
    files |= {"inc/gain.h": "#define GAIN 2.0", "engine.glsl": "", "src/vendor/b.frag": COSTLY}
    files |= {"src/a.frag": INCLUDER.replace("x *", "abs(x) *")}
    make({f"game/{name}": text for name, text in files.items()})
    assert command("optimize", "game/src", "-o", "out", "-q") == (0, "", "")
    macros = "#undef DEBUG\n#define LEVEL 2\n#define FAST 1\n#define NAME x\n"
    assert tree("out") == {
        "a.frag": shader("x * 6.0", f'{macros}#include "gain.h"\n'),
        "vendor/b.frag": COSTLY,
    }


@pytest.mark.parametrize(
    ("argv", "expected"),
    [
        (["a.frag"], COSTLY),
        (["plain/a.frag"], COSTLY),
        (["own/a.frag"], CHEAP),
        (["a.frag", "--no-config"], CHEAP),
        (["a.frag", "--config", "own/rewriter.toml"], CHEAP),
    ],
)
def test_which_file_counts(command, argv, expected):
    make({"rewriter.toml": "exact = true", "own/rewriter.toml": ""})
    make(dict.fromkeys(["a.frag", "plain/a.frag", "own/a.frag"], shader("x * 5.0 * 1.2")))
    assert (command("optimize", *argv).out == CHEAP) == (expected is CHEAP)


def test_flags_override_settings(command):
    make({"a.frag": CHEAP, "rewriter.toml": 'undefines = "A"\n[defines]\nB = 1\nC = 1\nD = 1'})
    macros = "#undef B\n#define C 2\n#define D 1\n#define A 1\n"
    assert command("optimize", "a.frag", "-DA", "-UB", "-DC=2").out == shader("x * 6.0", macros)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nefort = 'low'", "2:1: error: unknown setting 'efort'; did you mean 'effort'?"),
        ("exact = 'yes'", "1:1: error: 'exact' must be true or false"),
        ("jobs = 0", "1:1: error: 'jobs' must be a positive integer"),
        ("keep = ['all']", "1:1: error: 'keep' must be one of"),
        ("format = 2", "1:1: error: 'format' must be 1; a later format needs a later release"),
        ("exact = ", "1:8: error: invalid value"),
    ],
)
def test_an_error_is_located(command, text, message):
    make({"a.frag": COSTLY, "rewriter.toml": text})
    run = command("optimize", "a.frag")
    assert (run.status, run.out) == (2, "")
    assert f"rewriter.toml:{message}" in run.err
