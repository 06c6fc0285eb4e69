"""Macros and their expansion."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rewriter.glsl.syntax.lexer import Token, tokenize
from rewriter.source import Source

MOST_EXPANDED_TOKENS = 1_000_000
DEEPEST_ARGUMENTS = 200

_Pending = tuple[Token, frozenset[str]]  # a token, and the macros that it came out of


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None  # None if it is not called like a function
    body: tuple[Token, ...]

    def spelling(self) -> object:
        return self.parameters, [token.text for token in self.body]


def parse_definition(line: Sequence[Token]) -> tuple[Token, Macro]:
    """From the tokens of a `#define`, from its name on."""
    name, *rest = line
    if not rest or rest[0].text != "(" or rest[0].start != name.end:
        return name, Macro(None, tuple(rest))
    texts = [token.text for token in rest]
    end = texts.index(")") if ")" in texts else 0
    if not end or any(token.kind != "name" for token in rest[1:end:2]) or set(texts[2:end:2]) - {","}:
        raise rest[0].error("expected a list of parameter names")
    return name, Macro(tuple(texts[1:end:2]), tuple(rest[end + 1 :]))


class Expander:
    """`open_names` maps each macro whose definition is in doubt to the open macro that makes it so."""

    def __init__(self, macros: Mapping[str, Macro], open_names: Mapping[str, str]) -> None:
        self._macros, self._open_names = macros, open_names
        self._budget = MOST_EXPANDED_TOKENS

    def expand(self, tokens: Sequence[Token]) -> list[Token]:
        nothing: frozenset[str] = frozenset()
        return [token for token, _ in self._expanded([(token, nothing) for token in tokens], 0)]

    def _expanded(self, tokens: list[_Pending], depth: int) -> list[_Pending]:
        done: list[_Pending] = []
        stack = tokens[::-1]
        while stack:
            token, hidden = stack.pop()
            if token.text in self._open_names and not token.open_macro:
                token = token._replace(open_macro=self._open_names[token.text])
            macro = None if token.text in hidden else self._macros.get(token.text)
            if token.text == "__LINE__":
                # Always open: text that an engine puts before the file moves every line.
                line = token._replace(kind="number", text=str(token.location.line), open_macro=token.text)
                done.append((line, hidden))
            elif macro is None or (macro.parameters is not None and (not stack or stack[-1][0].text != "(")):
                done.append((token, hidden))
            else:
                if depth > DEEPEST_ARGUMENTS:
                    raise token.error(
                        f"macros are nested more than {DEEPEST_ARGUMENTS} deep, which is the limit"
                    )
                arguments = {} if macro.parameters is None else _arguments(token, macro.parameters, stack)
                stack += reversed(self._replacement(token, hidden | {token.text}, macro, arguments, depth))
        return done

    def _replacement(
        self,
        use: Token,
        hidden: frozenset[str],
        macro: Macro,
        arguments: dict[str, list[_Pending]],
        depth: int,
    ) -> list[_Pending]:
        """Its tokens are placed at the use, which is where an error in them is of most help."""
        pieces: list[_Pending] = []
        texts = ["", *(token.text for token in macro.body), ""]
        for token, before, after in zip(macro.body, texts, texts[2:]):
            if token.text == "##":
                continue
            if token.text not in arguments:
                new = [(use._replace(kind=token.kind, text=token.text), hidden)]
            elif "##" in (before, after):
                new = [(x, hidden) for x, _ in arguments[token.text]] or [(use._replace(text=""), hidden)]
            else:
                new = [(x, seen | hidden) for x, seen in self._expanded(arguments[token.text], depth + 1)]
            if before == "##" and pieces:
                new[0] = (_pasted(pieces.pop()[0], new[0][0]), hidden)
            pieces += new
            self._budget -= len(new)
            if self._budget < 0:
                raise use.error(
                    f"macros expand to more than {MOST_EXPANDED_TOKENS:,} tokens, which is the limit"
                )
        pieces = [
            (x._replace(open_macro=x.open_macro or use.open_macro), seen) for x, seen in pieces if x.text
        ]
        # An open macro that is empty today must still leave a mark.
        return pieces or ([(use._replace(kind="mark", text=""), hidden)] if use.open_macro else [])


def _arguments(use: Token, parameters: tuple[str, ...], stack: list[_Pending]) -> dict[str, list[_Pending]]:
    stack.pop()
    arguments: list[list[_Pending]] = [[]]
    depth = 0
    while stack and (depth or stack[-1][0].text != ")"):
        text = stack[-1][0].text
        depth += (text == "(") - (text == ")")
        if text == "," and not depth:
            arguments.append([])
            stack.pop()
        else:
            arguments[-1].append(stack.pop())
    if not stack:
        raise use.error(f"the arguments of '{use.text}' are never closed")
    stack.pop()
    if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
        raise use.error(f"'{use.text}' takes {len(parameters)} arguments, but is given {len(arguments)}")
    return dict(zip(parameters, arguments))


def _pasted(left: Token, right: Token) -> Token:
    *tokens, _ = tokenize(Source("", left.text + right.text))
    if len(tokens) > 1:
        raise left.error(f"pasting '{left.text}' and '{right.text}' does not give one token")
    joined = left._replace(text=left.text + right.text, open_macro=left.open_macro or right.open_macro)
    return joined._replace(kind=tokens[0].kind) if tokens else joined
