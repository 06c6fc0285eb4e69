"""The values that a user gives to specialisation constants, in the syntax of spirv-opt."""

import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

from rewriter.errors import OptionError
from rewriter.ir.numbers import bits_to_float
from rewriter.ir.types import Type

_INTEGER = re.compile(r"([+-]?)(0x[0-9a-f]{1,64}|0[0-7]{0,64}|[1-9][0-9]{0,64})", re.IGNORECASE)
_DECIMAL = re.compile(r"([+-]?)((?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})(?:[eE][+-]?[0-9]{1,4})?)")
_HEX_FLOAT = re.compile(
    r"([+-]?)0[xX](?=\.?\w)([0-9a-fA-F]{0,64})(?:\.([0-9a-fA-F]{0,64}))?p([+-]?[0-9]{1,4})"
)
_FRACTION_BITS = {16: 10, 32: 23, 64: 52}


def pairs_in(texts: Iterable[str]) -> dict[int, str]:
    """Return the value for each id, from texts such as `"1:100 2:0.5"`. A later text overrides an earlier."""
    values: dict[int, str] = {}
    for text in texts:
        own: dict[int, str] = {}
        for pair in text.split():
            number, _, value = pair.partition(":")
            id_ = _integer(number, Type("uint"))
            if id_ is None or not value or ":" in value:
                raise OptionError(f"expected ID:VALUE for a specialisation constant, but found '{pair}'")
            if id_ in own:
                raise OptionError(f"the specialisation constant {id_} is given two values")
            own[id_] = value
        values |= own
    return values


class SpecValues:
    """The values for one shader's specialisation constants, with a record of those that it has asked for."""

    def __init__(self, texts: Mapping[int, str], filename: str) -> None:
        self.texts, self._filename = texts, filename
        self.asked: set[int] = set()

    def pattern_for(self, id_: int, type_: Type) -> int | None:
        """Return the bits of a constant's new value, or None if it has none. Raises `OptionError`."""
        if id_ not in self.texts:
            return None
        self.asked.add(id_)
        text = self.texts[id_]
        pattern = _pattern(text, type_) if type_.is_scalar else None
        if pattern is None:
            raise self.error(id_, f"expected {_expected(type_)}")
        return pattern

    def error(self, id_: int, why: str) -> OptionError:
        """Return the error for a value that its constant cannot take."""
        subject = f"the specialisation constant {id_} of '{self._filename}'"
        return OptionError(f"{subject} cannot be '{self.texts[id_]}': {why}")

    @property
    def unapplied(self) -> list[str]:
        """The pairs that no constant has asked for."""
        return [f"{id_}:{text}" for id_, text in self.texts.items() if id_ not in self.asked]


def _expected(type_: Type) -> str:
    if type_.is_integer:
        return "an integer from {} to {}".format(*type_.limits)
    if type_.kind == "float":
        return f"a {type_.bits}-bit float, such as 0.5 or 0x1p-1"
    return "true or false" if type_.kind == "bool" else "no value, since its type is not supported"


def _pattern(text: str, type_: Type) -> int | None:
    if type_.kind == "bool":
        return {"true": 1, "false": 0}.get(text)
    return _integer(text, type_) if type_.is_integer else _float(text, type_.bits)


def _integer(text: str, type_: Type) -> int | None:
    """Hexadecimal digits are a bit pattern, so they can spell a negative number."""
    if not (match := _INTEGER.fullmatch(text)):
        return None
    sign, digits = match.groups()
    base = 16 if "x" in digits.lower() else 8 if digits.startswith("0") else 10
    number, (least, greatest) = int(sign + digits, base), type_.limits
    if base == 16:
        greatest = (1 << type_.bits) - 1
    return number % (1 << type_.bits) if least <= number <= greatest else None


def _float(text: str, bits: int) -> int | None:
    """Hexadecimal is truncated, and spells an infinity or a NaN with the exponent after the greatest."""
    if match := _HEX_FLOAT.fullmatch(text):
        digits, fraction = match[2] or "0", match[3] or ""
        magnitude = int(digits + fraction, 16) * Fraction(2) ** (int(match[4]) - 4 * len(fraction))
        pattern, limit = math.floor(_encoded(magnitude, bits)), 1 << bits - 1
    elif match := _DECIMAL.fullmatch(text):
        pattern = round(_encoded(Fraction(match[2]), max(bits, 32)))
        if bits == 16 and pattern < _infinity(32):  # spirv-opt truncates the nearest 32-bit float
            pattern = math.floor(_encoded(Fraction(bits_to_float(pattern, 32)), 16))
        limit = _infinity(bits)
    else:
        return None
    return pattern | (match[1] == "-") << bits - 1 if pattern < limit else None


def _infinity(bits: int) -> int:
    return (1 << bits - 1) - (1 << _FRACTION_BITS[bits])


def _encoded(magnitude: Fraction, bits: int) -> Fraction:
    """The bit pattern of a float of this magnitude, before it is rounded to an integer."""
    width = _FRACTION_BITS[bits]
    least = 2 - (1 << bits - width - 2)  # the exponent of the smallest normal number
    exponent = magnitude.numerator.bit_length() - magnitude.denominator.bit_length()
    exponent = max(exponent - (magnitude < Fraction(2) ** exponent), least) if magnitude else least
    return (exponent - least << width) + magnitude * Fraction(2) ** (width - exponent)
