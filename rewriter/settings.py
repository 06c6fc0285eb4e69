"""The options that every way into the optimiser takes, checked and loaded."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from rewriter.errors import OptionError, did_you_mean
from rewriter.ir.node import RELAXATIONS, RELAXED, STRICT
from rewriter.rulebook.book import Rulebook, load_rulebook
from rewriter.targets.load import load_target
from rewriter.targets.target import Target

Path = str | os.PathLike[str]


class Settings(NamedTuple):
    mode: int
    rulebook: Rulebook
    target: Target


def load_settings(
    exact: bool,
    keep: str | Iterable[str],
    target: Path,
    rules: Path | Iterable[Path],
    default_rules: bool,
    disable: Path | Iterable[Path],
) -> Settings:
    mode = STRICT if exact else RELAXED
    for name in (word.strip() for words in listed(keep) for word in words.split(",")):
        if name not in RELAXATIONS:
            hint = did_you_mean(name, RELAXATIONS) or f"; expected {', '.join(RELAXATIONS)}"
            raise OptionError(f"there is no relaxation '{name}' to keep{hint}")
        mode &= ~RELAXATIONS[name]
    return Settings(
        mode, load_rulebook(listed(rules), default_rules, listed(disable)), load_target(os.fspath(target))
    )


def listed(items: Path | Iterable[Path]) -> list[str]:
    """Lets one item stand for a list of one."""
    return [os.fspath(item) for item in ([items] if isinstance(items, str | os.PathLike) else items)]
