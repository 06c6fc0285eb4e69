"""Make and Ninja both read every path that a depfile holds, and any other path is refused."""

import os
import subprocess

import pytest

from tests.support.khronos import tool
from tests.support.projects import COSTLY, make, shader, tree

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.skipif(os.name == "nt", reason="needs file names that Windows forbids"),
]


def build_is_stale(program, output):
    if program == "make":
        make({"Makefile": "include a.d\n%.out:\n\t@true\n"})
        status = subprocess.run([tool("make"), "-q", output]).returncode
        assert status in (0, 1)
        return status == 1
    return "no work to do" not in subprocess.check_output([tool("ninja"), "-n"], text=True)


@pytest.mark.parametrize("program", ["make", "ninja"])
@pytest.mark.parametrize("name", ["a:b", "a: b", "a b", "a#b", "a$b", "a(1),+@~é"])
def test_an_edit_to_an_include_makes_the_output_stale(command, program, name):
    header, output = f"{name}.h", f"{name}.out"
    make({"a.frag": shader("x", f'#include "{header}"\n'), header: ""})
    for path in ("a.frag", header):
        os.utime(path, (1, 1))
    assert command("optimize", "a.frag", "-o", output, "--depfile", "a.d").status == 0
    if program == "ninja":
        escaped = "".join(f"${x}" if x in "$ :" else x for x in output)
        make({"build.ninja": f"rule r\n  command = true\n  depfile = a.d\nbuild {escaped}: r\n"})
        subprocess.run([tool("ninja")], check=True, capture_output=True)  # so that its log has the command
    assert not build_is_stale(program, output)
    os.utime(header, (os.stat(output).st_mtime + 100,) * 2)
    assert build_is_stale(program, output)
    os.remove(header)
    assert build_is_stale(program, output)


@pytest.mark.parametrize("name", ["a;b", "a|b", "a=b", "a%b", "a*b", "a\tb", "a:", "a&"])
@pytest.mark.parametrize("role", ["input", "output", "include", "prelude", "copy"])
def test_a_path_that_either_would_misread_is_refused_before_any_work(command, name, role):
    make({"in/a.frag": shader("x", f'#include "../{name}"\n') if role == "include" else COSTLY, name: ""})
    make({f"in/{name}": ""} if role == "copy" else {})
    argv = {
        "input": [name, "-o", "out"],
        "output": ["in/a.frag", "-o", f"out/{name}"],
        "prelude": ["in", "-o", "out", "--prelude", name],
    }.get(role, ["in", "-o", "out"])
    before = tree(".")
    run = command("optimize", *argv, "--depfile", "a.d")
    assert (run.status, tree(".")) == (2, before)
    assert f"{name}' cannot be named in a depfile" in run.err
