"""The cases in corpus/, which are data."""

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
