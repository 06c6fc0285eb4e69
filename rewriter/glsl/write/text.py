"""Prints statements. Each variable is declared in the smallest block that holds all its uses."""

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from itertools import count

from rewriter.glsl.left_alone import unwritable
from rewriter.glsl.read.scope import default_in
from rewriter.glsl.type_names import type_name
from rewriter.glsl.write.assignments import NOWHERE, trees_of, variables_in
from rewriter.glsl.write.layout import Hole, layout, render
from rewriter.glsl.write.lines import Lines
from rewriter.glsl.write.shapes import is_empty, loop_test, negated
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.node import HIGH, LOW, MEDIUM, OPEN, Node, postorder
from rewriter.ir.operator import CONSTANT
from rewriter.ir.operators.arithmetic import ADD, MUL
from rewriter.ir.operators.structure import CONSTRUCT, UNSET
from rewriter.ir.program import (
    BREAK,
    LOCAL,
    RESULT,
    Block,
    Comment,
    If,
    Jump,
    Loop,
    Return,
    Statement,
    Store,
    Switch,
    Variable,
)
from rewriter.ir.skeleton import blocks_of, comments_in, operands_of

_QUALIFIERS = {HIGH: "highp", MEDIUM: "mediump", LOW: "lowp"}
_COMPOUND = (" + ", " - ", " * ", " / ", " % ", " << ", " >> ", " & ", " | ", " ^ ")

_Variables = dict[Variable, None]  # a set that keeps its order


