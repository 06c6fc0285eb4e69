"""Reads and checks a target file."""

import re
import tomllib
from collections.abc import Callable, Collection
from typing import Any

from rewriter.errors import TargetError, did_you_mean
from rewriter.ir.operators import OPERATORS
from rewriter.ir.types import NUMERIC_KINDS
from rewriter.source import Location, Source
from rewriter.targets.target import FREE, STATEMENTS, Target

FORMAT = 1

_TABLES = (*NUMERIC_KINDS, "any", "statement")
_PRICED = (*(name for name in OPERATORS if OPERATORS[name].evaluate and OPERATORS[name] not in FREE), "rcp")
_LARGEST_FIGURE = 1e9


def _is_figure(value: object) -> bool:
    return type(value) in (int, float) and isinstance(value, int | float) and 0 <= value <= _LARGEST_FIGURE


_FIGURE = (_is_figure, "a number from 0 to 1e9")
_FLAG = (lambda value: isinstance(value, bool), "true or false")
_SETTINGS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "format": (lambda value: value == FORMAT, f"{FORMAT}; a later format needs a later release"),
    "extends": (lambda value: isinstance(value, str), "the name of a built-in target"),
    "lanes": (lambda value: type(value) is int and value > 0, "a positive integer"),
    "default": _FIGURE,
    "double_factor": _FIGURE,
    "fused_multiply_add": _FLAG,
    "free_saturate": _FLAG,
    "free_scales": (
        lambda value: isinstance(value, list) and all(map(_is_figure, value)),
        "a list of factors",
    ),
    "expands_builtins": _FLAG,
    "one_lane": (lambda value: isinstance(value, list), "a list of operators"),
    **dict.fromkeys(_TABLES, (lambda value: isinstance(value, dict), "a table of costs")),
}


def parse_target(source: Source, built_in: Collection[str], load: Callable[[str], Target]) -> Target:
    settings = _toml(source)
    for key, value in settings.items():
        _check_known(key, _SETTINGS, "setting", _place(source, key))
        is_valid, expected = _SETTINGS[key]
        if not is_valid(value):
            raise TargetError(f"'{key}' must be {expected}", _place(source, key))
    settings.pop("format", None)
    base = Target()
    if (name := settings.pop("extends", None)) is not None:
        _check_known(name, built_in, "built-in target", _place(source, "extends"))
        base = load(name)
    for name in settings.get("one_lane", ()):
        _check_known(str(name), _PRICED, "operator", _place(source, "one_lane"))
    costs = {table: _checked_costs(source, table, settings.pop(table, {})) for table in _TABLES}
    # A file's own [any] outranks what it inherits for one kind.
    inherited = {table: dict(base.tables.get(table, {})) for table in _TABLES}
    tables = {
        table: {name: x for name, x in inherited[table].items() if name not in costs["any"]} | costs[table]
        for table in _TABLES
    }
    settings |= {key: frozenset(value) for key, value in settings.items() if isinstance(value, list)}
    return base._replace(**settings, tables=tables)


def _toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        message, _, place = str(error).partition(" (at ")
        offset = len(source.text.rstrip())
        if found := re.match(r"line (\d+), column (\d+)", place):
            lines_before = source.text.split("\n")[: int(found[1]) - 1]
            offset = sum(len(line) + 1 for line in lines_before) + int(found[2]) - 1
        raise TargetError(message[0].lower() + message[1:], source.at(offset)) from None


def _checked_costs(source: Source, table: str, costs: dict[str, Any]) -> dict[str, float]:
    for name, figure in costs.items():
        place = _place(source, name, _place(source, table).offset)
        known, what = (STATEMENTS, "statement") if table == "statement" else (_PRICED, "operator")
        _check_known(name, known, what, place)
        if not _is_figure(figure):
            raise TargetError(f"the cost of '{name}' must be {_FIGURE[1]}", place)
    return costs


def _check_known(word: str, known: Collection[str], what: str, place: Location) -> None:
    if word not in known:
        raise TargetError(f"unknown {what} '{word}'{did_you_mean(word, known)}", place)


def _place(source: Source, key: str, start: int = 0) -> Location:
    """Where a key is written, which tomllib does not tell."""
    pattern = re.compile(rf"""^[^#\n]*?(?<![\w-])({re.escape(key)})["']?[ \t]*[=\].]""", re.MULTILINE)
    found = pattern.search(source.text, source.text.rfind("\n", 0, start) + 1)
    return source.at(found.start(1) if found else start)
