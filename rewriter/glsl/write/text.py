"""Prints statements. Each variable is declared in the smallest block that holds all its uses."""

from collections.abc import Sequence, Set

from rewriter.glsl.write.assignments import NOWHERE, trees_of, variables_in
from rewriter.glsl.write.declarations import Declarations
from rewriter.glsl.write.layout import Hole, layout, render
from rewriter.glsl.write.lines import Lines
from rewriter.glsl.write.shapes import is_empty, loop_test, negated
from rewriter.glsl.write.surroundings import Surroundings
from rewriter.ir.node import Node, postorder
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

_COMPOUND = (" + ", " - ", " * ", " / ", " % ", " << ", " >> ", " & ", " | ", " ^ ")

_Variables = dict[Variable, None]  # a set that keeps its order


class Printer:
    def __init__(self, surroundings: Surroundings, reserved: Set[str]) -> None:
        self.lines = Lines(surroundings.indent)
        self._surroundings = surroundings
        self._declarations = Declarations(surroundings, reserved)
        self._mentioned: dict[int, _Variables] = {}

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
        start: Store | None = None  # held back for the header of the next loop
        for at, statement in enumerate(block):
            new = [x for x in self._mentions(statement) if first.get(x) == at]
            following = block[at + 1] if at + 1 < len(block) else None
            if isinstance(statement, Store) and _starts(statement, following):
                counter = statement.place.detail
                if new == [counter] and last[counter] == at + 1:
                    start = statement
                    continue
            inside = {x: None for x in new if last[x] == at and self._fits_inside(x, statement)}
            declared = (
                statement.place.detail if isinstance(statement, Store) and _initialises(statement) else None
            )
            for variable in new:
                if variable not in inside and variable is not declared:
                    self.lines.add(f"{self._declarations.declare(variable)};")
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
                with self._declarations.scope():
                    self._loop(statement, inside, self._store(start, declares=True) if start else "")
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
        with self.lines.indented(), self._declarations.scope():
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
        if test and any(x in inside for x in variables_in(test)):  # the header could not see it
            test = None
        condition = self._text(test) if test else ""
        if loop.keyword == "for":
            steps = ", ".join(self._store(x, declares=False) for x in loop.step if isinstance(x, Store))
            header = f"for ({start};{_spaced(condition)};{_spaced(steps)})"
        else:
            header = f"while ({condition or 'true'})"
        self._nested(prefix + header, loop.body[1:] if test else loop.body, inside)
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
                self.lines.add(f"{label} {{" if declares else label)
                with self.lines.indented(), self._declarations.scope():
                    self._block(body, inside)
                if declares:
                    self.lines.add("}")
        self.lines.add("}")

    def _store(self, store: Store, declares: bool) -> str:
        place, value = store
        if place is NOWHERE:
            return self._text(value)
        if declares:
            declaration = ("const " if _is_table(store) else "") + self._declarations.declare(place.detail)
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


def _spaced(clause: str) -> str:
    return f" {clause}" if clause else ""
