"""Reads functions from the text that the printer writes. It checks only syntax and names."""

import re
from typing import Any

from rewriter.errors import did_you_mean
from rewriter.ir.aggregates import unset
from rewriter.ir.marks import Mark, Origin
from rewriter.ir.node import (
    ACCURATE,
    FORMAT_BITS_FROM,
    HIGH,
    PRECISE,
    RELAXATIONS,
    RELAXED,
    Head,
    Node,
    apply,
    constant,
)
from rewriter.ir.numbers import MANTISSA_BITS, Number
from rewriter.ir.operator import CONSTANT, VARIABLE, Operator
from rewriter.ir.operators import OPERATORS
from rewriter.ir.operators.structure import INDEX, MEMBER, SWIZZLE
from rewriter.ir.program import (
    BREAK,
    CONTINUE,
    IN,
    RESULT,
    Block,
    Call,
    Case,
    Comment,
    Copies,
    Effects,
    Function,
    If,
    Load,
    Loop,
    Merge,
    Name,
    Return,
    Statement,
    Store,
    Switch,
    Variable,
)
from rewriter.ir.text import spelling
from rewriter.ir.text.printer import type_text
from rewriter.ir.text.spelling import default_mode, default_storage, unquoted
from rewriter.ir.text.tokens import Token, Tokens
from rewriter.ir.type_rules import accessed_type
from rewriter.ir.types import BOOL, FLOAT, INT, UINT, VOID, Type
from rewriter.support.scopes import scope_of
from rewriter.support.source import Source

_NUMERIC_TYPE = re.compile(r"(?:bool|([fiu])(8|16|32|64))(?:x([2-4]))?(?:x([2-4]))?")
_BOOLS = {"true": True, "false": False}


def parse_functions(text: str, filename: str = "<ir>") -> list[Function]:
    """Return the functions that the text defines, in order and with their bodies. Raises `SourceError`."""
    return _FunctionParser(Tokens(Source(filename, text))).functions()


def _name_in(label: Token) -> str:
    """Return the name that a label shows: `%x#2` shows "x", and `%3` none."""
    name = re.sub(r"#\d+$", "", label.text[1:])
    return "" if name.isdigit() else unquoted(name)


