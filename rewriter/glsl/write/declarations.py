"""Names and declares the locals of one body."""

import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from itertools import count

from rewriter.glsl.bailouts import unwritable
from rewriter.glsl.qualifiers import PRECISIONS, default_precision
from rewriter.glsl.type_names import type_name
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.node import HIGH, MEDIUM, OPEN
from rewriter.ir.program import Variable

_QUALIFIERS = {precision: word for word, precision in PRECISIONS.items()}
_KINDS_WITH_PRECISION = ("float", "int", "uint")


class Declarations:
    def __init__(self, surroundings: Surroundings, reserved: Set[str]) -> None:
        self._surroundings = surroundings
        self._taken = set(reserved)
        self._scopes: list[list[str]] = [[]]
        self._temporaries = (f"t{number}" for number in count())

    @contextmanager
    def scope(self) -> Iterator[None]:
        """The names that are taken inside it are free again after it."""
        self._scopes.append([])
        yield
        self._taken.difference_update(self._scopes.pop())

    def declare(self, variable: Variable) -> str:
        """Settles the variable's name, and returns its declaration."""
        type_ = variable.type
        if not self._surroundings.can_declare(type_):
            raise unwritable(f"it needs a variable of type '{type_name(type_) or 'struct'}'")
        variable.name = self._take_name(variable.name)
        element = type_name(type_.innermost)
        sizes = type_name(type_).removeprefix(element)
        return " ".join([*self._qualifiers(variable), element, variable.name + sizes])

    def _take_name(self, wanted: str) -> str:
        base = re.sub("_+", "_", wanted)  # GLSL reserves names with two in a row
        choices = (f"{base.rstrip('_')}_{n}" if n else base for n in count()) if base else self._temporaries
        name = next(name for name in choices if name not in self._taken)
        self._taken.add(name)
        self._scopes[-1].append(name)
        return name

    def _qualifiers(self, variable: Variable) -> Iterator[str]:
        dialect, type_ = self._surroundings.dialect, variable.type
        if variable.is_precise:
            yield "precise"
        has_precision = dialect.tracks_precision and type_.innermost.kind in _KINDS_WITH_PRECISION
        is_default = variable.precision == default_precision(self._surroundings.precisions, type_)
        if has_precision and dialect.has_qualifiers and not is_default:
            widest = HIGH if dialect.has_highp else MEDIUM
            yield _QUALIFIERS[widest if variable.precision == OPEN else variable.precision]
