"""The fingerprint changes with the code, and with nothing else."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from rewriter.support.fingerprint import STAMP, code_fingerprint, remembered_fingerprint, source_fingerprint
from tests.support.paths import ROOT
from tests.support.projects import make

pytestmark = pytest.mark.usefixtures("workspace")

PACKAGE = {"one/a.py": "x = 1\n", "one/deep/b.py": "y = 2\n", "one/deep/c.toml": "", "one/d.txt": ""}


@pytest.mark.parametrize("name", [*PACKAGE, "one/new.py"])
def test_any_edit_changes_it_even_at_the_same_size_and_time(name):
    make(PACKAGE)
    for path in PACKAGE:
        os.utime(path, (1, 1))
    before = source_fingerprint("one")
    make({name: "z = 3\n"})
    os.utime(name, (1, 1))
    assert source_fingerprint("one") != before


def test_a_move_changes_it():
    make(PACKAGE)
    before = source_fingerprint("one")
    os.rename("one/deep", "one/deeper")
    assert source_fingerprint("one") != before


def test_a_copy_on_another_system_agrees():
    make(PACKAGE)
    shutil.copytree("one", "two")
    make({"two/a.py": "x = 1\r\n", "two/__pycache__/a.pyc": "compiled", "two/.#a.py": "an editor's lock"})
    assert source_fingerprint("two") == source_fingerprint("one")


def test_a_wheel_is_stamped_with_the_fingerprint_of_its_checkout():
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", os.getcwd()]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        wheel.extractall()
    assert Path("rewriter", STAMP).read_text() == source_fingerprint("rewriter") == code_fingerprint()
    os.remove("rewriter/testing.py")  # which goes unnoticed only if the stamp is what is read
    show = "from rewriter.support.fingerprint import *; print(code_fingerprint(), end='')"
    assert subprocess.check_output([sys.executable, "-c", show], text=True) == code_fingerprint()


def test_a_remembered_fingerprint_follows_an_edit(tmp_path):
    for text in ("a = 1", "a = 1", "a = 22"):
        (tmp_path / "code.py").write_text(text)
        assert [remembered_fingerprint(str(tmp_path)) for _ in "12"] == [
            source_fingerprint(str(tmp_path))
        ] * 2
