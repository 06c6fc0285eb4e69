"""Optimises a shader in each variant, measures the results, and keeps the best."""

from collections.abc import Callable, Sequence

from rewriter.driver.settings import Measure, Settings
from rewriter.measure.errors import Unmeasurable
from rewriter.measure.meter import Meter, Reading
from rewriter.passes.variants import DEFAULT, INPUT, VARIANTS, Variant
from rewriter.results import MEASURE, Measurement, Note, Optimized, Score

_NEAR_TIE = 0.01  # the share by which a candidate may exceed the best value, if it needs fewer registers


def meter_for(measure: Measure, cores: int = 1) -> Meter:
    """Return the meter that the options ask for. It runs at most `cores` programs at once."""
    if measure.family:
        from rewriter.measure.radv import RadvMeter

        return RadvMeter(measure.family, measure.seconds, cores)
    from rewriter.measure.command import CommandMeter

    return CommandMeter(measure.words, measure.seconds)


def choose(
    name: str,
    settings: Settings,
    optimise: Callable[[Settings], Optimized],
    read: Callable[[Sequence[bytes]], list[Reading]],
) -> Optimized:
    """Return the best candidate for a shader, or the default one with a note if measuring fails."""
    assert settings.measure
    # A job never carries the command, and the default one is the same as in a run that does not measure.
    command, settings = settings.measure.text, settings._replace(measure=None)
    plain = _without_inspection(settings)
    candidates = _distinct({variant: optimise(plain._replace(variant=variant)) for variant in VARIANTS})

    def final(variant: Variant) -> Optimized:
        return candidates[variant] if plain == settings else optimise(settings._replace(variant=variant))

    versions = list(dict.fromkeys(x.data for x in candidates.values()))
    try:
        readings = dict(zip(versions, read(versions)))
    except Unmeasurable as why:
        result = final(DEFAULT)
        return result._replace(notes=[*result.notes, Note("", MEASURE, str(why), name, 0, 0)])
    # Whichever is chosen, the position must be as in the default result of every other shader.
    position = candidates[DEFAULT].position_key
    scores = [Score(v.name, *readings[x.data], x.position_key == position) for v, x in candidates.items()]
    best = best_of(scores).candidate
    chosen = next(variant for variant in candidates if variant.name == best)
    return final(chosen)._replace(measurement=Measurement(command, best, scores))


def best_of(scores: Sequence[Score]) -> Score:
    """Return the first of the lowest eligible scores, or one near it that needs fewer registers."""
    eligible = [x for x in scores if x.is_eligible]
    lowest = min(eligible, key=lambda x: x.value)
    if lowest.registers is None:
        return lowest
    limit = min([lowest.value * (1 + _NEAR_TIE), *(x.value for x in eligible if x.candidate == INPUT.name)])
    return min((x for x in eligible if x.value <= limit), key=lambda x: (x.registers or 0, x.value))


def _without_inspection(settings: Settings) -> Settings:
    """Return settings that give the same shader, but do not explain, verify or dump it."""
    options = settings.options.copy()
    options.pop("verify", None)
    return settings._replace(options=options, algebra=settings.algebra._replace(explains=False), dump_ir=None)


def _distinct(results: dict[Variant, Optimized]) -> dict[Variant, Optimized]:
    """Keep the default result, the input, and one of each result that differs from both."""
    first = {results[variant].data: variant for variant in (INPUT, DEFAULT)}
    return {v: x for v, x in results.items() if first.setdefault(x.data, v) == v or v == INPUT}
