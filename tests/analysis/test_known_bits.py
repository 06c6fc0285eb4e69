from itertools import product
from random import Random

import pytest

from rewriter import optimize, simplify
from rewriter.analysis import bit_patterns
from rewriter.analysis.bit_patterns import Bits
from rewriter.analysis.ranges import Ranges, ShallowRanges
from rewriter.ir.numbers import fit
from rewriter.ir.types import Type
from tests.support.grammars import derive, random_traces, read

LEAVES = {"T": "a; b; a; b; $(1); $(6); $(0x70); $(-4); $(-1)", "N": "0; 1; 3; 4; (n & 3); (n & 4); n"}
FORMS = {
    "T": """
        (T & T); (T & $(0x3C)); (T & $(15)); (T | T); (T ^ T); (~T); (-T); (T + T); (T - T); (T * T);
        (T * $(12)); (T << N); (T >> N); (T / $(4)); (T / T); (T % $(12)); (T % T); min(T, T); max(T, T);
        clamp(T, T, T); (p ? T : T); (T == T ? T : T); $(T != T); $(abs(int(T))); $(uint16_t(T));
        $(uint64_t(T) << 40 >> 36); $(bitfieldExtract(int(T), N, N)); $(bitfieldExtract(uint(T), N, N));
        $(bitfieldInsert(int(T), int(T), N, N)); $(bitfieldReverse(int(T))); $(bitCount(int(T)));
        $(findLSB(int(T))); $(findMSB(int(T))); $(findMSB(uint(T))); $((uvec2(T, T).yx << 2).x); $(int8_t(T));
        $(unpackUnorm4x8(uint(T)).y > 0.0); $(unpackSnorm2x16(uint(T)).x < 0.0); $((a & T) == a);
        $((a & T) >> 2 << 2 == (a & T)); $((a & $(0x7F)) << 1 >> 1 == (a & $(0x7F))); $(a << 3 >> 3 == a)
    """,
    "N": LEAVES["N"],
}


@pytest.mark.parametrize("type_name", ["int", "uint", "int8_t", "uint64_t"])
def test_bits_and_ranges_hold_the_value(type_name):
    random, informative = Random(type_name), 0
    for _ in range(120):
        text = derive("T", FORMS, LEAVES, random.randint(2, 4), random).replace("$", type_name)
        root, ranges = read(f"{type_name} a, b; int n; bool p; {text}"), Ranges()
        for evaluations in random_traces([root], 5, random, wildness=0.6):
            for node, (value, defined) in evaluations.items():
                if defined:
                    assert all(x.holds(y) for x, y in zip(ranges.of(node), value)), (text, node)
                if defined and node.type.is_integer:
                    assert all(map(Bits.holds, ranges.known_bits.of(node), value)), (text, node)
        informative += ranges.known_bits.of(root)[0].unknown != fit(-1, root.type)
    assert informative > 40


@pytest.mark.parametrize("type_", [Type("int", 3), Type("uint", 3)])
def test_sums_and_products_of_all_small_patterns(type_):
    numbers = range(type_.limits[0], type_.limits[1] + 1)
    patterns = [Bits(ones, unknown) for ones, unknown in product(numbers, repeat=2) if not ones & unknown]
    for a, b in product(patterns, repeat=2):
        pairs = list(product(filter(a.holds, numbers), filter(b.holds, numbers)))
        tightest = bit_patterns.join(Bits(fit(x + y, type_)) for x, y in pairs)
        assert bit_patterns.fitted(bit_patterns.add(a, b), type_) == tightest
        multiplied = bit_patterns.fitted(bit_patterns.multiply(a, b, 3), type_)
        assert all(multiplied.holds(fit(x * y, type_)) for x, y in pairs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x << 2) & 3", "0"),
        ("(x & 0xF0) == 1", "false"),
        ("(x | 1) != 0", "true"),
        ("(x * 4 + y * 8 + 1) & 3", "1"),
        ("(p ? x << 3 : 16) & 7", "0"),
        ("max(x * 2, y * 6) & 1", "0"),
        ("bitfieldInsert(x, 5, 4, 4) >> 4 & 15", "5"),
        ("bitfieldExtract(u, 3, 5) < 32u", "true"),
        ("(u & 0xFFu) * 4u % 4u", "0u"),
        ("(x | 0x80000000) < 0", "true"),
        ("findLSB(x * 8 | 4)", "2"),
        ("unpackUnorm4x8(u & 0xFFu).y > 0.0", "false"),
        ("(x * 4 & ~3) == x * 4", "true"),
        ("x * 12 >> 2 << 2 == x * 12", "true"),
    ],
)
def test_known_bits_fold(text, expected):
    assert simplify(f"int x, y; uint u; bool p; {text}", default_rules=False).text == expected


@pytest.mark.parametrize("text", ["(x * 4 << y) & 3", "x * 4 % 8 & 3", "bitfieldExtract(x * 4, 0, y) & 1"])
def test_nothing_is_known_of_a_result_that_may_be_undefined(text):
    assert Ranges().of(read(f"int x, y; {text}"))[0].high > 0


@pytest.mark.parametrize("assumption", ["(u & 7u) == 4u", "u % 8u == 4u"])
def test_an_assumption_gives_bits(assumption):
    assert simplify("uint u; u * 3u & 3u", assume=[assumption], default_rules=False).text == "0u"


def test_bits_flow_through_a_phi():
    shader = """#version 450
        layout(binding = 0) buffer B { int v[]; };
        void main() {
            int x = v[0] * 4;
            if (v[1] > 0) { x = v[2] << 3; v[3] = 1; }
            v[4] = x & 3;
        }
    """
    assert "v[4] = 0;" in optimize(shader, stage="comp").text


@pytest.mark.parametrize(("step", "is_masked"), [(4, False), (6, True)])
def test_a_counter_has_the_bits_that_its_values_share(step, is_masked):
    shader = f"""#version 450
        layout(binding = 0) buffer B {{ int v[]; }};
        void main() {{ for (int i = 1; i < 400; i += {step}) {{ v[i] += i & 2; }} }}
    """
    assert ("& 2" in optimize(shader, stage="comp").text) == is_masked


def test_a_shallow_analysis_stays_shallow():
    root = read("int x; " + "(" * 30 + "(x << 1)" + " ^ 2) * 3" * 30 + " & 1")
    assert Ranges().of(root)[0].high == 0
    assert ShallowRanges().of(root)[0].high == 1
