"""What symbolic input may be: a polynomial of bounded size, in names that read back."""

from __future__ import annotations

import builtins
import keyword
from collections.abc import Callable
from fractions import Fraction
from math import comb, prod
from typing import TYPE_CHECKING

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.numbers import Number, tidy

if TYPE_CHECKING:
    from sympy import Expr, Symbol

MAX_DEGREE = 64
MAX_TERMS = 2000

SHAPE = 'a number or a polynomial, such as 0.6, "3/5" or "p - 2*d"'


def checked_polynomial(
    expression: Expr, what: str, read_float: Callable[[Expr, str], Fraction]
) -> Number:
    """The expression in normal form, if it is a polynomial of bounded size over the rationals."""
    import sympy

    def measure(node: Expr) -> tuple[int, int]:
        """Bounds on the degree and on the number of terms once multiplied out."""
        if node.is_Rational or node.is_Float:
            return 0, 1
        if isinstance(node, sympy.Symbol):
            symbol(node.name, what)
            return 1, 1
        if isinstance(node, sympy.Add | sympy.Mul):
            degrees, terms = zip(*map(measure, node.args))
            if node.is_Add:
                return max(degrees), sum(terms)
            return sum(degrees), prod(terms)
        if isinstance(node, sympy.Pow) and node.exp.is_Integer and 0 <= node.exp <= MAX_DEGREE:
            degree, count = measure(node.base)
            return degree * int(node.exp), comb(count + int(node.exp) - 1, int(node.exp))
        raise InputError(f"{what} must be {SHAPE}, not {quoted(expression)}.")

    degree, terms = measure(expression)
    if degree > MAX_DEGREE or terms > MAX_TERMS:
        raise InputError(
            f"{what} is too large a polynomial: the limits are degree {MAX_DEGREE} "
            f"and {MAX_TERMS} terms."
        )
    floats = {x: sympy.Rational(read_float(x, what)) for x in expression.atoms(sympy.Float)}
    rational: Expr = expression.xreplace(floats)
    return tidy(rational)


def symbol(name: str, what: str) -> Symbol:
    """Results are stored as text, so a name must read back as a plain symbol."""
    import sympy

    taken = keyword.iskeyword(name) or name in sympy.__all__ or hasattr(builtins, name)
    if taken or name.casefold() in {"nan", "inf", "infinity"} or not name.isidentifier():
        raise InputError(
            f"{what} uses the name {quoted(name)}, which SymPy would read back as something else. "
            "Choose another, such as p or mu_1."
        )
    return sympy.Symbol(name)
