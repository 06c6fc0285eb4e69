"""Searches for an input that refutes a rule. The search is seeded, so a rule passes or fails for good."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, strategies

from rewriter.errors import RuleError
from rewriter.rulebook.book import Rulebook
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import Rule
from rewriter.soundness.claim import Claim, Inputs, Verdict
from rewriter.soundness.counterexample import Counterexample
from rewriter.soundness.inputs import InputSpace

# At an effort of one:
_GRID_POINTS = 300  # for the smallest instance of each kind
_SAMPLES = 150  # shared among all instances
_DRAWS = 15  # by hypothesis, each of which takes as long as twenty samples
_RESIZED = 2  # instances for each of the other bit sizes, beside the smallest of each kind

_TRIES_PER_SAMPLE = 30  # to meet the rule's condition
_OTHER_SIZES = (16, 64, 8)


class Refuted(RuleError):
    """The rule claims something false."""


class Untested(RuleError):
    """No input that was tried meets the rule's condition and lies in its pattern's domain."""


def check_rule(rule: Rule, rulebook: Rulebook, effort: int = 1, seed: int = 0) -> None:
    """Raises `Refuted`, with a small counterexample, or `Untested`."""
    search = _Search(Random(f"{rule.name} {seed}"), effort)
    instances = sorted(rulebook.instances_of(rule), key=_size)
    for instance in _first_of_each_kind(instances):
        search.sweep(instance)
    for bits in _OTHER_SIZES:
        resized = sorted(rulebook.instances_of(rule, bits), key=_size)
        instances += _first_of_each_kind(resized) + search.some_of(resized)
    search.sample(instances)
    search.draw(instances)
    if not search.has_tested:
        raise Untested(f"'{rule.name}' is untested: no input was found that it applies to", rule.location)


def _size(instance: Instance) -> int:
    return sum(x.type.size for x in instance.variables)


def _first_of_each_kind(instances: Sequence[Instance]) -> list[Instance]:
    firsts: dict[object, Instance] = {}
    for instance in instances:
        firsts.setdefault(tuple(x.type.kind for x in instance.variables), instance)
    return list(firsts.values())


class _Search:
    def __init__(self, random: Random, effort: int) -> None:
        self.has_tested = False
        self._random, self._effort = random, effort

    def some_of(self, instances: Sequence[Instance]) -> list[Instance]:
        return self._random.sample(instances, min(_RESIZED * self._effort, len(instances)))

    def sweep(self, instance: Instance) -> None:
        claim = Claim(instance)
        for inputs in InputSpace(instance).grid(
            _GRID_POINTS * self._effort // _weight(instance), self._random
        ):
            self._try(claim, inputs)

    def sample(self, instances: Sequence[Instance]) -> None:
        for instance in instances:
            claim, count = Claim(instance), 1 + _SAMPLES * self._effort // len(instances)
            for inputs in islice(filter(claim.applies, self._samples(instance, count)), count):
                self._try(claim, inputs)

    def _samples(self, instance: Instance, count: int) -> Iterator[Inputs]:
        space = InputSpace(instance)
        return (space.sample(self._random) for _ in range(count * _TRIES_PER_SAMPLE))

    def draw(self, instances: Sequence[Instance]) -> None:
        @seed(self._random.getrandbits(64))
        @settings(
            max_examples=_DRAWS * self._effort,
            database=None,
            deadline=None,
            phases=(Phase.generate, Phase.shrink),
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(strategies.data())
        def test(data: strategies.DataObject) -> None:
            instance = data.draw(strategies.sampled_from(instances))
            self._try(Claim(instance), data.draw(InputSpace(instance).strategy()))

        test()

    def _try(self, claim: Claim, inputs: Inputs) -> None:
        finding = claim.at(inputs)
        if finding.refutes:
            raise Refuted(str(_shrunk(claim, inputs)), claim.instance.rule.location)
        self.has_tested |= finding.verdict is Verdict.HOLDS


def _weight(instance: Instance) -> int:
    """How much longer a point takes than a scalar one."""
    return max(x.type.size for x in instance.variables)


def _shrunk(claim: Claim, inputs: Inputs) -> Counterexample:
    space = InputSpace(claim.instance)
    while plainer := next((x for x in space.plainer(inputs) if claim.at(x).refutes), None):
        inputs = plainer
    return Counterexample(claim.instance, inputs, claim.at(inputs))
