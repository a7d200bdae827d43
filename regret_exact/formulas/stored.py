"""Symbolic results read back from the text that SymPy prints.

They are far longer than a typed formula may be, but made of few distinct factors. So the sums and
products are split here, and each factor is read once, as a formula. Nothing is multiplied out.
"""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from gmpy2 import mpz

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.numbers import Number, tidy
from regret_exact.exact.polynomial_input import symbol
from regret_exact.exact.reals.transcendental import to_sympy
from regret_exact.formulas.exactly import exact_value
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.tree import MAX_DEPTH, Call, Name

if TYPE_CHECKING:
    from sympy import Expr

_WHAT = "a stored result"
_HELD = "ǂ"
"""Starts the name that stands for the contents of a bracket."""
_OPERAND = rf"(?:[0-9]+|[^\W\d]\w*|(?:[^\W\d]\w*)?\({_HELD}[0-9]+(?:,{_HELD}[0-9]+)*\))"
_FACTOR = re.compile(rf"{_OPERAND}(?:\*\*{_OPERAND})?")


def read_expression(text: str) -> Expr:
    import sympy

    unreadable = InputError(f"{quoted(text)} is not a fraction, nor an expression as we store it.")
    held: dict[str, Number] = {"E": sympy.E}

    def meaning(node: Name | Call) -> Number | None:
        if isinstance(node, Call):
            return None
        return held[node.name] if node.name in held else symbol(node.name, _WHAT)

    @cache
    def factor(piece: str) -> Expr:
        if not _FACTOR.fullmatch(piece):
            raise unreadable
        return to_sympy(exact_value(parse(piece, _WHAT, symbols=["π"]), meaning))

    def term(piece: str, sign: int) -> Expr:
        above, below, factors = sign, 1, []
        parts = re.split(r"(?<!\*)([*/])(?!\*)", piece)
        for operator, part in zip(["*", *parts[1::2]], parts[::2]):
            if part.isascii() and part.isdigit():
                number = int(mpz(part, 10))
                above, below = (
                    (above * number, below) if operator == "*" else (above, below * number)
                )
            else:
                factors.append(factor(part) if operator == "*" else 1 / factor(part))
        if not below or sympy.zoo in factors:
            raise unreadable
        return sympy.Mul(sympy.Rational(above, below), *factors)

    def total(piece: str) -> Expr:
        parts = re.split(r" ([+-]) ", piece.removeprefix("-"))
        signs = ["-" if piece.startswith("-") else "+", *parts[1::2]]
        return sympy.Add(*(term(x, int(f"{sign}1")) for sign, x in zip(signs, parts[::2])))

    @cache
    def hold(piece: str) -> str:
        value = total(piece)
        held[name := f"{_HELD}{len(held)}"] = tidy(value) if value.is_Rational else value
        return name

    unclosed: list[list[str]] = [[]]
    for piece in re.split(r"([()])", text):
        if piece == "(" and len(unclosed) <= MAX_DEPTH:
            unclosed.append([])
        elif piece == ")" and unclosed[1:]:
            inside = "".join(unclosed.pop()).split(", ")
            unclosed[-1].append(f"({','.join(map(hold, inside))})")
        else:
            unclosed[-1].append(piece)
    if unclosed[1:]:
        raise unreadable
    return total("".join(unclosed[0]))
