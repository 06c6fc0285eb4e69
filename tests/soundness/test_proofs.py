"""The prover proves nothing false, and says what a proof covers."""

import pytest
import z3

from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.claim import Claim, ClaimStatus
from rewriter.soundness.proof.prove import prove_rule
from rewriter.soundness.proof.prover import Prover
from rewriter.soundness.proof.solver import BUDGET, by_bit_blasting
from rewriter.soundness.verdict import Verdict
from tests.support.wrong_rules import WRONG

PROVED, PROVED_NARROW, UNPROVED, _, REFUTED = Verdict


@pytest.fixture
def prove(tmp_path):
    def prove(text, **options):
        path = tmp_path / "trial.rules"
        path.write_text(f"trial: {text}\n")
        rulebook = load_rulebook([str(path)], built_in=False)
        return prove_rule(rulebook.rules[0], rulebook, **options)

    return prove


@pytest.mark.parametrize("text", [text for texts in WRONG.values() for text in texts])
def test_wrong_rule_is_never_proved(prove, text):
    assert prove(text).verdict in (REFUTED, UNPROVED)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("x * x == 1522756 => x == 1234 || x == -1234  for int", ClaimStatus.DIFFERS),
        ("x * 2654435761u == 12345u => false", ClaimStatus.DIFFERS),
        ("(x ^ (x >> 7)) == 305419896 => false  for int", ClaimStatus.DIFFERS),
        (
            "i * 2654435761ul == 2654435761ul * 12345ul ? i : j => j  for uint64_t i, uint64_t j",
            ClaimStatus.DIFFERS,
        ),
        (
            "x > 1e20 ? 0.0 : x * x => x > 1e20 ? 1.0 : x * x  for float x  ignoring specials",
            ClaimStatus.DIFFERS,
        ),
        ("x + 3.25 == 100.125 => false", ClaimStatus.DIFFERS),
        (
            "x * 8 + y == 1000.5 && x - y == 12 => false  ignoring specials, rounding",
            ClaimStatus.DIFFERS_OVER_REALS,
        ),
        ("x * 0 => 0  for float  if x > 0  ignoring rounding", ClaimStatus.DIFFERS_IN_SPECIALS),
        ("-(a - b) => b - a  for float  ignoring rounding", ClaimStatus.DIFFERS_IN_SPECIALS),
        ("i * 0 => 0 / (i * 77773 - 1)  for int", ClaimStatus.NARROWS_DOMAIN),
        ("0 / (i * 77773 - 1) => i * 0  for int", ClaimStatus.WIDENS_DOMAIN),
    ],
)
def test_rule_that_is_wrong_at_an_obscure_input_is_refuted(prove, text, status):
    verdict, _, found = prove(text)
    assert verdict is REFUTED
    assert Claim(found.instance).at(found.inputs).status is status


def test_rule_that_is_wrong_at_another_size_is_refuted(prove):
    found = prove("x + 1 == x => false  for float  if abs(x) < 4096").counterexample
    assert [x.type.bits for x in found.inputs] == [16]


def test_rule_that_is_wrong_only_for_vectors_is_refuted(prove):
    """A scalar would take the root only where that is defined, but a vector is defined as a whole."""
    found = prove("x < 0 ? x : sqrt(abs(x)) => x < 0 ? x : sqrt(x)  for float  ignoring specials")
    assert found.verdict is REFUTED
    assert all(x.type.is_vector for x in found.counterexample.inputs)


def test_condition_is_decided_in_floats_even_for_a_rule_about_reals(prove):
    """Over the reals the condition never holds, so the rule would be true."""
    assert (
        prove("x * 2 => x  for float  if x + 1 == 1 && x > 0  ignoring specials, rounding").verdict
        is not PROVED
    )


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("p && (q || p) => p", "bools"),
        ("x * 2 => x + x", "floats of 16, 32 and 64 bits; integers of 8, 16, 32 and 64 bits"),
        ("x & 4660 & 4660 => x & 4660", "integers of 16, 32 and 64 bits"),
        ("i + 0ul => i  for uint64_t i", "integers of 64 bits"),
        ("x / 3.0 => x * (1.0 / 3.0)  ignoring rounding", "floats of 16, 32 and 64 bits"),
        ("x / sqrt(2.0) => x * sqrt(0.5)  ignoring specials, rounding", "floats of 16, 32 and 64 bits"),
        ("sin(x) * 1 => sin(x)", "floats of 16, 32 and 64 bits"),
        ("log(x) * 0 => 0  ignoring specials, domain", "floats of 16, 32 and 64 bits"),
    ],
)
def test_proof_says_what_it_covers(prove, text, detail):
    assert prove(text) == (PROVED, detail, None)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("p ? tan(a) : tan(b) => tan(p ? a : b)", True),
        ("p ? tan(a) : tan(b) => tan(p ? b : a)", False),
        (
            "q ? (p ? a : b) : c => p ? (q ? a : c) : (q ? b : c)",
            False,
        ),  # at an undefined p
    ],
)
def test_moving_a_select_needs_no_solver(prove, text, holds):
    assert (prove(f"{text}  for float, scalar p", budget=1).verdict is PROVED) == holds


def test_rule_with_no_typing_is_unproved(prove, monkeypatch):
    monkeypatch.setattr(Rulebook, "instances_of", lambda *_: [])
    assert prove("x * 1 => x") == (UNPROVED, "it has no typing", None)


def test_model_of_an_uninterpreted_function_refutes_nothing(prove):
    assert prove("sin(x) <= 1 => true  ignoring specials") == (UNPROVED, "uses sin", None)


DIVISION = "a / b * b + a % b => ~~a  for uint  ignoring domain"  # `~` leaves it to bit-blasting
TINY = "sqrt(x * x) => x  for float, scalar x  if x >= 0.5 && x <= 8"


def test_running_out_is_no_proof(prove):
    assert prove(DIVISION, budget=1000) == (UNPROVED, "timed out", None)


def test_running_out_falls_back_to_narrow_integers(prove):
    assert prove(DIVISION, budget=1_000_000) == (PROVED_NARROW, "integers of 8 bits", None)


def test_running_out_falls_back_to_a_tiny_float(prove):
    assert prove(TINY, budget=300_000) == (PROVED_NARROW, "floats of 9 bits", None)


def test_tiny_float_must_hold_the_constants(prove):
    assert prove(f"{TINY} && x != 0.1", budget=300_000) == (UNPROVED, "timed out", None)


def test_running_out_of_a_small_budget_is_not_reused_for_a_larger_one():
    x, y = z3.BitVecs("x y", 8)
    formula, prover = (x & y) + (x | y) != x + y, Prover(BUDGET)
    assert [prover._satisfy(formula, by_bit_blasting, budget).ran_out for budget in (1, BUDGET)] == [
        True,
        False,
    ]
