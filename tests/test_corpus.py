"""The cases in corpus/, which are data."""

import re
import tomllib
from pathlib import Path

import pytest

CORPUS = Path(__file__).parent.parent / "corpus"


def expression_cases():
    for path in sorted((CORPUS / "expressions").glob("*.toml")):
        file = tomllib.loads(path.read_text())
        for case in file["cases"]:
            name = " ".join([f"{path.stem}:", case["ask"], *case.get("flags", [])])
            yield pytest.param(
                file.get("declare", "") + case["ask"], case.get("flags", []), case["answer"], id=name
            )


@pytest.mark.parametrize(("question", "flags", "answer"), list(expression_cases()))
def test_expression(command, question, flags, answer):
    assert command("simplify", *flags, "--", question) == (0, answer + "\n", "")


SHADERS = sorted(path for path in (CORPUS / "shaders").iterdir() if ".expected" not in path.suffixes)


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_shader(command, path):
    flags = re.search(r"^// flags:(.*)", path.read_text(), re.MULTILINE)
    run = command("optimize", path, *(flags[1].split() if flags else []))
    assert (run.status, run.out) == (0, path.with_suffix(f".expected{path.suffix}").read_text())
