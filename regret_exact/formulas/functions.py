"""Every operator and function of the language. A new one needs only an entry in this table."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, partial, reduce
from math import pi, prod
from typing import Any

import numpy as np
from flint import arb
from gmpy2 import comb

from regret_exact.exact.errors import TooLong, Undefined
from regret_exact.exact.ordering import compare
from regret_exact.exact.reals import elementary, intervals, inverses, irrational
from regret_exact.exact.reals.intervals import Intervals, endwise
from regret_exact.exact.reals.irrational import Exact
from regret_exact.formulas.tree import RELATIONS

ANY = "..."
ARITHMETIC = ("+", "-", "*", "/")
RATIONAL = (*ARITHMETIC, *RELATIONS, "min", "max", "abs", "floor", "ceil", "binomial")
"""The functions that take fractions to fractions."""


@dataclass(frozen=True)
class Function:
    """One function in each arithmetic.

    `parameters` names the arguments; `...` stands for one or more. Where it is undefined, `exact`
    raises `Undefined`, and `ball` and `floats` give NaN. `tex` has #1, #2, ... for the arguments,
    or ## for them all. `symbolic` is SymPy's name for it, or the function itself.
    """

    name: str
    parameters: str
    exact: Callable[..., Exact | bool]
    ball: Callable[..., arb]
    floats: Callable[..., Intervals]
    tex: str = ""
    symbolic: str | Callable[..., Any] | None = None


@dataclass(frozen=True)
class Definition:
    """A function written in terms of the others, and what it needs to be defined."""

    name: str
    parameters: str
    formula: str
    tex: str = ""
    needs: str = ""


def _add(*terms: Any) -> Any:
    return reduce(operator.add, terms)


def _exact_sum(*terms: Exact) -> Exact:
    return irrational.add(*terms) if len(terms) > 2 else _add(*terms)


def _subtract(first: Any, second: Any = None) -> Any:
    return -first if second is None else first - second


def _multiply(*factors: Any) -> Any:
    return prod(factors[1:], start=factors[0])


def _divide(above: Exact, below: Exact) -> Exact:
    if below == 0:
        raise Undefined("This divides by zero.")
    return above / below


def _binomial(n: Exact, k: Exact) -> Fraction:
    if not (isinstance(n, Fraction) and isinstance(k, Fraction)) or n % 1 or k % 1 or n < 0:
        raise Undefined("binomial(n, k) needs whole numbers, with n of 0 or more.")
    if not 0 <= k <= n:
        return Fraction(0)
    if min(n, min(k, n - k) * int(n).bit_length()) > irrational.MAX_POWER_BITS:
        raise TooLong(f"This is too large: the limit is {irrational.MAX_POWER_BITS:,} bits.")
    return Fraction(int(comb(int(n), int(min(k, n - k)))))


def _binomial_ball(n: arb, k: arb) -> arb:
    if not (n.is_integer() and k.is_integer() and 0 <= n < 2**63 and abs(k) < 2**63):
        return arb.nan()
    return arb(int(_binomial(*(Fraction(int(x.unique_fmpz())) for x in (n, k)))))


def _binomial_floats(n: Intervals, k: Intervals) -> Intervals:
    known = (n.lower == n.upper) & (k.lower == k.upper) & (n.lower >= 0)
    known = known & (n.lower == np.rint(n.lower)) & (k.lower == np.rint(k.lower))
    pairs, where = np.unique(np.where(known, n.lower + 1j * k.lower, 0), return_inverse=True)
    values = [_binomial(Fraction(pair.real), Fraction(pair.imag)) for pair in pairs]
    return Intervals.of(np.array(values, object))[where.reshape(known.shape)].unless(~known)


def _relation(name: str, holds: Callable[[int, int], bool], on_floats: Any, tex: str) -> Function:
    def ball(a: arb, b: arb) -> arb:
        signs = [s for s, ruled_out in [(-1, a >= b), (0, a != b), (1, a <= b)] if not ruled_out]
        truths = {holds(sign, 0) for sign in signs}
        return arb(int(truths.pop())) if len(truths) == 1 else arb(0.5, 0.5)

    return Function(name, "a, b", lambda a, b: holds(compare(a, b), 0), ball, on_floats, tex)


def _extreme(name: str, pick: Any, on_balls: Any, on_floats: np.ufunc) -> Function:
    return Function(
        name,
        ANY,
        lambda *x: pick(x, key=cmp_to_key(compare)),
        lambda *x: reduce(on_balls, x),
        lambda *x: reduce(partial(endwise, on_floats), x),
        rf"\{name}(##)",
        name.title(),
    )


_TABLE: list[Function | Definition] = [
    Function("+", ANY, _exact_sum, _add, _add, symbolic="Add"),
    Function("-", "a, [b]", _subtract, _subtract, _subtract, symbolic=_subtract),
    Function("*", ANY, _multiply, _multiply, _multiply, symbolic="Mul"),
    Function("/", "a, b", _divide, operator.truediv, operator.truediv, symbolic=operator.truediv),
    Function("^", "a, b", irrational.power, operator.pow, elementary.power, symbolic="Pow"),
    _relation("<", operator.lt, intervals.less, "<"),
    _relation("<=", operator.le, intervals.at_most, r"\le"),
    _relation("=", operator.eq, intervals.equal, "="),
    _relation(">=", operator.ge, lambda a, b: intervals.at_most(b, a), r"\ge"),
    _relation(">", operator.gt, lambda a, b: intervals.less(b, a), ">"),
    _relation("!=", operator.ne, intervals.unequal, r"\ne"),
    Function(
        "pi",
        "",
        partial(irrational.atom, arb.pi),
        arb.pi,
        lambda: Intervals(pi, pi + 2**-51),
        r"\pi",
    ),
    Function(
        "sqrt",
        "x",
        lambda x: irrational.power(x, Fraction(1, 2)),
        arb.sqrt,
        intervals.sqrt,
        r"\sqrt{#1}",
        "sqrt",
    ),
    Function("exp", "x", irrational.exp, arb.exp, elementary.exp, r"\exp(#1)", "exp"),
    Function("ln", "x", irrational.ln, arb.log, elementary.ln, r"\ln(#1)", "log"),
    Function("log", "x", irrational.ln, arb.log, elementary.ln, r"\ln(#1)", "log"),
    Definition("log2", "x", "ln(x)/ln(2)", r"\log_2(#1)", "a number above 0"),
    Function("abs", "x", lambda x: x * irrational.sign(x), abs, elementary.size, "|#1|", "Abs"),
    _extreme("min", min, arb.min, np.minimum),
    _extreme("max", max, arb.max, np.maximum),
    Function(
        "floor",
        "x",
        irrational.rounded_down,
        arb.floor,
        partial(endwise, np.floor),
        r"\lfloor #1\rfloor",
        "floor",
    ),
    Definition("ceil", "x", "-floor(-x)", r"\lceil #1\rceil"),
    Function("binomial", "n, k", _binomial, _binomial_ball, _binomial_floats, r"\binom{#1}{#2}"),
    Definition(
        "kl",
        "p, q",
        "if(0 <= q <= 1 and 0 <= p <= 1,"
        " if(p = 0, 0, p*ln(p/q)) + if(p = 1, 0, (1 - p)*ln((1 - p)/(1 - q))), 0/0)",
        r"\operatorname{kl}(##)",
        "p between 0 and 1, and q strictly between them or equal to p",
    ),
    Function(
        "kl_upper",
        "mean, level",
        inverses.kl_upper,
        inverses.kl_upper_ball,
        inverses.kl_upper_floats,
        r"\max\{q:\operatorname{kl}(#1,q)\le #2\}",
    ),
    Function(
        "normal_cdf",
        "x",
        inverses.normal_cdf,
        inverses.normal_cdf_ball,
        elementary.normal_cdf,
        r"\Phi(#1)",
    ),
    Function(
        "normal_quantile",
        "level",
        inverses.normal_quantile,
        inverses.normal_quantile_ball,
        inverses.normal_quantile_floats,
        r"\Phi^{-1}(#1)",
    ),
    Function(
        "beta_quantile",
        "level, a, b",
        inverses.beta_quantile,
        inverses.beta_quantile_ball,
        inverses.beta_quantile_floats,
        r"Q(#1;\operatorname{Beta}(#2,#3))",
    ),
]
FUNCTIONS = {function.name: function for function in _TABLE}
