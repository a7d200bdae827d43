"""Irrational numbers in a normal form, in which equal numbers nearly always look equal.

A number is a sum of rational multiples of monomials, and a monomial is a product of rational powers
of positive atoms: primes, their logarithms, exponentials, sums, and the values of other functions.
So sqrt(8) is 2 sqrt(2), and ln(4)/2 is ln(2). Every rule is an identity, so a tie that is found is
true. One that is missed makes `compare` refuse.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import floor, gcd, lcm, prod
from typing import Any, NamedTuple, TypeAlias

from flint import arb, ctx
from gmpy2 import mpq

from regret_exact.exact.enclosure import Enclosure, ball_of
from regret_exact.exact.errors import InputError, TooLong, Undecided, Undefined
from regret_exact.exact.formatting import enclosure_text
from regret_exact.exact.ordering import MAX_BITS, Real, compare
from regret_exact.exact.reals.algebraic import Root, prime_factors, radical, vanishes

MAX_POWER_BITS = 1 << 20
MAX_EXPANDED = 400
"""A product with more terms than this keeps its factors."""


class Atom(NamedTuple):
    """A positive number: a function on balls, its exact arguments, and its `Root` if it has one."""

    function: Callable[..., arb]
    arguments: tuple[Exact, ...]
    root: Callable[..., Root | None] | None = None


Monomial: TypeAlias = frozenset[tuple[Atom | int, mpq]]
Terms: TypeAlias = Iterable[tuple[Monomial, mpq]]
_ONE: Monomial = frozenset()


@dataclass(frozen=True, repr=False)
class Irrational(Real):
    """A number that is not plainly a fraction. Order it with `compare`."""

    terms: frozenset[tuple[Monomial, mpq]]

    def enclosure(self, bits: int) -> Enclosure:
        precision = bits
        while True:
            with ctx.workprec(precision + 16):
                ball = to_ball(self)
            accurate = ball.is_finite() and ball.rel_accuracy_bits() >= bits
            if accurate or (ball.is_finite() and precision >= 8 * bits):
                return Enclosure.from_ball(ball)
            if (precision := 2 * precision) > 8 * max(bits, MAX_BITS):
                raise Undecided("This number is too extreme to be enclosed.")

    def side(self, other: Real | Fraction, bits: int) -> int | None:
        if isinstance(other, Real) and not isinstance(other, Irrational):
            return super().side(other, bits)
        # What the two share cancels, so a difference that is far too small to write down shows.
        with ctx.workprec(bits):
            gap = to_ball(self - other)
        return (gap > 0) - (gap < 0) or None

    def coincides(self, other: Real | Fraction) -> bool:
        return isinstance(other, Irrational | Fraction | int) and _is_zero(self - other)

    def __add__(self, other: Exact | int) -> Exact:
        return add(self, other)

    def __mul__(self, other: Exact | int) -> Exact:
        left, right = self.terms, _terms(other)
        if min(len(left), len(right)) > 1 and len(left) * len(right) > MAX_EXPANDED:
            return _unexpanded(self, other)
        return _number(
            term
            for first, a in left
            for second, b in right
            for term in _product(a * b, first, second)
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Irrational:
        return Irrational(frozenset((monomial, -factor) for monomial, factor in self.terms))

    def __sub__(self, other: Exact | int) -> Exact:
        return add(self, -other)

    def __rsub__(self, other: Fraction | int) -> Exact:
        return add(-self, other)

    def __truediv__(self, other: Exact | int) -> Exact:
        inverse = power(other if isinstance(other, Irrational) else Fraction(other), Fraction(-1))
        monomial, factor = next(iter(_terms(other)))
        multiple = _fraction(dict(self.terms).get(monomial, 0) / factor)
        return multiple if other * multiple == self else self * inverse

    def __rtruediv__(self, other: Fraction | int) -> Exact:
        return power(self, Fraction(-1)) * other

    def __float__(self) -> float:
        return float(self.enclosure(64))

    def __repr__(self) -> str:
        return f"Irrational{enclosure_text(self.enclosure(64))}"


Exact: TypeAlias = Fraction | Irrational


def atom(
    function: Callable[..., arb], *arguments: Exact, root: Callable[..., Root | None] | None = None
) -> Irrational:
    """The value of a function on balls, which must be positive."""
    monomial = frozenset([(Atom(function, arguments, root), mpq(1))])
    return Irrational(frozenset([(monomial, mpq(1))]))


def sign(x: Exact) -> int:
    if isinstance(x, Irrational) and len(signs := {factor > 0 for _, factor in x.terms}) == 1:
        return 1 if True in signs else -1
    return compare(x, Fraction(0))


def add(*numbers: Exact | int) -> Exact:
    return _number(term for number in numbers for term in _terms(number))


def power(base: Exact, exponent: Exact) -> Exact:
    side = sign(base)
    if not side:
        if sign(exponent) < 0:
            raise Undefined("This divides by zero.")
        return Fraction(not sign(exponent))
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if side < 0 and not whole:
        raise Undefined("A negative number has no square root, nor any power that is not whole.")
    if isinstance(exponent, Irrational):
        return exp(exponent * ln(base))
    if whole and isinstance(base, Fraction):
        return _fraction(_whole_power(_ratio(base), exponent.numerator))
    factor, monomial = _factored(base * side)
    times = _ratio(exponent)
    raised = [(each, order * times) for each, order in [*_primes(factor), *monomial]]
    return _number(_normal(mpq(side if exponent.numerator % 2 else 1), raised))


def ln(x: Exact) -> Exact:
    if sign(x) <= 0:
        raise Undefined("A logarithm needs a number above 0.")
    factor, monomial = _factored(x)
    return add(*(_ln(each) * _fraction(order) for each, order in [*_primes(factor), *monomial]))


def exp(x: Exact) -> Exact:
    factors: list[Exact] = []
    for monomial, factor in _terms(x):
        match tuple(monomial):
            case [(Atom(arb.log, (base,), _), 1)]:
                pass
            case _:
                base = atom(arb.exp, _number([(monomial, mpq(1))]))
        factors.append(power(base, _fraction(factor)))
    return prod(factors, start=Fraction(1))


def rounded_down(x: Exact) -> Fraction:
    if isinstance(x, Fraction):
        return Fraction(floor(x))
    near = floor(x.enclosure(64 + floor(abs(x.enclosure(64).upper)).bit_length()).upper)
    while compare(x, Fraction(near)) < 0:
        near -= 1
    return Fraction(near)


def to_ball(x: Exact) -> arb:
    """A ball around the number, at FLINT's working precision."""
    if not isinstance(x, Irrational):
        return ball_of(x)
    return sum(ball_of(factor) * _monomial_ball(monomial, ctx.prec) for monomial, factor in x.terms)


