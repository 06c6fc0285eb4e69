"""Reads two queries about the same inputs. What either says of an input's type holds for both."""

from collections.abc import Sequence
from typing import NamedTuple

from rewriter.errors import SourceError
from rewriter.glsl.read.query import parse_query, read_query
from rewriter.glsl.syntax.nesting import tokenize_file
from rewriter.glsl.type_names import type_name
from rewriter.ir.node import STRICT, Node
from rewriter.ir.program import Function
from rewriter.ir.types import FLOAT, Type
from rewriter.support.source import Source


class Pair(NamedTuple):
    """Two queries as functions, with the inputs and assumptions that they share."""

    functions: list[Function]
    inputs: dict[str, Type]  # each function has its own parameters, of these names
    assumptions: list[Node]


def read_pair(a: Source, b: Source, assumptions: Sequence[Source]) -> Pair:
    """Read two queries, so that their inputs and results have the same types.

    An undeclared name's type is inferred, so where one text's types fail, the other's are tried.
    """
    sources = _with_temporaries_of(b, a), _with_temporaries_of(a, b)
    try:
        functions = _read(sources, leading=0)
    except SourceError as error:
        try:
            functions = _read(sources, leading=1)
        except SourceError:
            raise error from None
    inputs = _inputs_of(*functions)
    about_inputs = read_query(Source(a.name, "true"), assumptions, STRICT, inputs)
    return Pair(functions, inputs, about_inputs.assumptions)


def _with_temporaries_of(other: Source, source: Source) -> Source:
    """Return the query, after the other's statements if it uses a temporary that only those declare."""
    theirs, own = parse_query(tokenize_file(other)).statements, parse_query(tokenize_file(source))
    free = {name for expression in own.expressions for name in expression.names()} - own.declared
    outermost = (x.declaration for x in theirs if x.form == "declaration" and x.declaration)
    if not any(x.value and x.name.text in free for declaration in outermost for x in declaration.declarators):
        return source
    return Source(source.name, f"{other.text[: theirs[-1].last.end]} {source.text}")


def _read(sources: tuple[Source, Source], leading: int) -> list[Function]:
    inputs: dict[str, Type] = {}
    for source in (sources[leading], sources[1 - leading]):
        settled = {name: type_ for name, type_ in inputs.items() if type_ != FLOAT}  # a float is the default
        inputs |= _inputs_of(read_query(source, [], STRICT, settled).function)
    a, b = functions = [read_query(source, [], STRICT, inputs).function for source in sources]
    place, theirs = sources[1].at(0), _inputs_of(b)
    for name, type_ in _inputs_of(a).items():
        if theirs.get(name, type_) != type_:
            raise SourceError(f"'{name}' {_contrast(type_, theirs[name], sources)}", place)
    if a.returns.type != b.returns.type:
        raise SourceError(f"the result {_contrast(a.returns.type, b.returns.type, sources)}", place)
    return functions


def _inputs_of(*functions: Function) -> dict[str, Type]:
    return {x.name: x.type for function in functions for x in function.parameters}


def _contrast(a: Type, b: Type, sources: tuple[Source, Source]) -> str:
    return f"has type {type_name(a)} in {sources[0].name}, but {type_name(b)} in {sources[1].name}"
