r"""Words to a tree of the formula language.

Besides that language's own calls, the tree may hold `_` (a subscript), `apply` (a symbol before a
bracket, which may be a product), `!`, `%`, `log` (of no stated base), `indicator`, `in`, `,`,
`:`, and `sum`, `prod`, `max over` and `min over` of (below, above, body). A star, a prime or a word
above a symbol is part of its name, as in `\mu^*`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from regret_exact.documents.tex.building import Builder
from regret_exact.documents.tex.macros import Macros, Unreadable
from regret_exact.documents.tex.words import Word, words
from regret_exact.formulas.tree import Formula

# A product is left flat, since how far \ln, \sum or a slash reaches in it has several readings.
GRAMMAR = """
?items: relation ((COMMA | BAR | COLON | OVER) relation)*
?relation: sum (RELATION sum)*
?sum: SIGN* product (SIGN+ product)*
product: factor ((TIMES SIGN?)? factor)*
?factor: atom (SCRIPT SIGN? atom | MARK | POSTFIX)*
?atom: NUMBER | NAME | TEXT | OPERATOR
     | OPEN items CLOSE                  -> bracket
     | BEGIN items END                   -> group
     | FRACTION atom atom                -> fraction
     | ROOT atom                         -> root
     | ROOT_OF items CLOSE atom          -> root
%declare COMMA BAR COLON OVER RELATION SIGN TIMES SCRIPT MARK POSTFIX NUMBER NAME TEXT OPERATOR
%declare OPEN CLOSE BEGIN END FRACTION ROOT ROOT_OF
"""
MAX_READINGS = 48

_Expression = tuple[tuple[str, str], ...]
"""The kind and the text of each word."""


def read(tex: str) -> Formula:
    """The first reading of one expression or relation."""
    return readings(words(Macros().expanded(tex)))[0]


def readings(expression: Sequence[Word]) -> tuple[Formula, ...]:
    """Each tree that the words may mean, the likeliest first."""
    found = _readings(tuple(word[:2] for word in expression))
    if isinstance(found, str):
        raise Unreadable(found)
    return found


@lru_cache(maxsize=4096)
def _readings(expression: _Expression) -> tuple[Formula, ...] | str:
    try:
        # Half of all sides are one word.
        is_word = len(expression) == 1 and expression[0][0] in ("NUMBER", "NAME")
        parsed = Token(*expression[0]) if is_word else _parser().parse(expression)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            return "a side is incomplete"
        return f"it cannot be read at {re.sub(r'[^ -~]', '?', error.token)[:20]}"
    try:
        first = Builder({})
        trees = [first.build(parsed)]
        choices = list(product(*map(range, first.open_choices.values())))
        if len(choices) > MAX_READINGS:
            return "it has too many readings"
        for choice in choices[1:]:
            trees.append(Builder(dict(zip(first.open_choices, choice))).build(parsed))
    except (ValueError, RecursionError) as error:
        return str(error) if isinstance(error, Unreadable) else "it is too long or too deep"
    return tuple(dict.fromkeys(trees)) if choices[1:] else (trees[0],)


class _Words(Lexer):
    """The words are already cut, and Lark only needs them as its tokens."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, expression: _Expression) -> Iterator[Token]:  # type: ignore[override]
        rest = enumerate(expression, 1)
        for after, (kind, text) in rest:
            if kind == "ROOT" and expression[after : after + 1] == (("OPEN", "["),):
                kind, _ = "ROOT_OF", next(rest)
            yield Token(kind, text)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, start="items", parser="lalr", lexer=_Words)
