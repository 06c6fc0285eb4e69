"""Rules with one slip in them, of the kinds that an author makes."""

import re
from itertools import pairwise
from random import Random

from rewriter.ir.node import RELAXATIONS

_CONFUSED = [
    *(("+", "-"), ("*", "+"), ("/", "*"), ("<", "<="), (">", ">="), ("==", "!="), ("<<", ">>")),
    *(("&", "|"), ("^", "|"), ("&&", "||"), ("^^", "||"), ("true", "false"), ("any", "all")),
    *(("min", "max"), ("floor", "ceil"), ("exp", "exp2"), ("log", "log2"), ("sin", "cos")),
    ("sqrt", "inversesqrt"),
]
_MISTAKEN_FOR = {a: b for pair in _CONFUSED for a, b in (pair[::-1], pair)}
_TOKEN = re.compile(r"\d[\d.]*|\w+|<<|>>|&&|\|\||\^\^|[<>=!]=|\S")
_VARIABLE = re.compile(r"(?<![.\w])(?!true|false|where)[A-Za-z]\w*\b(?!\()")


def mutants_of(statements, share):
    """Each mutant is drawn by its own text, so a new rule does not change which of the others are."""
    for statement in statements:
        for mutant in dict.fromkeys(_mutants(statement.wording)):
            if Random(str(mutant)).random() < share:
                yield mutant


def _mutants(wording):
    for part in ("pattern", "replacement", "condition"):
        yield from (wording._replace(**{part: text}) for text in _slips(getattr(wording, part)))
    for bit in RELAXATIONS.values():
        if wording.relaxations & bit:
            yield wording._replace(relaxations=wording.relaxations & ~bit)
    if wording.condition:
        yield wording._replace(condition="")
    if wording.kinds:
        yield wording._replace(kinds=())


def _slips(text):
    """Another operator, another constant, or two operands exchanged."""
    for token in _TOKEN.finditer(text):
        if other := _MISTAKEN_FOR.get(token[0]) or (token[0].isdigit() and str(int(token[0]) + 1)):
            yield text[: token.start()] + other + text[token.end() :]
    names = list(_VARIABLE.finditer(text))
    for a, b in pairwise(names):
        if a[0] != b[0]:
            yield text[: a.start()] + b[0] + text[a.end() : b.start()] + a[0] + text[b.end() :]