class _DeclarationParser:
    """Parses types and variables, and keeps what each label in scope stands for."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.scope: dict[str, Any] = {}

    def define(self, label: Token, meaning: object) -> None:
        if self.scope.setdefault(label.text, meaning) is not meaning:
            raise self.tokens.error(f"{label.text} is already defined", label)

    def lookup(self, label: Token, kind: type, what: str) -> Any:
        if label.text not in self.scope:
            raise self.tokens.error(
                f"{label.text} is not defined{did_you_mean(label.text, self.scope)}", label
            )
        if not isinstance(self.scope[label.text], kind):
            raise self.tokens.error(f"{label.text} is not {what}", label)
        return self.scope[label.text]

    def name(self) -> str:
        """Parse a name that has no sigil."""
        tokens = self.tokens
        is_name = tokens.next.kind == "string" or re.fullmatch(spelling.NAME, tokens.next.text)
        return unquoted(tokens.take(tokens.next.kind if is_name else "word", "a name").text)

    def type(self) -> Type:
        tokens = self.tokens
        if tokens.next.kind == "type":
            named: Type = self.lookup(tokens.take("type", "a type"), Type, "a type")
            return named
        if tokens.accept("void"):
            return VOID
        if tokens.accept("["):
            length = 0 if tokens.accept("?") else tokens.integer()
            tokens.expect("x")
            item = self.type()
            tokens.expect("]")
            return item.array(length)
        match = _NUMERIC_TYPE.fullmatch(tokens.next.text)
        if not match or (match[1] == "f" and int(match[2]) not in MANTISSA_BITS):
            raise tokens.expected("a type")
        tokens.expect(match[0])
        element = Type(spelling.KINDS[match[1]], int(match[2])) if match[1] else BOOL
        return element.shaped(int(match[3] or 1), int(match[4] or 1))

    def precision(self) -> int:
        return self.tokens.choice(spelling.PRECISIONS) or HIGH

    def type_declaration(self) -> None:
        tokens = self.tokens
        label = tokens.take("type", "a type's name, such as !S")
        tokens.expect("=")
        if tokens.accept("struct"):
            members = tokens.enclosed(self._member)
            type_ = Type(
                "struct", members=tuple(x for x, _ in members), precisions=tuple(x for _, x in members)
            )
        elif tokens.next.text in ("opaque", "reference"):
            type_ = Type(tokens.take("word", "a kind").text)
        elif tokens.next.text == "[":
            type_ = self.type()
        else:
            raise tokens.expected("'struct', 'opaque', 'reference' or an array")
        self.define(label, type_._replace(name=_name_in(label)))

    def _member(self) -> tuple[tuple[str, Type], int]:
        name = self.name()
        self.tokens.expect(":")
        return (name, self.type()), self.precision()

    def typed(self, name: str, storage: str) -> Variable:
        """Parse a type, a precision and flags, as a new variable."""
        variable = Variable(name, self.type(), storage, self.precision())
        while attribute := self.tokens.choice(spelling.VARIABLE_FLAGS):
            setattr(variable, attribute, True)
        return variable

    def new_variable(self, storage: str) -> Variable:
        label = self.tokens.take("symbol", "a variable's name, such as @x")
        self.tokens.expect(":")
        variable = self.typed(_name_in(label), storage)
        self.define(label, variable)
        return variable

    def variable(self) -> Variable:
        found: Variable = self.lookup(self.tokens.take("symbol", "a variable"), Variable, "a variable")
        return found


class _ValueParser(_DeclarationParser):
    """Parses operands, and the lines that define pure values."""

    def operand(self) -> Node:
        tokens = self.tokens
        node = self._primary()
        while tokens.next.kind == "selector" or tokens.next.text == "[":
            node = self._access(node)
        return node

    def _primary(self) -> Node:
        tokens, first = self.tokens, self.tokens.next
        if first.kind == "value":
            return self.value()
        if first.kind == "symbol":
            return self.variable().leaf
        if first.text in _BOOLS:
            return constant(BOOL, [self._component(BOOL)])
        if first.kind == "number":
            type_ = UINT if first.text.endswith("u") else INT if first.text.lstrip("-").isdigit() else FLOAT
            return constant(type_, [self._component(type_)])
        if tokens.accept("unset"):
            tokens.expect("(")
            type_ = self.type()
            tokens.expect(")")
            return unset(type_)
        if not _NUMERIC_TYPE.fullmatch(first.text):
            raise tokens.expected("a value")
        type_ = self.type()
        components = tokens.enclosed(lambda: self._component(type_))
        if len(components) != type_.size:
            raise tokens.error(f"{first.text} has {type_.size} components, not {len(components)}", first)
        return constant(type_, components)

    def value(self) -> Node:
        found: Node = self.lookup(self.tokens.take("value", "a value, such as %0"), Node, "a value")
        return found

    def _component(self, type_: Type) -> Number:
        tokens = self.tokens
        if type_.kind == "bool":
            if (truth := tokens.choice(_BOOLS)) is None:
                raise tokens.expected("'true' or 'false'")
            return truth
        token = tokens.take("number", "a number")
        digits, (least, greatest) = token.text.removesuffix("u"), type_.limits
        if type_.kind == "float":
            return float(digits)
        if not digits.lstrip("-").isdigit() or not least <= int(digits) <= greatest:
            raise tokens.error(f"{token.text} is not a value of {type_text(type_.element)}", token)
        return int(digits)

    def _access(self, whole: Node) -> Node:
        tokens, first = self.tokens, self.tokens.next
        detail: Any = None
        if tokens.accept("["):
            op, args = INDEX, [whole, self.operand()]
            tokens.expect("]")
        elif whole.type.kind == "struct":
            op, args, word = MEMBER, [whole], tokens.take("selector", "a member").text[1:]
            positions = {name: at for at, (name, _) in enumerate(whole.type.members)}
            detail = int(word) if word.isdigit() else positions.get(word, -1)
        else:
            op, args, word = SWIZZLE, [whole], tokens.take("selector", "a swizzle").text[1:]
            detail = tuple(map(spelling.COMPONENTS.find, word))
        if (type_ := accessed_type(op, whole.type, detail)) is None:
            raise tokens.error(
                f"{type_text(whole.type)} has no {'items' if op is INDEX else first.text}", first
            )
        return apply(op, type_, *args, detail=detail)

    def pure_value(self) -> None:
        """Parse `%0: f32 strict = add @x, 1.0`."""
        tokens = self.tokens
        label = tokens.take("value", "a value, such as %0")
        tokens.expect(":")
        type_, bits, relaxations = self.type(), self.precision(), self._relaxations()
        bits |= ACCURATE if tokens.accept("accurate") else 0
        bits |= PRECISE if tokens.accept("precise") else 0
        if tokens.accept("format"):
            bits |= self.argument() << FORMAT_BITS_FROM
        tokens.expect("=")
        op = self._operator()
        mode = bits | (default_mode(op) if relaxations is None else relaxations)
        self.define(label, Head(op, type_, mode, self._detail(op))(*tokens.listed(self.operand)))

    def argument(self) -> int:
        """Parse a whole number in parentheses."""
        self.tokens.expect("(")
        number = self.tokens.integer()
        self.tokens.expect(")")
        return number

    def _relaxations(self) -> int | None:
        def relaxation() -> int:
            if not (bit := self.tokens.choice(RELAXATIONS)):
                raise self.tokens.expected(" or ".join(map(repr, RELAXATIONS)))
            return bit

        if self.tokens.accept("keep"):
            return RELAXED & ~sum(set(self.tokens.enclosed(relaxation)))
        return 0 if self.tokens.accept("strict") else None

    def _operator(self) -> Operator:
        word = self.tokens.take("word", "an operator")
        if OPERATORS.get(word.text) in (None, CONSTANT, VARIABLE):
            hint = did_you_mean(word.text, OPERATORS)
            raise self.tokens.error(f"there is no operator '{word.text}'{hint}", word)
        return OPERATORS[word.text]

    def _detail(self, op: Operator) -> object:
        tokens = self.tokens
        if op is SWIZZLE:
            return tuple(tokens.enclosed(tokens.integer, "<>"))
        if op is not MEMBER and tokens.next.text != "<":
            return None
        tokens.expect("<")
        detail = tokens.integer() if op is MEMBER else self.string()
        tokens.expect(">")
        return detail

    def string(self) -> str:
        return unquoted(self.tokens.take("string", "a string").text)


class _FunctionParser(_ValueParser):
    """Parses functions and their statements."""

    def functions(self) -> list[Function]:
        tokens, defined = self.tokens, []
        while tokens.next.kind != "end":
            if tokens.accept("type"):
                self.type_declaration()
            elif tokens.next.text in ("declare", "function"):
                function = self._function()
                defined += [function] if function.body is not None else []
            elif tokens.next.kind == "value":
                self.pure_value()
            elif storage := tokens.choice(spelling.STORAGES):
                self._variable_declaration(storage)
            else:
                raise tokens.expected("a declaration or a function")
            tokens.end_line()
        return defined

    def _variable_declaration(self, storage: str) -> None:
        variable = self.new_variable(storage)
        if self.tokens.accept("="):
            variable.initial = self.operand()

    def _function(self) -> Function:
        tokens = self.tokens
        has_body = tokens.take("word", "'function'").text == "function"
        label = tokens.take("symbol", "a function's name, such as @f")
        function = Function(_name_in(label), Variable("", VOID, RESULT))
        self.define(label, function)
        with scope_of(self.scope):
            for direction, parameter in tokens.enclosed(self._parameter):
                function.directions.append(direction)
                function.parameters.append(parameter)
            if tokens.accept("->"):
                function.returns = self.typed("", RESULT)
            self._traits(function)
            if has_body:
                self._define_leaves()
                function.body = self._braced()
        return function

    def _parameter(self) -> tuple[str, Variable]:
        if not (direction := self.tokens.choice(spelling.DIRECTIONS)):
            raise self.tokens.expected("a direction, such as 'in'")
        storage = self.tokens.choice(spelling.STORAGES) or default_storage(direction)
        return direction, self.new_variable(storage)

    def _traits(self, function: Function) -> None:
        tokens, effects = self.tokens, dict[str, Any]()
        while True:
            if attribute := tokens.choice(spelling.FUNCTION_FLAGS):
                setattr(function, attribute, True)
            elif field := tokens.choice(spelling.EFFECT_FLAGS):
                effects[field] = True
            elif tokens.next.text in ("reads", "writes"):
                field = tokens.take("word", "an effect").text
                effects[field] = frozenset(tokens.enclosed(self.variable))
            elif tokens.accept("kind"):
                tokens.expect("(")
                function.kind = self.name()
                tokens.expect(")")
            else:
                function.effects = Effects(**effects)
                return

    def _define_leaves(self) -> None:
        """Look ahead for the leaves of the body that starts here, since a `copy` comes before its `merge`."""
        tokens, start, depth = self.tokens, self.tokens.at, 0
        while tokens.next.kind != "end" and (depth or tokens.at == start):
            first, line = tokens.at, list[str]()
            while tokens.all[first + len(line)].kind != "newline":
                line.append(tokens.all[first + len(line)].text)
            after_equals = line[line.index("=") + 1 :][:1] if "=" in line else []
            if tokens.accept("merge") or (tokens.accept("result") and tokens.next.kind == "value"):
                tokens.listed(self._new_leaf)
            elif after_equals in (["load"], ["call"]):
                self._new_leaf()
            depth += line.count("{") - line.count("}")
            tokens.at = first + len(line) + 1
        tokens.at = start

    def _new_leaf(self) -> None:
        label = self.tokens.take("value", "a value, such as %0")
        self.tokens.expect(":")
        self.define(label, self.typed(_name_in(label), RESULT).leaf)

    def _leaf(self) -> Node:
        """Parse a leaf's definition again, for the leaf that `_define_leaves` made of it."""
        leaf = self.value()
        self.tokens.expect(":")
        self.typed("", RESULT)
        return leaf

    def _braced(self) -> Block:
        self.tokens.expect("{")
        block = self._lines()
        self.tokens.expect("}")
        return block

    def _lines(self) -> Block:
        tokens, block = self.tokens, []
        tokens.end_line()
        with scope_of(self.scope):
            while tokens.next.text not in ("}", "case", ""):
                if (statement := self._line()) is not None:
                    block.append(statement)
                tokens.end_line()
        return block

    def _line(self) -> Statement | None:
        """Parse a statement, or a line that only defines a label."""
        tokens = self.tokens
        if storage := tokens.choice(spelling.STORAGES):
            if storage == RESULT and tokens.next.kind == "value":
                self._leaf()
            else:
                self._variable_declaration(storage)
            return None
        if tokens.next.kind != "value":
            return self._statement()
        known = self.scope.get(tokens.next.text)
        if known is None or known.op is not VARIABLE:
            self.pure_value()
            return None
        label, leaf = tokens.next, self._leaf()
        tokens.expect("=")
        if tokens.accept("load"):
            return Load(leaf, self.operand())
        if tokens.accept("call"):
            return self._call(leaf)
        raise tokens.error(f"{label.text} is already defined", label)

    def _statement(self) -> Statement:
        tokens, word = self.tokens, self.tokens.take("word", "a statement")
        match word.text:
            case "store":
                return Store(self.operand(), self._assigned())
            case "call":
                return self._call(None)
            case "copy":
                return Copies(dict(tokens.listed(lambda: (self.value(), self._assigned()))))
            case "merge":
                return Merge(tuple(tokens.listed(self._leaf)))
            case "if":
                return self._if()
            case "loop":
                return self._loop()
            case "switch":
                return self._switch()
            case "break" | "continue":
                return BREAK if word.text == "break" else CONTINUE
            case "return":
                return Return(None if tokens.next.kind == "newline" else self.operand())
            case "name":
                return Name(self.variable(), self._assigned())
            case "mark":
                value, file = self.operand(), self.string()
                line, offset = (self.argument() if tokens.accept(x) else None for x in ("line", "word"))
                return Name(Mark(Origin(file, line, offset)), value)
            case "comment":
                return Comment(self.string(), tokens.accept("trailing"))
        raise tokens.error(f"there is no statement '{word.text}'", word)

    def _assigned(self) -> Node:
        self.tokens.expect("=")
        return self.operand()

    def _attributes(self) -> str:
        return self.string() if self.tokens.next.kind == "string" else ""

    def _call(self, result: Node | None) -> Call:
        tokens = self.tokens
        callee = self.lookup(tokens.take("symbol", "a function"), Function, "a function")
        args = tokens.enclosed(lambda: (tokens.choice(spelling.DIRECTIONS) or IN, self.operand()))
        return Call(result, callee, tuple(arg for _, arg in args), tuple(direction for direction, _ in args))

    def _if(self) -> If:
        condition, attributes = self.operand(), self._attributes()
        is_expression, then = self.tokens.accept("expression"), self._braced()
        otherwise = self._braced() if self.tokens.accept("else") else []
        return If(condition, then, otherwise, attributes, is_expression)

    def _loop(self) -> Loop:
        tokens = self.tokens
        if tokens.next.text not in ("for", "while", "do"):
            raise tokens.expected("'for', 'while' or 'do'")
        keyword, attributes, is_counted = self.name(), self._attributes(), tokens.accept("counted")
        body = self._braced()
        step = self._braced() if tokens.accept("step") else []
        return Loop(body, step, keyword, object(), attributes, is_counted)

    def _switch(self) -> Switch:
        tokens, cases = self.tokens, []
        selector, attributes = self.operand(), self._attributes()
        tokens.expect("{")
        tokens.end_line()
        while tokens.accept("case"):
            labels = tokens.listed(lambda: None if tokens.accept("default") else self.operand(), ":")
            tokens.expect(":")
            cases.append(Case(tuple(labels), self._lines()))
        tokens.expect("}")
        return Switch(selector, tuple(cases), attributes)
