"""Finds and reads the rule files that the options name."""

import os
from collections.abc import Collection, Sequence

from rewriter.errors import OptionError, RuleError, did_you_mean
from rewriter.rulebook.book import Rulebook, rulebook_of
from rewriter.rulebook.rule import Rule
from rewriter.support.source import Source, read_source

SUFFIX = ".rules"


def built_in_folder() -> str:
    """Return the folder of the built-in rules: inside an installed package, or beside a checkout's."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, "rules")
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), "rules")


def shown_path(path: str) -> str:
    """Return a rule file's path for messages. A built-in one is `rules/NAME`, wherever it is installed."""
    return f"rules/{os.path.basename(path)}" if is_built_in(path) else path


def is_built_in(path: str) -> bool:
    """Whether this is the path of a built-in rule file."""
    return os.path.dirname(path) == built_in_folder()


def load_rulebook(
    paths: Sequence[str] = (),
    built_in: bool = True,
    disable: Sequence[str] = (),
    rewrites: Collection[str] = (),
    target_names: tuple[str, ...] | None = None,
) -> Rulebook:
    """Load the rules in these files and folders, after the built-in ones if those are wanted.

    `disable` holds names or paths of files, names of rules, and names of the procedural `rewrites`. A name
    that could be several of these is taken as the first, so a user's own names keep their meaning.
    With `target_names`, rules for other targets are left out.
    """
    everywhere = [built_in_folder(), *paths]
    sources = _sources_at(everywhere if built_in else paths)
    # A built-in rule may be disabled even where it is left out already.
    known = _sources_at(everywhere) if disable and not built_in else sources
    kept = tuple(source for source in sources if not any(_names_file(name, source) for name in disable))
    names = tuple(name for name in disable if not any(_names_file(name, source) for source in known))
    rules = rulebook_of(known, (), ()).rules if names else []
    names = tuple(present_name(name, rules) for name in names)
    _check_names(names, rules, rewrites)
    of_rules = {rule.name for rule in rules}.intersection(names)
    return rulebook_of(kept, tuple(sorted(of_rules)), tuple(sorted(set(names) - of_rules)), target_names)


def present_name(name: str, rules: Sequence[Rule]) -> str:
    """Return the name itself, or that of the built-in rule into which a rule of that name was merged."""
    from rewriter.rulebook.former_names import PRESENT_NAMES

    return name if any(rule.name == name for rule in rules) else PRESENT_NAMES.get(name, name)


def _sources_at(places: Sequence[str]) -> tuple[Source, ...]:
    files = [file for place in places for file in rule_files_at(place)]
    return tuple(map(_read, {os.path.realpath(file): file for file in files}.values()))


def _check_names(names: Sequence[str], rules: Sequence[Rule], rewrites: Collection[str]) -> None:
    known = {*(rule.name for rule in rules), *rewrites}
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known | {os.path.basename(rule.source.name) for rule in rules})
            raise OptionError(f"there is no rule or rule file '{name}' to disable{hint}")


def _names_file(name: str, source: Source) -> bool:
    file = os.path.basename(source.name)
    spellings = (file, file.removesuffix(SUFFIX), f"rules/{file}")
    return name in spellings or os.path.realpath(name) == os.path.realpath(source.name)


def rule_files_at(path: str) -> list[str]:
    """Return the rule files under a folder, in order, or else the path itself."""
    if not os.path.isdir(path):
        return [path]
    found = [os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names]
    files = sorted(
        file for file in found if file.endswith(SUFFIX) and not os.path.basename(file).startswith(".")
    )
    if not files:
        raise RuleError(f"there is no {SUFFIX} file in '{path}'")
    return files


def _read(path: str) -> Source:
    try:
        return read_source(path)
    except OSError as error:
        raise RuleError(f"cannot read the rule file '{path}': {error.strerror}") from None
