"""A query as one DAG, for tests that compare values."""

from typing import NamedTuple

from rewriter.glsl.read.query import read_query
from rewriter.ir.node import Node, apply, transform, variable
from rewriter.ir.operators.logic import SELECT
from rewriter.ir.program import Copies, If, Load, Return, Store
from rewriter.support.source import Source


class Flattened(NamedTuple):
    root: Node
    assumptions: list
    inputs: dict


def read_flattened(text, assumptions, mode):
    """Inputs are known by their names. The text may declare temporaries, and guard divisions."""
    function, conditions, _ = read_query(
        Source("<test>", text), [Source("<assume>", x) for x in assumptions], mode
    )
    values = {x.leaf: variable(x.type, x.name) for x in function.parameters}
    root = _run(function.body, values)
    inputs = {x.name: x.type for x in function.parameters}
    return Flattened(root, [_value(condition, values) for condition in conditions], inputs)


def _value(node, values):
    return transform([node], lambda part: values.get(part, part))[0]


def _run(block, values):
    for statement in block:
        match statement:
            case Load(result, place):
                values[result] = _value(place, values)
            case Store(place, value):
                values[place] = _value(value, values)
            case Copies(copies):
                values.update({phi: _value(value, values) for phi, value in copies.items()})
            case If(condition, then, otherwise):
                test, yes, no = _value(condition, values), dict(values), dict(values)
                _run(then, yes)
                _run(otherwise, no)
                for leaf in (x for x in yes if x in no and yes[x] is not no[x]):
                    values[leaf] = apply(SELECT, leaf.type, test, yes[leaf], no[leaf])
                values.update({leaf: yes[leaf] for leaf in yes if no.get(leaf) is yes[leaf]})
            case Return(value):
                return _value(value, values)
    return None
