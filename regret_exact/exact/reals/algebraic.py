"""The number theory behind true ties: prime factors, and roots that polynomials share."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz
from gmpy2 import iroot, is_prime, mpq, remove

MAX_TIE_DEGREE = 20_000


class Root(NamedTuple):
    """A number as the only root of a polynomial between two fractions; a simple root."""

    polynomial: fmpq_poly
    lower: Fraction
    upper: Fraction


def radical(powers: Sequence[tuple[int, mpq]]) -> Root | None:
    """A product of whole numbers, each to a power between 0 and 1."""
    degree = lcm(*(order.denominator for _, order in powers))
    if degree > MAX_TIE_DEGREE:
        return None
    whole = prod(fmpz(base) ** int(order * degree) for base, order in powers)
    return Root(fmpq_poly([0, 1]) ** degree - whole, Fraction(0), Fraction(prod(dict(powers))))


def vanishes(constant: Fraction, terms: Sequence[tuple[Fraction, Root]]) -> bool:
    """Whether a constant plus multiples of one or two roots is 0."""
    a, first = terms[0]
    if len(terms) == 1:
        point = -constant / a
        return first.lower < point < first.upper and first.polynomial(to_flint(point)) == 0
    # constant + a x + b y = 0 makes x a root of both polynomials, and a sign change finds it.
    _, (b, second) = terms
    line = fmpq_poly([to_flint(-constant / b), to_flint(-a / b)])
    common = first.polynomial.gcd(second.polynomial(line))
    ends = sorted((-constant - b * end) / a for end in (second.lower, second.upper))
    lower, upper = max(first.lower, ends[0]), min(first.upper, ends[1])
    return lower < upper and bool(common(to_flint(lower)) * common(to_flint(upper)) < 0)


@lru_cache(maxsize=1 << 14)
def prime_factors(number: int) -> list[tuple[int, int]]:
    """With their powers. A long number keeps a composite factor, which can only hide a tie."""
    if number.bit_length() <= 64:
        return [(int(prime), int(times)) for prime, times in fmpz(number).factor()]
    factors = []
    for prime in filter(is_prime, range(1000)):
        number, times = remove(number, prime)
        factors += [(prime, int(times))] * (times > 0)
    if number.bit_length() <= 64:
        return factors + prime_factors(int(number))
    root, is_square = iroot(number, 2)
    return [*factors, (int(root), 2) if is_square else (int(number), 1)]


def to_flint(x: Fraction | int) -> fmpq:
    return fmpq(int(x.numerator), int(x.denominator))
