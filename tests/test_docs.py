"""The manual's examples print what they show."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "rules" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def console_examples():
    """`echo TEXT > FILE` makes a file for the rest of its page."""
    for page in PAGES:
        files = {}
        for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL):
            for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                line, _, shown = example.partition("\n")
                match shlex.split(line):
                    case ["echo", text, ">", name] if not shown:
                        files = files | {name: f"{text}\n"}
                    case _:
                        yield pytest.param(line, shown, files, id=line)


@pytest.mark.parametrize(("line", "shown", "files"), list(console_examples()))
def test_console_example(command, monkeypatch, tmp_path, line, shown, files):
    shutil.copytree(ROOT / "corpus", tmp_path / "corpus")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    run = command(*shlex.split(line)[1:])
    assert run.out + run.err == shown


def test_python_examples():
    results = doctest.testfile(str(ROOT / "docs" / "api.md"), module_relative=False)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\((?!http)([^)# ]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
