"""Answers `rules why`: runs the optimiser before a witness, and tries each remedy before offering it."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from rewriter.algebra.rewrites.registry import REWRITES
from rewriter.api.options import load_settings
from rewriter.driver.settings import Settings, listed
from rewriter.errors import OptionError, RewriterError, did_you_mean
from rewriter.explain.why.findings import Cause, Finding, Remedy
from rewriter.explain.why.inquiry import Inquiry
from rewriter.explain.why.mismatches import no_match
from rewriter.ir.node import RELAXATIONS
from rewriter.results import Note, Stats
from rewriter.rulebook.former_names import PRESENT_NAMES
from rewriter.rulebook.load import load_rulebook
from rewriter.soundness.named_rule import NamedRule, named_rules

_MOST_PLACES = 5
_MOST_TRIALS = 4  # of remedies: each optimises the input again

_Options = Mapping[str, Any]
Run = Callable[[Settings], tuple[Stats, Sequence[Note]]]  # optimises the input


class Place(NamedTuple):
    """What became of the rule at one place. In an expression, it has no function, file or line."""

    function: str | None
    file: str | None
    line: int | None
    word: int | None  # in SPIR-V that has no lines
    cause: str
    expression: str
    is_derived: bool  # the expression is a form that only the e-graph had
    reasons: Sequence[str]
    hint: str | None  # the options under which the rule is used here


class Answer(NamedTuple):
    """Whether a rule was used, with the most telling places."""

    rules: list[NamedRule]  # that have the name: one a file at most
    is_used: bool
    reason: str | None  # what no one place shows
    places: list[Place]
    more_places: int
    notes: Sequence[Note]  # on the functions that no rule saw


def why(name: str, run: Run, options: _Options, is_query: bool) -> Answer:
    """Tell why the rule with this name did or did not change what `run` optimises under these options."""
    settings = load_settings(options, is_query)
    name = name if _named(name, settings) else PRESENT_NAMES.get(name, name)
    if not (rules := _named(name, settings)):
        return _left_out(name, options)
    asker = _Asker(name, run, is_query)
    findings, cost, notes = asker.findings(options)
    distinct: dict[object, Finding] = {}
    for finding in findings:
        # A line has one place for each cause. An expression has one for each part that is written in it.
        where = finding.site.origin or (None if finding.is_derived else finding.site)
        distinct.setdefault((where, finding.cause), finding)
    shown = _most_telling(list(distinct.values()))
    places = {_place(x, asker.hint(x, findings, options), is_query): None for x in shown}
    reason = None if findings else no_match([x for rule in rules for x in rule.instances()])
    is_used = any(x.cause is Cause.USED for x in findings)
    if not is_used and any(x.cause is not Cause.MISMATCH for x in findings):
        # `decide` applies rules without a record of which, and associativity licenses `regroup`.
        disabled = {**options, "disable": [*listed(options.get("disable", ())), name]}
        if (without := run(load_settings(disabled, is_query))[0].cost_after) > cost:
            is_used, reason = True, f"not as a step, but the cost is {cost:g} with it and {without:g} without"
    return Answer(rules, is_used, reason, list(places), len(distinct) - len(shown), notes)


def _most_telling(findings: Sequence[Finding]) -> list[Finding]:
    """The first few, in their order, but with one of each cause before a second of any."""
    turns = {cause: count() for cause in Cause}
    by_turn = sorted((next(turns[x.cause]), at) for at, x in enumerate(findings))
    return [findings[at] for at in sorted(at for _, at in by_turn[:_MOST_PLACES])]


def _place(finding: Finding, hint: str | None, is_query: bool) -> Place:
    site, (expression, lines, _) = finding.site, finding.account()
    function, (file, line, word) = None if is_query else site.function, site.origin or (None, None, None)
    cause = finding.cause.name.lower()
    return Place(function, file, line, word, cause, expression, finding.is_derived, tuple(lines), hint)


def _named(name: str, settings: Settings) -> list[NamedRule]:
    return [rule for rule in named_rules(settings.algebra.rulebook) if rule.name == name]


def _left_out(name: str, options: _Options) -> Answer:
    """The answer for a rule that is not in force."""
    paths = listed(options.get("rules", ()))
    known = named_rules(load_rulebook(paths))
    if not (rules := [rule for rule in known if rule.name == name]):
        if name in REWRITES:
            raise OptionError(f"'{name}' is a procedural rewrite, with no pattern; --explain shows its steps")
        raise OptionError(f"there is no rule '{name}'{did_you_mean(name, [rule.name for rule in known])}")

    def stays(disable: Sequence[str]) -> bool:
        rulebook = load_rulebook(paths, options.get("default_rules", True), disable, REWRITES)
        return any(rule.name == name for rule in rulebook.rules)

    if stays(listed(options.get("disable", ()))):
        reason = f"it is only for the target {' or '.join(rules[0].rule.targets)}"
    else:
        reason = f"{'--disable' if stays(()) else '--no-default-rules'} leaves it out"
    return Answer(rules, False, reason, [], 0, [])


class _Asker:
    def __init__(self, name: str, run: Run, is_query: bool) -> None:
        self._name, self._run, self._is_query = name, run, is_query
        self._trials: dict[tuple[Remedy, ...], list[Finding]] = {}

    def findings(self, options: _Options) -> tuple[list[Finding], float, list[Note]]:
        """Optimise the input. Return the findings, its new cost, and notes on what was left as written."""
        settings = load_settings({**options, "explain": True}, self._is_query)
        rules = [rule for named in _named(self._name, settings) for rule in named.directions]
        inquiry = Inquiry(rules, settings.algebra, settings.mode)
        stats, notes = self._run(settings._replace(witness=inquiry))
        return inquiry.findings(), stats.cost_after, [note for note in notes if note.is_left_as_written]

    def hint(self, finding: Finding, given: Sequence[Finding], options: _Options) -> str | None:
        """Return the options that get the rule used on this line. One remedy may show the need of another."""

        def on_line(findings: Iterable[Finding]) -> list[Finding]:
            return [x for x in findings if x.site.origin == finding.site.origin]

        def uses(findings: Iterable[Finding]) -> int:
            return sum(x.cause is Cause.USED for x in on_line(findings))

        remedies: tuple[Remedy, ...] = ()
        wanted = finding.account().remedies
        while new := [x for x in wanted if x not in remedies]:
            remedies += tuple(dict.fromkeys(new))
            changed, phrase = _remedied(options, remedies, self._is_query)
            found = on_line(self._tried(remedies, changed)) if changed != options else []
            if uses(found) > uses(given):
                return phrase
            if stopped := [x for x in found if x.cause is not Cause.USED]:
                wanted = stopped[0].account().remedies
        return None

    def _tried(self, remedies: tuple[Remedy, ...], options: _Options) -> list[Finding]:
        if remedies not in self._trials and len(self._trials) < _MOST_TRIALS:
            try:
                self._trials[remedies] = self.findings(options)[0]
            except RewriterError:  # as when an assumption names a local
                self._trials[remedies] = []
        return self._trials.get(remedies, [])


def _remedied(options: _Options, remedies: Sequence[Remedy], is_query: bool) -> tuple[_Options, str]:
    """The options with the remedies applied, and the change in words."""
    changed, added, dropped = dict(options), list[str](), list[str]()
    for option, value in remedies:
        kept = [word.strip() for words in listed(changed.get("keep", ())) for word in words.split(",")]
        if option != "allow":
            given = float(value) if option == "tolerance" else value
            changed[option] = [*listed(changed.get(option, ())), value] if option == "assume" else given
            added.append(f"--{option} {shlex.quote(value)}")
            continue
        if value in kept:
            changed["keep"] = [word for word in kept if word != value]
            dropped.append(f"--keep {value}")
        if value in RELAXATIONS and changed.get("exact"):
            changed["exact"] = False
            dropped.append("--exact")
        if value == "accuracy" and not is_query and not changed.get("fast_math"):
            changed["fast_math"] = True
            added.append("--fast-math")
    phrases = (
        f"{word} {' '.join(flags)}" for word, flags in (("with", added), ("without", dropped)) if flags
    )
    return changed, " and ".join(phrases)