class Printer:
    def __init__(self, surroundings: Surroundings, reserved: Set[str]) -> None:
        self.lines = Lines(surroundings.indent)
        self._surroundings = surroundings
        self._taken = set(reserved)
        self._scopes: list[list[str]] = [[]]
        self._mentioned: dict[int, _Variables] = {}
        self._temporaries = (f"t{number}" for number in count())

    def body(self, block: Block) -> None:
        self._block(block, self._mentioned_in(block))

    def _mentioned_in(self, block: Block) -> _Variables:
        return {variable: None for statement in block for variable in self._mentions(statement)}

    def _mentions(self, statement: Statement) -> _Variables:
        if id(statement) not in self._mentioned:
            inner = [x for block in blocks_of(statement) for x in self._mentioned_in(block)]
            self._mentioned[id(statement)] = dict.fromkeys([*_own_locals(statement), *inner])
        return self._mentioned[id(statement)]

    def _block(self, block: Block, owned: _Variables) -> None:
        """`owned` are the variables that nothing outside the block mentions."""
        first: dict[Variable, int] = {}
        last: dict[Variable, int] = {}
        for at, statement in enumerate(block):
            for variable in filter(owned.__contains__, self._mentions(statement)):
                first.setdefault(variable, at)
                last[variable] = at
        start: Store | None = None
        for at, statement in enumerate(block):
            new = [x for x in self._mentions(statement) if first.get(x) == at]
            following = block[at + 1] if at + 1 < len(block) else None
            if (
                isinstance(statement, Store)
                and _starts(statement, following)
                and last.get(statement.place.detail) == at + 1
            ):
                start = statement if new == [statement.place.detail] else None
                if start:
                    continue
            inside = {x: None for x in new if last[x] == at and self._fits_inside(x, statement)}
            declared = (
                statement.place.detail if isinstance(statement, Store) and _initialises(statement) else None
            )
            for variable in new:
                if variable not in inside and variable is not declared:
                    self.lines.add(f"{self._declaration(variable)};")
            self._statement(statement, inside, declared in new, start)
            start = None

    def _fits_inside(self, variable: Variable, statement: Statement) -> bool:
        holders = [
            block for block in blocks_of(statement) if any(variable in self._mentions(x) for x in block)
        ]
        if len(holders) != 1 or variable in _own_locals(statement):
            return False
        return not isinstance(statement, Loop) or holders[0] is statement.body

    def _statement(
        self, statement: Statement, inside: _Variables, declares: bool, start: Store | None
    ) -> None:
        match statement:
            case Comment():
                self.lines.comment(statement)
            case Store() if declares or statement.value.op is not UNSET:
                self.lines.add(f"{self._store(statement, declares)};")
            case If():
                self._if(statement, inside, "")
            case Loop():
                with self._scope():
                    self._loop(statement, inside, self._store(start, True) if start else "")
            case Switch():
                self._switch(statement, inside)
            case Jump():
                self.lines.add(f"{statement.keyword};")
            case Return(value=None):
                self.lines.add("return;")
            case Return(value=Node() as value):
                self.lines.add(
                    f"return {self._text(value)};" if self._surroundings.is_function else self._text(value)
                )

    def _nested(self, opening: str, block: Block, inside: _Variables) -> None:
        self.lines.add(f"{opening} {{")
        with self.lines.indented(), self._scope():
            self._block(block, inside)

    def _if(self, branch: If, inside: _Variables, before: str) -> None:
        condition, then, otherwise = branch.condition, branch.then, branch.otherwise
        if is_empty(then) and not is_empty(otherwise):
            condition, then, otherwise = negated(condition), otherwise, then
        self._nested(f"{before}{_prefix(branch.attributes)}if ({self._text(condition)})", then, inside)
        comments = [statement for statement in otherwise if isinstance(statement, Comment)]
        match [statement for statement in otherwise if not isinstance(statement, Comment)]:
            case [If() as chained] if all(
                self._fits_inside(x, chained) for x in self._mentions(chained) if x in inside
            ):
                self._if(chained._replace(then=[*comments, *chained.then]), inside, "} else ")
            case _ if is_empty(otherwise):
                self.lines.add("}")
                self._block(comments, {})
            case _:
                self._nested("} else", otherwise, inside)
                self.lines.add("}")

    def _loop(self, loop: Loop, inside: _Variables, start: str) -> None:
        prefix = _prefix(loop.attributes)
        if loop.keyword == "do":
            self._nested(f"{prefix}do", loop.body, inside)
            self.lines.add(f"}} while ({self._text(operands_of(loop.step[0])[0])});")
            return
        test = loop_test(loop.body[0]) if loop.body else None
        test = None if test and any(x in inside for x in variables_in(test)) else test
        condition = self._text(test) if test else ""
        if loop.keyword == "for":
            steps = ", ".join(self._store(x, False) for x in loop.step if isinstance(x, Store))
            header = f"for ({start};{' ' * bool(condition)}{condition};{' ' * bool(steps)}{steps})"
        else:
            header = f"while ({condition or 'true'})"
        self._nested(prefix + header, loop.body[bool(test) :], inside)
        self.lines.add("}")

    def _switch(self, switch: Switch, inside: _Variables) -> None:
        self.lines.add(f"{_prefix(switch.attributes)}switch ({self._text(switch.selector)}) {{")
        cases = list(switch.cases)
        only_leaves = all(x is BREAK or is_empty([x]) for x in cases[-1].body)
        if len(cases) > 1 and cases[-1].labels == (None,) and only_leaves and not comments_in(cases[-1].body):
            cases.pop()
        for case in cases:
            *others, label = ("default:" if x is None else f"case {self._text(x)}:" for x in case.labels)
            body = [*case.body, BREAK] if case is cases[-1] and is_empty(case.body) else case.body
            declares = any(x in inside for x in self._mentioned_in(body))
            with self.lines.indented():
                for other in others:
                    self.lines.add(other)
                self.lines.add(label + " {" * declares)
                with self.lines.indented(), self._scope():
                    self._block(body, inside)
                if declares:
                    self.lines.add("}")
        self.lines.add("}")

    def _store(self, store: Store, declares: bool) -> str:
        place, value = store
        if place is NOWHERE:
            return self._text(value)
        if declares:
            declaration = ("const " if _is_table(store) else "") + self._declaration(place.detail)
            return declaration if value.op is UNSET else f"{declaration} = {self._text(value)}"
        if value.op in (ADD, MUL) and value.args[1] is place:
            value = value.head(*reversed(value.args))
        match layout(value).pieces:
            case [Hole(left), str(symbol), Hole(right)] if left is place and symbol in _COMPOUND:
                counts = right.is_all(1) and place.type.is_scalar and place.type.is_integer
                if counts and symbol in (" + ", " - "):
                    return self._text(place) + symbol.strip() * 2
                return f"{self._text(place)} {symbol.strip()}= {self._text(right)}"
        return f"{self._text(place)} = {self._text(value)}"

    def _text(self, tree: Node) -> str:
        return render(tree, self._surroundings)

    def _declaration(self, variable: Variable) -> str:
        """Also settles the variable's name."""
        surroundings, type_ = self._surroundings, variable.type
        if not surroundings.can_declare(type_):
            raise unwritable(f"it needs a variable of type '{type_name(type_) or 'struct'}'")
        base = re.sub("_+", "_", variable.name)
        choices = (f"{base.rstrip('_')}_{n}" if n else base for n in count()) if base else self._temporaries
        variable.name = next(name for name in choices if name not in self._taken)
        self._taken.add(variable.name)
        self._scopes[-1].append(variable.name)
        words = ["precise"] if variable.is_precise else []
        has_precision = (
            surroundings.dialect.tracks_precision
            and surroundings.dialect.has_qualifiers
            and type_.innermost.kind
            in (
                "float",
                "int",
                "uint",
            )
        )
        if has_precision and variable.precision != default_in(surroundings.precisions, type_):
            widest = HIGH if surroundings.dialect.has_highp else MEDIUM
            words.append(_QUALIFIERS[widest if variable.precision == OPEN else variable.precision])
        element = type_name(type_.innermost)
        return " ".join([*words, element, variable.name + type_name(type_).removeprefix(element)])

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self._scopes.append([])
        yield
        self._taken.difference_update(self._scopes.pop())


def _own_locals(statement: Statement) -> Sequence[Variable]:
    found = (x for tree in trees_of(statement) if tree is not NOWHERE for x in variables_in(tree))
    return [variable for variable in found if variable.storage in (LOCAL, RESULT)]


def _is_table(store: Store) -> bool:
    """Whether it sets a `const` local that still holds only constants."""
    variable = store.place.detail
    is_constant = all(node.op in (CONSTRUCT, CONSTANT) for node in postorder([store.value]))
    return bool(variable.is_const and variable.storage == LOCAL and is_constant)


def _initialises(store: Store) -> bool:
    return not store.place.args and store.place.detail not in variables_in(store.value)


def _starts(store: Store, following: Statement | None) -> bool:
    """Whether the store sets what the `for` after it advances."""
    if not (isinstance(following, Loop) and following.keyword == "for" and _initialises(store)):
        return False
    return any(isinstance(step, Store) and step.place is store.place for step in following.step)


def _prefix(attributes: str) -> str:
    return f"{attributes} " if attributes else ""
