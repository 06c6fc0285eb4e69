"""Mutants of rules: each has one mistake of a kind that an author makes."""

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


def mutants_of(named_rules, share):
    """Yield a share of the rules' mutants. Each is sampled by its own text, so new rules move no others."""
    for named_rule in named_rules:
        for mutant in dict.fromkeys(_mutants(named_rule.text)):
            if Random(str(mutant)).random() < share:
                yield mutant


def _mutants(rule_text):
    for part in ("pattern", "replacement", "condition"):
        yield from (
            rule_text._replace(**{part: text}) for text in _with_one_mistake(getattr(rule_text, part))
        )
    for bit in RELAXATIONS.values():
        if rule_text.relaxations & bit:
            yield rule_text._replace(relaxations=rule_text.relaxations & ~bit)
    if rule_text.condition:
        yield rule_text._replace(condition="")
    if rule_text.kinds:
        yield rule_text._replace(kinds=())


def _with_one_mistake(text):
    """Another operator, another constant, or two operands exchanged."""
    for token in _TOKEN.finditer(text):
        if other := _MISTAKEN_FOR.get(token[0]) or (token[0].isdigit() and str(int(token[0]) + 1)):
            yield text[: token.start()] + other + text[token.end() :]
    names = list(_VARIABLE.finditer(text))
    for a, b in pairwise(names):
        if a[0] != b[0]:
            yield text[: a.start()] + b[0] + text[a.end() : b.start()] + a[0] + text[b.end() :]
