"""What a released rule was called, and where it fired, still holds after it is merged or generalised."""

from pathlib import Path

import pytest

from rewriter import simplify
from rewriter.rulebook.load import load_rulebook

# Each built-in rule file that has been released, and its rules.
RELEASED = Path(__file__).with_name("released_names.txt").read_text().split()
COSINE = "max(dot(normalize(u), normalize(w)), 0.0)"


def test_every_released_name_can_be_disabled():
    files = [name for name in RELEASED if name.endswith(".rules")]
    rules = [name for name in RELEASED if name not in files]
    assert {rule.name for rule in load_rulebook(disable=rules).rules}.isdisjoint(rules)
    assert {Path(rule.source.name).name for rule in load_rulebook(disable=files).rules}.isdisjoint(files)


@pytest.mark.parametrize(
    ("query", "kept", "start"),
    [
        ("normalize(normalize(u))", "domain", "normalize(u)"),
        (COSINE, "domain", "clamp("),
        (COSINE, "specials", "clamp("),
    ],
)
def test_a_spelt_out_normalize_needs_no_further_relaxation(query, kept, start):
    assert simplify(f"vec3 u, w; {query}", keep=[kept]).text.startswith(start)
