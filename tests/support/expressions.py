"""Random GLSL expressions, with repeated operands and special constants so that rules fire."""

import re
from random import Random

from rewriter.glsl.type_names import TYPES, type_name
from rewriter.ir.types import BOOL, FLOAT, INT, UINT

INPUTS = {
    "float": "a b c",
    "vec2": "uv st",
    "vec3": "n l",
    "vec4": "v w",
    "int": "i j",
    "ivec2": "ij",
    "uint": "u k",
    "uvec3": "id",
    "bool": "p q",
    "bvec2": "pq",
    "mat2": "A B",
    "mat3": "M",
    "mat2x3": "R",
}
DECLARATIONS = " ".join(f"{name} {', '.join(inputs.split())};" for name, inputs in INPUTS.items())

ASSUMPTIONS = [
    "0.0 <= a && a <= 1.0",
    "a > 0.0",
    "b < 0.0",
    "a <= b",
    "a < b && b <= 2.0",
    "abs(c) <= 2.0",
    "c == 1.0",
    "c == 0.0",
    "a != b",
    "uv.x >= 0.5",
    "all(greaterThan(n, vec3(0.0)))",
    "i >= 0",
    "0 < j && j < 8",
    "float(i) < 2.5",
    "u < 16u",
    "p",
    "!(q || i == j)",
]

_LITERALS = {
    "float": "0.0 0.0 1.0 1.0 -1.0 2.0 2.0 0.5 3.0 -2.0 4.0 0.25 -0.0 0.1 5.0 -0.5",
    "int": "0 0 1 1 -1 2 3 4 8 -2 7 16 31 255 2147483647 (-2147483647-1)",
    "uint": "0u 0u 1u 1u 2u 3u 4u 8u 7u 16u 31u 255u 4294967295u 2147483648u",
    "bool": "true false",
}

# In a form, `T` is any expression of the wanted type and `S` of its element; `F`, `I`, `U` and `B` are
# float, int, uint and bool in its shape; `K` is a constant of the type and `C` of the element.
# `X` and `Y` are like `T`, but the same at each use. `$` is the type's name, and `<vec3>` any such value.
_ANY = "(<bool> ? T : T); (<bool> ? X : (<bool> ? X : T)); (<bool> ? K : K)"
_NUMBERS = """
    (T + T); (T - T); (T * T); (T * S); (S - T); (T + K); (T * C); (-T); (X - X); (X * X); (X + T - X);
    (X * T + X * T); (X * K - X); ((T + K) * K); (T + T + K + T - T + K); (T * K * T * C * T);
    ((X + T + Y) * (Y + T + X)); (X + Y - T - X + T + Y - K + T + T + X); (T / K); (T / T);
    min(T, T); max(T, T); min(T, C); max(T, C); clamp(T, C, C); clamp(T, T, T); min(X, max(X, T));
    min(max(T, K), K); max(min(T, K), min(T, K)); min(max(min(T, C), T), K); max(max(K, T), max(T, K));
    clamp(max(min(T, K), T), $(0), $(3)); max(min(X, K), min(max(X, K), T)); mix(T, T, B); $(B)
"""
_FLOATS = """
    abs(T); sign(T); floor(T); ceil(T); trunc(T); round(T); fract(T); (X - floor(X)); mod(T, C); $(I); $(U);
    sqrt(T); sqrt(abs(T)); sqrt(X * X); inversesqrt(abs(T)); (1.0 / T); (1.0 / sqrt(T)); (X * T / X);
    (T / X + T / X); exp(T); exp2(T); log(T); log2(abs(T)); exp(log(T)); log2(exp2(T)); (exp(T) * exp(T));
    pow(T, K); pow(abs(T), T); pow(K, T); sin(T); cos(T); atan(T); tanh(T); radians(T); fma(T, T, T);
    fma(K, T, K); mix(T, T, T); mix(T, K, S); mix(T, T, $(B)); (X + (T - X) * T); (T * (1.0 - X) + T * X);
    clamp(T, 0.0, 1.0); max(sqrt(T), 0.0); step(T, T); step(C, T); smoothstep(0.0, 2.0, T); normalize(T);
    reflect(T, T); max(X, -X); ((X + Y + T) * (T - X - Y)); (X * Y * T + Y * T * -X);
    clamp(T, -abs(X), abs(X)); min(max(sqrt(T), K), K); max(min(fract(T), T), K);
    min(step(T, T), max(T, K)); min(X + Y, T + Y)
"""
_INTEGERS = """
    (T & T); (T | T); (T ^ T); (~T); (T & K); (T | K); (X ^ T ^ X); (X & T | X & T); (~T & ~T); (T % K);
    (T % T); (T << 1); (T >> 2); (T << 3 << 4); (T >> 4 << 4); (T >> 30 >> 3); (T << (I & 7)); $(F);
    ((T & $(15)) / K); ((T & $(255)) % K); $(bitCount(T)); $(findMSB(T)); bitfieldExtract(T, 2, 3);
    (~X + T - X + X); (-X ^ T ^ ~X); (X | T | ~X | K); (Y * X * -X * T * ~Y); (T * K + T * K); ((X << 2) + X)
"""
_BY_KIND = {
    "float": f"{_NUMBERS}; {_FLOATS}",
    "int": f"{_NUMBERS}; {_INTEGERS}; abs(T); sign(T); $(U); floatBitsToInt(F)",
    "uint": f"{_NUMBERS}; {_INTEGERS}; $(I); (T + I)",
    "bool": "isnan(F); isinf(F); $(F); $(I); mix(T, T, B)",
}
_BY_TYPE = {
    "float": """
        dot(<vec3>, <vec3>); dot(<vec4>, vec4(C, C, C, C)); length(<vec2>); distance(<vec3>, <vec3>);
        <vec4>.w; <vec3>.y; <vec2>[I & 1]; (v.x * w.x + v.y * w.y + v.z * w.z); (n.x + n.y + n.z);
        determinant(<mat2>); (X < Y ? X : Y); (X >= 0.0 ? X : -X); (T + I); <mat2>[1].x
    """,
    "vec2": """
        vec2(S, S); <vec4>.zx; <vec3>.yy; vec2(<vec3>); (<mat2> * T); (T * <mat2>); (<vec3> * <mat2x3>);
        vec2(uv.x * st.y, uv.y * st.x); <mat2>[0]; vec2(<int>, <bool>)
    """,
    "vec3": """
        vec3(S); vec3(S, S, S); vec3(<vec2>, S); <vec4>.xyz; T.zxy; cross(T, T); (<mat3> * T);
        (<mat2x3> * <vec2>); (X / length(X)); vec3(S * a, S * a, S * a)
    """,
    "vec4": """
        vec4(<vec3>, C); vec4(<vec2>, <vec2>); T.wzyx; <vec2>.xyxy; vec4(<mat2>); vec4(<ivec2>, S, <uint>)
    """,
    "int": "<ivec2>.y; (X > Y ? X : Y); (X != 0 ? T / X : T); (X < 0 ? -X : X)",
    "uint": "<uvec3>.z; (X <= Y ? X : Y); (X > 0u ? T % X : T)",
    "bool": """
        (T && T); (T || T); (T ^^ T); (!T); (T == T); (X && (!X || T)); (!(T && T)); (X && T || X && T);
        (F < F); (F >= F); (F == F); (F != F); (!(F < F)); (F + F > 0.0); (0.0 <= F - F); (-F < F);
        (abs(F) >= 0.0); (I < I); (I + I < 0); (I + 3 == 1); (U <= U); (U + U != 0u); any(<bvec2>);
        all(<bvec3>); (<vec2> == <vec2>); (<ivec2> != <ivec2>); (<mat2> == <mat2>); (j != 0 && I / j > 1)
    """,
    "mat2": "mat2(<vec2>, <vec2>); mat2(S, S, S, S); mat2(<mat3>); (T * T); transpose(T); inverse(T)",
    "mat3": "mat3(<mat2>); (T * T); transpose(T); outerProduct(<vec3>, <vec3>); (<mat2x3> * transpose(R))",
    "mat2x3": "(<mat3> * T); (T * <mat2>); outerProduct(<vec3>, <vec2>)",
}
_MATRICES = "(T + T); (T - T); (T * S); (S * T); (T / C); (T + S); (S - T); (-T); matrixCompMult(T, T); $(S)"
_BOOL_VECTORS = "lessThan(F, F); greaterThanEqual(I, I); equal(F, F); notEqual(T, T); not(T); $(S)"

