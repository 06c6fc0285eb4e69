"""Says where a near miss differs from the pattern."""

from collections.abc import Sequence

from rewriter.explain.why.findings import Account
from rewriter.explain.why.matcher import Difference, Match, Miss
from rewriter.explain.why.scene import Scene, listed, pattern_text
from rewriter.glsl.spellings import spelling_of
from rewriter.glsl.type_names import type_name
from rewriter.ir.node import Node, postorder
from rewriter.ir.operator import VARIABLE
from rewriter.ir.operators.bits import SHIFTS
from rewriter.ir.operators.logic import SAME, SELECT
from rewriter.ir.operators.structure import AT_PRECISION, SPLAT
from rewriter.ir.program import RESULT
from rewriter.rulebook.instance import Instance


def mismatch(match: Match, scene: Scene) -> Account:
    """Account for a near miss, with a line for each difference."""
    lines = dict.fromkeys(_difference(miss, match, scene) for miss in match.misses)
    return Account(scene.text_of(match), list(lines))


def no_match(instances: Sequence[Instance]) -> str:
    """Say that nothing came near a rule's pattern, and what its author may have expected to."""
    said = "nothing here resembles its pattern"
    if any(x.has_intrinsics for x in instances):
        return f"{said}; derivatives and lookups match in one basic block, or across a divergent branch"
    has_select = any(x.op is SELECT for x in postorder(instance.pattern for instance in instances))
    return f"{said}; a branch matches '?:' only once it is if-converted" if has_select else said


def _difference(miss: Miss, match: Match, scene: Scene) -> str:
    part, found = miss.part, scene.text(miss.value, [miss.value])
    if miss.difference is Difference.TYPE:
        return _wrong_type(miss, match, scene)
    if miss.difference is Difference.REPEAT:
        first = scene.text(match.bindings[part], [match.bindings[part]])
        alike = ", which differ in their relaxations or in where they are read" if first == found else ""
        return f"the pattern's {part.detail} would have to be both {first} and {found}{alike}"
    if miss.difference is Difference.VARIES:
        return f"the rule's {part.detail} must be a constant, and {found} is not"
    if part is match.instance.pattern:  # and its operands were matched all the same
        return f"the pattern needs {_operator(part)} where this has {_operator(match.node)}"
    if miss.value.op is AT_PRECISION:
        return f"the precision changes after {found}, and a pattern has only one"
    if part.op is SPLAT:
        return f"the pattern needs a scalar for {pattern_text(part.args[0])}, and {found} is a vector"
    is_hidden = part.args and miss.value.op is VARIABLE and miss.value.detail.storage == RESULT
    source = ", the result of a branch, a loop, a call or a load" if is_hidden else ""
    return f"the pattern needs {pattern_text(part)} where this has {found}{source}"


def _operator(node: Node) -> str:
    if node.op is SAME:
        return "'==' of whole values"
    spelling = spelling_of(node.op)
    return f"'{spelling.symbol or spelling.function or node.op.name}'"


def _wrong_type(miss: Miss, match: Match, scene: Scene) -> str:
    instances = [x for x in scene.request.instances if x.rule.pattern == match.instance.rule.pattern]
    bound = {variable.detail: value.type for variable, value in match.bindings.items()}
    for name, type_ in bound.items():
        taken = {v.type: None for x in instances for v in x.variables if v.detail == name}
        if type_ not in taken:
            types = [type_name(x) for x in taken if x.bits == type_.bits] or list(map(type_name, taken))
            note = ", as every constant shift count is" if name in _constant_counts(match) else ""
            return f"the rule's {name} is {listed(types, 'or')}, and here it is {type_name(type_)}{note}"
    typing = listed([f"{type_name(type_)} {name}" for name, type_ in bound.items()])
    return f"the rule does not cover {type_name(miss.value.type)} with {typing}"


def _constant_counts(match: Match) -> set[str]:
    """The names of the shift counts that matched a constant int, perhaps written as a uint."""
    counts = postorder(x.args[1] for x in postorder([match.instance.pattern]) if x.op in SHIFTS)
    bound = ((x, value) for x, value in match.bindings.items() if x in counts)
    return {x.detail for x, value in bound if value.is_constant and value.type.kind == "int"}
