"""Reads a whole file. Each function is lowered, or left alone for a stated reason."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rewriter.errors import SourceError
from rewriter.glsl.builder import Builder
from rewriter.glsl.left_alone import PRAGMA, UNSUPPORTED, LeftAlone, depends_on, unsupported
from rewriter.glsl.read.builtin_variables import BUILT_IN, SHADERTOY
from rewriter.glsl.read.functions import lower_body, signature_of
from rewriter.glsl.read.globals import GlobalLowering, GlobalScope
from rewriter.glsl.read.scope import Scope, Symbol
from rewriter.glsl.read.statements import StatementLowering
from rewriter.glsl.read.survey import dialect_of, initial_precisions, is_shadertoy, knows_extensions
from rewriter.glsl.syntax.cursor import Cursor
from rewriter.glsl.syntax.lexer import Token, tokenize
from rewriter.glsl.syntax.preprocessor import CONDITIONALS, Directive, Preprocessor
from rewriter.glsl.syntax.statements import parse_statement
from rewriter.glsl.syntax.unit import Item, declared_names, defined_functions, parse_unit
from rewriter.ir.node import Node
from rewriter.ir.precision import HIGH, MEDIUM
from rewriter.ir.program import Block, Function
from rewriter.source import Source

_SENSITIVE = {"isnan", "isinf", "fract", "mod", "floatBitsToInt", "floatBitsToUint"}


class Definition(NamedTuple):
    """A function that was lowered."""

    function: Function
    written: Block
    name: Token
    braces: tuple[Token, Token] | None  # None if its body is not the file's own text, to be replaced
    position: int
    latest_use: int  # the position of the last declaration that its body needs
    precisions: dict[str, int]  # the defaults that hold in its body
    directives: Sequence[Directive]  # in its body, which later text may need


class Skipped(NamedTuple):
    name: Token
    why: LeftAlone


class Shader:
    def __init__(self, source: Source, preprocessor: Preprocessor, stage: str | None, mode: int) -> None:
        """The preprocessor has read any prelude already."""
        self.source, self.preprocessor = source, preprocessor
        self.definitions: list[Definition] = []
        self.skipped: list[Skipped] = []
        self.prelude_end = len(preprocessor.tokens)
        preprocessor.read(source)
        self._tokens = [*preprocessor.tokens, tokenize(source, len(source.text))[-1]]
        self._mode = mode
        self._hidden_text: set[str] = set()  # the words of the functions that were not lowered
        self.dialect = dialect_of(preprocessor, stage)
        self.scope = GlobalScope(self._built_ins(), preprocessor.is_open)
        self.scope.precisions = initial_precisions(self.dialect)
        self.scope.tolerates_unknown_names = not knows_extensions(self.dialect)
        self.lowering = GlobalLowering(Builder(mode), self.scope, self.dialect, None)
        self._read_items()

    @property
    def hides_precise_flows(self) -> bool:
        """Whether a function that was not lowered may carry values to something precise or invariant."""
        words = {token.text for token in self._tokens} | self._hidden_text
        is_asked_for = self.lowering.all_invariant or not words.isdisjoint(("precise", "invariant"))
        return is_asked_for and bool(self._hidden_text)

    def _built_ins(self) -> dict[str, Symbol]:
        scope = GlobalScope({}, lambda _: False)
        lowering = GlobalLowering(Builder(self._mode), scope, self.dialect, None)
        lowering.all_invariant = self._has_pragma("STDGL invariant ( all )", len(self._tokens))
        for source in (BUILT_IN, SHADERTOY) if is_shadertoy(self._tokens) else (BUILT_IN,):
            for item in _parsed(source):
                if item.declaration and not item.is_precision:
                    lowering.declare(item.declaration)
        coordinates = scope.symbols["gl_FragCoord"]
        if (
            isinstance(coordinates, Node)
            and self.dialect.tracks_precision
            and not self.dialect.since(130, 300)
        ):
            coordinates.detail.precision = MEDIUM
        return scope.symbols

    def _has_pragma(self, text: str, before: int) -> bool:
        return any(
            " ".join(x.words) == f"pragma {text}"
            for x in self.preprocessor.directives
            if x.position <= before
        )

    def _read_items(self) -> None:
        self.lowering.all_invariant = self._has_pragma("STDGL invariant ( all )", len(self._tokens))
        items = list(parse_unit(self._tokens))
        self._note_gaps(items)
        for item in items:
            self.scope.position, self.scope.latest_use = item.start, -1
            try:
                self._read_item(item)
            except LeftAlone as why:
                self._give_up_on(item, why)
            except SourceError as error:
                self._give_up_on(item, self._excuse_for(error, item.start, item.body or item.end))

    def _note_gaps(self, items: Sequence[Item]) -> None:
        """What skipped text may declare is in doubt, and what it may define is left alone."""
        bodies = [(item.body, item.end) for item in items if item.body is not None]
        for gap in self.preprocessor.gaps:
            inside = bisect_left(bodies, (gap.position, 0)) - 1
            if inside < 0 or gap.position >= bodies[inside][1]:
                why, functions = depends_on(gap.open_macro), defined_functions(gap.tokens)
                self._hidden_text.update(token.text for token in gap.tokens if functions)
                self.scope.in_doubt.update({name.text: why for name in declared_names(gap.tokens)})
                self.skipped += [Skipped(name, why) for name in functions if self._owns(name)]

    def _read_item(self, item: Item) -> None:
        header_end = item.end if item.body is None else item.body
        if item.error:
            raise item.error
        assert item.declaration is not None
        if item.is_precision:  # one that is in doubt is taken at its lowest
            is_open = self._open_macro(item.start, item.end)
            self.lowering.set_default_precision(item.declaration, MEDIUM if is_open else HIGH)
            return
        if macro := self._open_macro(item.start, header_end):
            raise depends_on(macro)
        if item.parameters is None:
            self.lowering.declare(item.declaration)
            return
        if "subroutine" in item.declaration.qualifiers:
            raise unsupported("a subroutine")
        name = item.declaration.declarators[0].name
        function = self._declared(name, signature_of(self.lowering, item.declaration, item.parameters), item)
        if item.body is not None:
            self._read_body(function, name, item.body, item)

    def _declared(self, name: Token, function: Function, item: Item) -> Function:
        """The one object for this overload, which a prototype may have made already."""
        symbol = self.scope.symbols.get(name.text)
        overloads = symbol if isinstance(symbol, list) else []
        for earlier in overloads:
            if [x.type for x in earlier.parameters] == [x.type for x in function.parameters]:
                if item.body is not None:
                    earlier.parameters, earlier.returns = function.parameters, function.returns
                return earlier
        self.scope.declare(name, [*overloads, function])
        return function

    def _read_body(self, function: Function, name: Token, start: int, item: Item) -> None:
        def new_lowering() -> StatementLowering:
            return StatementLowering(
                Builder(self._mode), Scope(self.scope), self.dialect, function.returns.type
            )

        directives = self._directives_in(start, item.end)
        try:
            self._check_can_lower(start, item, directives)
            cursor = Cursor([*self._tokens[start : item.end], self._tokens[-1]])
            written = lower_body(new_lowering, function, parse_statement(cursor))
        except (LeftAlone, SourceError) as fault:
            why = fault if isinstance(fault, LeftAlone) else self._excuse_for(fault, start, item.end)
            function.inspects_arguments = self._skip(name, item, why)
            return
        braces = self._tokens[start], self._tokens[item.end - 1]
        kept = [directive for directive in directives if directive.words[0] in ("define", "undef")]
        is_own = all(self._owns(x) and self.source.text[x.start : x.end] == x.text for x in braces)
        latest, precisions = self.scope.latest_use, dict(self.scope.precisions)
        definition = Definition(
            function, written, name, braces if is_own else None, item.start, latest, precisions, kept
        )
        self.definitions.append(definition)

    def _check_can_lower(self, start: int, item: Item, directives: Sequence[Directive]) -> None:
        if macro := self._open_macro(start, item.end):
            raise depends_on(macro)
        switches = [
            x for x in self.preprocessor.directives if x.position < item.end and x.words[1:2] == ["optimize"]
        ]
        in_force = [x for x in switches if x.position <= start][-1:] + [
            x for x in switches if x.position > start
        ]
        if any("off" in directive.words for directive in in_force):
            raise LeftAlone(PRAGMA, "it is under #pragma optimize(off)")
        depth = 0
        for directive in directives:
            keyword = directive.words[0]
            depth += keyword.startswith("if") - (keyword == "endif")
            if keyword not in (*CONDITIONALS, "define", "undef", "line"):
                raise unsupported(f"#{keyword} inside its body", directive.line[0])
            if depth < (keyword in ("else", "elif")):
                break
        else:
            if not depth:
                return
        raise unsupported("a conditional that crosses its braces")

    def _directives_in(self, start: int, end: int) -> Sequence[Directive]:
        directives = self.preprocessor.directives
        first = bisect_right(directives, start, key=lambda directive: directive.position)
        return directives[first : bisect_left(directives, end, key=lambda directive: directive.position)]

    def _open_macro(self, start: int, end: int) -> str:
        """One that these tokens, or what lies between them, depend on."""
        causes = [token.open_macro for token in self._tokens[start:end]]
        causes += [directive.open_macro for directive in self._directives_in(start, end)]
        gaps = (gap.open_macro for gap in self.preprocessor.gaps if start < gap.position < end)
        return next(filter(None, causes), "") or next(gaps, "")

    def _excuse_for(self, error: SourceError, start: int, end: int) -> LeftAlone:
        """Why text that seems wrong may be right after all. Raises the error if there is no reason."""
        if macro := self._open_macro(start, end):
            return depends_on(macro)
        text = self._tokens[start:end]
        declared = {token.text for before, token in pairwise(text) if before.kind == "name"}
        for token in text if error.message.startswith("expected") else ():
            is_unknown = (
                token.kind == "name" and token.text not in declared and self.scope.find(token) is None
            )
            if (
                is_unknown
                and re.fullmatch("[A-Z0-9_]+", token.text)
                and (why := self.scope.excuse_for(token))
            ):
                return why
        if self.scope.tolerates_unknown_names:
            return LeftAlone(
                UNSUPPORTED, f"an extension may allow what line {error.line} does: {error.message}"
            )
        raise error

    def _give_up_on(self, item: Item, why: LeftAlone) -> None:
        text = self._tokens[item.start : item.end]
        names = declared_names([self._tokens[item.start], *text])
        self.scope.in_doubt.update({name.text: why for name in names})
        if item.body is not None and names:
            self._skip(names[-1], item, why)

    def _skip(self, name: Token, item: Item, why: LeftAlone) -> bool:
        """Returns whether the function may depend on the exact bits of its arguments."""
        words = {token.text for token in self._tokens[item.start : item.end]}
        words.update(
            x.text
            for gap in self.preprocessor.gaps
            if item.start < gap.position < item.end
            for x in gap.tokens
        )
        self._hidden_text |= words
        if self._owns(name):
            self.skipped.append(Skipped(name, why))
        return not words.isdisjoint(_SENSITIVE)

    def _owns(self, token: Token) -> bool:
        return token.source is self.source


@cache
def _parsed(source: Source) -> list[Item]:
    return list(parse_unit(tokenize(source)))