_RESULTS = [*INPUTS, *["float"] * 6, "int", "int", "uint", "bool", "bool", "vec3"]
_HOLE = re.compile(r"<(\w+)>|\b[TSFIUBKCXY]\b|\$")
_SAME_SHAPE = {"F": FLOAT, "I": INT, "U": UINT, "B": BOOL}


def _forms(type_):
    own = _BY_TYPE.get(type_name(type_), "")
    general = _MATRICES if type_.is_matrix else _BY_KIND[type_.kind]
    if type_.kind == "bool" and type_.is_vector:
        own = _BOOL_VECTORS
    return [form.strip() for form in ";".join([_ANY, general, own, own]).split(";") if form.strip()]


def random_expression(random: Random) -> str:
    """An expression over `INPUTS`."""
    return _Writer(random).expression(TYPES[random.choice(_RESULTS)], random.choice((1, 2, 2, 2, 3, 3)))


class _Writer:
    def __init__(self, random):
        self._random = random
        self._written = {}  # by type, to be used again

    def expression(self, type_, depth):
        random, written = self._random, self._written.setdefault(type_, [])
        if depth <= 0:
            return self._leaf(type_)
        named = {}

        def operand(type_):
            earlier = self._written.get(type_)
            if earlier and random.random() < 0.15:
                return random.choice(earlier)
            return self.expression(type_, depth - random.choice((1, 1, 2)))

        def fill(hole):
            match hole[0]:
                case "$":
                    return type_name(type_)
                case "X" | "Y" as name:
                    return named.get(name) or named.setdefault(name, operand(type_))
                case "K" | "C" as name:
                    return self._constant(type_ if name == "K" else type_.element)
                case "T" | "S" as name:
                    return operand(type_ if name == "T" else type_.element)
                case name:
                    return operand(TYPES[hole[1]] if hole[1] else _SAME_SHAPE[name].shaped_like(type_))

        written.append(_HOLE.sub(fill, random.choice(_forms(type_))))
        return written[-1]

    def _leaf(self, type_):
        if self._random.random() < 0.2:
            return self._constant(type_)
        if inputs := INPUTS.get(type_name(type_)):
            return self._random.choice(inputs.split())
        return f"{type_name(type_)}(v.{'wzyx'[: type_.rows]})"

    def _constant(self, type_):
        count = self._random.choice((1, type_.size))
        literals = ", ".join(self._random.choices(_LITERALS[type_.kind].split(), k=count))
        return f"({literals})" if type_.is_scalar else f"{type_name(type_)}({literals})"