def to_sympy(x: Any) -> Any:
    """A fraction or an irrational number in SymPy. What is there already stays as it is."""
    import sympy

    if isinstance(x, sympy.Basic):
        return x

    known = {_same: _same, arb.log: sympy.log, arb.exp: sympy.exp, arb.pi: lambda: sympy.pi}

    def base(each: Atom | int) -> Any:
        if isinstance(each, int):
            return sympy.Integer(each)
        if each.function not in known:
            raise InputError("Symbols do not mix with quantiles or the normal CDF. Give numbers.")
        return known[each.function](*map(to_sympy, each.arguments))

    def ratio(number: mpq) -> Any:
        return sympy.Rational(int(number.numerator), int(number.denominator))

    products = (
        [ratio(c), *(base(b) ** ratio(e) for b, e in monomial)] for monomial, c in _terms(x)
    )
    return sympy.Add(*(sympy.Mul(*factors) for factors in products))


def _same(x: Any) -> Any:
    """The function of an atom that is a sum."""
    return x


def _terms(x: Exact | int) -> frozenset[tuple[Monomial, mpq]]:
    return x.terms if isinstance(x, Irrational) else frozenset([(_ONE, _ratio(x))] if x else [])


def _ratio(x: Fraction | int) -> mpq:
    return mpq(x.numerator, x.denominator)


def _fraction(x: mpq) -> Fraction:
    return Fraction(int(x.numerator), int(x.denominator))


def _number(terms: Terms) -> Exact:
    sums: dict[Monomial, mpq] = {}
    for monomial, factor in terms:
        sums[monomial] = sums.get(monomial, 0) + factor
    kept = frozenset(term for term in sums.items() if term[1])
    if any(monomial for monomial, _ in kept):
        return Irrational(kept)
    return _fraction(sums.get(_ONE, 0))


