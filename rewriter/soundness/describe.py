"""What a rule claims, and of which types, in words."""

from rewriter.glsl.type_names import type_name
from rewriter.ir.intrinsics import SAMPLERS
from rewriter.ir.node import DOMAIN, ROUNDING, SPECIALS
from rewriter.ir.types import NUMERIC_KINDS, Type
from rewriter.rulebook.instance import Instance
from rewriter.rulebook.rule import ErrorBound
from rewriter.soundness.named_rule import BIT_SIZES, NamedRule
from rewriter.soundness.semantics import semantics_of

_OF_FLOATS = {
    0: "Floats agree bit for bit, with all NaNs as one value.",
    SPECIALS: "Floats agree, except at NaN and infinities, and in the sign of zero.",
    ROUNDING: "Floats agree over the reals, at NaN and infinities, and in the sign of an exact zero.",
    SPECIALS | ROUNDING: "Floats agree over the reals.",
}


def claim_in_words(named_rule: NamedRule) -> list[str]:
    """Return sentences that say how closely the rule's two sides agree, and where."""
    rule_text, instances = named_rule.text, named_rule.instances()
    sentences = [f"Where {rule_text.condition}:"] if rule_text.condition else []
    if bound := rule_text.bound:
        return [*sentences, *_approximation_in_words(bound)]
    claimed = {semantics_of(x).relaxations & ~DOMAIN for x in instances if x.has_floats}
    sentences += [_OF_FLOATS[relaxations] for relaxations in sorted(claimed)]
    if not all(x.has_floats for x in instances):
        sentences.append("Integers and bools agree exactly.")
    if rule_text.relaxations & DOMAIN:
        return [*sentences, "The replacement is defined wherever the pattern is, and may be elsewhere too."]
    return [*sentences, "Both sides are defined on the same inputs."]


def _approximation_in_words(bound: ErrorBound) -> list[str]:
    error = f"{bound.limit:g} times the pattern's magnitude" if bound.is_relative else f"{bound.limit:g}"
    rounding = "with its rounding, also in half floats" if bound.covers_mediump else "with its rounding"
    return [
        f"At finite inputs, the replacement is within {error} of the pattern, {rounding}.",
        "The replacement is defined wherever the pattern is, and may be elsewhere too.",
        f"It fires only under a --tolerance of {bound.limit:g} or more.",
    ]


def types_of(named_rule: NamedRule) -> dict[str, list[str]]:
    """Return the 32-bit types of each variable. Variables that take the same types share a key."""
    taken: dict[str, set[Type]] = {}
    for instance in named_rule.instances():
        for variable in instance.variables:
            taken.setdefault(variable.detail, set()).add(variable.type)
    names: dict[tuple[Type, ...], list[str]] = {}
    for name, types in taken.items():
        names.setdefault(tuple(sorted(types, key=_rank)), []).append(name)
    return {", ".join(alike): [type_name(type_) for type_ in types] for types, alike in names.items()}


def bit_sizes_of(named_rule: NamedRule) -> list[int]:
    """Return the bit sizes that the rule has instances at, or none for a rule of bools alone."""
    counts = _approximates if named_rule.rule.bound else _has_numbers
    return sorted(bits for bits in BIT_SIZES if any(map(counts, named_rule.instances(bits))))


def _approximates(instance: Instance) -> bool:
    return instance.approximates_at(instance.pattern.type.bits)


def _has_numbers(instance: Instance) -> bool:
    return any(variable.type.kind != "bool" for variable in instance.variables)


def _rank(type_: Type) -> tuple[int, ...]:
    if not type_.is_numeric:
        return (list(SAMPLERS).index(type_.name),)
    return NUMERIC_KINDS.index(type_.kind), type_.columns, type_.rows
