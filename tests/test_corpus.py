"""The cases in corpus/, which are data."""

import re

import pytest

from tests.support.corpus import SHADERS, expression_cases


@pytest.mark.parametrize(("query", "flags", "answer"), list(expression_cases()))
def test_expression(command, query, flags, answer):
    assert command("simplify", *flags, "--", query) == (0, answer + "\n", "")


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_shader(command, path):
    flags = re.search(r"^// flags:(.*)", path.read_text(), re.MULTILINE)
    run = command("optimize", path, *(flags[1].split() if flags else []))
    assert (run.status, run.out) == (0, path.with_suffix(f".expected{path.suffix}").read_text())