def _product(factor: mpq, first: Monomial, second: Monomial) -> Terms:
    if not (first and second):
        return [(first or second, factor)]
    return _normal(factor, [*first, *second])


def _normal(factor: mpq, powers: Iterable[tuple[Atom | int, mpq]]) -> Terms:
    """A product of powers, with whole powers of primes and of short sums multiplied out."""
    orders: dict[Atom | int, mpq] = {}
    for each, order in powers:
        orders[each] = orders.get(each, 0) + order
    sums: list[Exact] = []
    for each, order in orders.items():
        whole = int(order.numerator // order.denominator)
        if isinstance(each, int):
            factor, orders[each] = factor * _whole_power(mpq(each), whole), order - whole
        elif each.function is _same and 0 < whole <= 8:
            count = prod(len(_terms(x)) for x in [*sums, *each.arguments * whole])
            if count <= MAX_EXPANDED:
                sums, orders[each] = [*sums, *each.arguments * whole], order - whole
    rest = [(frozenset(item for item in orders.items() if item[1]), factor)]
    return _terms(prod(sums, start=_number(rest))) if sums else rest


def _unexpanded(first: Exact, second: Exact | int) -> Exact:
    assert isinstance(second, Irrational)
    sides = sign(first), sign(second)
    if 0 in sides:
        return Fraction(0)
    return atom(arb.__mul__, first * sides[0], second * sides[1]) * (sides[0] * sides[1])


def _factored(x: Exact) -> tuple[mpq, Monomial]:
    """A positive number as a fraction times a monomial."""
    terms = _terms(x)
    if len(terms) == 1:
        ((monomial, factor),) = terms
        return factor, monomial
    content = mpq(gcd(*(c.numerator for _, c in terms)), lcm(*(c.denominator for _, c in terms)))
    primitive = Irrational(frozenset((monomial, c / content) for monomial, c in terms))
    return content, frozenset([(Atom(_same, (primitive,)), mpq(1))])


def _primes(x: mpq) -> list[tuple[Atom | int, mpq]]:
    above, below = prime_factors(int(x.numerator)), prime_factors(int(x.denominator))
    return [*((p, mpq(k)) for p, k in above), *((p, mpq(-k)) for p, k in below)]


def _whole_power(base: mpq, exponent: int) -> mpq:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
    if bits * abs(exponent) > MAX_POWER_BITS:
        raise TooLong(f"This exponent is too large: the limit is {MAX_POWER_BITS:,} bits.")
    return base ** (exponent if bits else exponent % 2)


def _ln(base: Atom | int) -> Exact:
    if isinstance(base, int):
        return atom(arb.log, Fraction(base))
    if base.function is arb.exp:
        return base.arguments[0]
    x = _number(_normal(mpq(1), [(base, mpq(1))]))
    side = compare(x, Fraction(1))
    return atom(arb.log, power(x, Fraction(side))) * side if side else Fraction(0)


@lru_cache(maxsize=1 << 14)
def _monomial_ball(monomial: Monomial, bits: int) -> arb:
    product = arb(1)
    for each, order in monomial:
        base = arb(each) if isinstance(each, int) else each.function(*map(to_ball, each.arguments))
        product *= base ** ball_of(order)
    return product


def _is_zero(x: Exact) -> bool:
    """Whether clearing the denominators, or a common root of two polynomials, shows this."""
    for _ in range(8):
        powers = (item for monomial, _ in _terms(x) for item in monomial)
        below = (b for b, e in powers if e < 0 and isinstance(b, Atom) and b.function is _same)
        if (divisor := next(below, None)) is None:
            break
        x = _number(term for m, c in _terms(x) for term in _normal(c, [*m, (divisor, mpq(1))]))
    if isinstance(x, Fraction):
        return x == 0
    terms = dict(x.terms)
    constant = _fraction(terms.pop(_ONE, 0))
    roots = [
        (_fraction(c), root) for m, c in terms.items() if len(terms) < 3 and (root := _root(m))
    ]
    return len(roots) == len(terms) and vanishes(constant, roots)


def _root(monomial: Monomial) -> Root | None:
    match tuple(monomial):
        case [(Atom(_, arguments, root), 1)] if root:
            return root(*arguments)
    primes = [(each, order) for each, order in monomial if isinstance(each, int)]
    return radical(primes) if len(primes) == len(monomial) else None
