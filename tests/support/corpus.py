"""The cases in corpus/."""

import tomllib

import pytest

from tests.support.paths import ROOT

CORPUS = ROOT / "corpus"
SHADERS = sorted(path for path in (CORPUS / "shaders").iterdir() if ".expected" not in path.suffixes)


def expression_cases():
    for path in sorted((CORPUS / "expressions").glob("*.toml")):
        file = tomllib.loads(path.read_text())
        for case in file["cases"]:
            name = " ".join([f"{path.stem}:", case["ask"], *case.get("flags", [])])
            yield pytest.param(
                file.get("declare", "") + case["ask"], case.get("flags", []), case["answer"], id=name
            )
