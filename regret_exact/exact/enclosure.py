"""Certified enclosures, for the values that are not known as fractions."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from regret_exact.exact import flint
from regret_exact.exact.errors import InputError
from regret_exact.exact.formatting import enclosure_text, formatted_ends
from regret_exact.exact.gate import rational

BITS = 160
"""End points longer than this are rounded outwards, so that long products stay cheap."""
MAX_BINARY_EXPONENT = 1 << 18


@dataclass(frozen=True)
class Enclosure:
    """A real number proven to lie between two fractions. Its arithmetic keeps that promise."""

    lower: Fraction
    upper: Fraction

    def __post_init__(self) -> None:
        if self.lower > self.upper:
            raise ValueError("An enclosure's lower end cannot exceed its upper end.")

    @classmethod
    def of(cls, value: object) -> Enclosure:
        if isinstance(value, Enclosure):
            return value
        point = rational(value, "what is combined with an enclosure")
        return cls(point, point)

    @classmethod
    def between(cls, lower: Fraction, upper: Fraction) -> Enclosure:
        return cls(_round_down(lower), -_round_down(-upper))

    @classmethod
    def from_ball(cls, ball: flint.arb) -> Enclosure:
        """From one of FLINT's balls, which must be finite."""
        huge, least = flint.arb((1, MAX_BINARY_EXPONENT)), flint.arb((1, -MAX_BINARY_EXPONENT))
        if not abs(ball) < huge:
            raise InputError(f"A number is beyond 2^{MAX_BINARY_EXPONENT:,}, which is the limit.")
        if not ball.is_zero() and abs(ball) < least:
            tiny = Fraction(1, 1 << MAX_BINARY_EXPONENT)
            return cls(tiny * (ball >= 0) - tiny, tiny - tiny * (ball <= 0))
        middle, radius = ball.mid(), ball.rad()
        if abs(middle) < radius * least:
            middle, radius = flint.arb(0), ball.abs_upper()
        elif 0 < radius < abs(middle) * least:
            radius = (abs(middle) * least).upper()
        centre, reach = _dyadic(middle), _dyadic(radius)
        return cls(centre - reach, centre + reach)

    @property
    def midpoint(self) -> Fraction:
        return (self.lower + self.upper) / 2

    @property
    def width(self) -> Fraction:
        return self.upper - self.lower

    def overlaps(self, other: Enclosure | Fraction | int) -> bool:
        other = Enclosure.of(other)
        return self.lower <= other.upper and other.lower <= self.upper

    def clipped(self, lower: Fraction | int, upper: Fraction | int) -> Enclosure:
        """Narrowed by bounds that are known to hold for another reason."""
        return Enclosure(max(self.lower, Fraction(lower)), min(self.upper, Fraction(upper)))

    def exp(self) -> Enclosure:
        with flint.precision(BITS):
            lower, upper = (Enclosure.from_ball(ball_of(x).exp()) for x in (self.lower, self.upper))
        return Enclosure(lower.lower, upper.upper)

    def __contains__(self, value: Enclosure | Fraction | float) -> bool:
        # Asking about a long float claims nothing of it, so all its digits are let through.
        inner = Enclosure.of(str(value) if isinstance(value, float) else value)
        return self.lower <= inner.lower and inner.upper <= self.upper

    def __hash__(self) -> int:
        # A fraction's own hash takes a modular inverse.
        return hash((self.lower.numerator, self.upper.numerator))

    def __float__(self) -> float:
        # The midpoint, without the gcd that a fraction would take.
        (a, b), (c, d) = self.lower.as_integer_ratio(), self.upper.as_integer_ratio()
        return (a * d + c * b) / (2 * b * d)

    def __neg__(self) -> Enclosure:
        return Enclosure(-self.upper, -self.lower)

    def __add__(self, other: Enclosure | Fraction | int) -> Enclosure:
        other = Enclosure.of(other)
        return Enclosure.between(self.lower + other.lower, self.upper + other.upper)

    def __mul__(self, other: Enclosure | Fraction | int) -> Enclosure:
        other = Enclosure.of(other)
        if self.lower >= 0 and other.lower >= 0:
            return Enclosure.between(self.lower * other.lower, self.upper * other.upper)
        products = [a * b for a in (self.lower, self.upper) for b in (other.lower, other.upper)]
        return Enclosure.between(min(products), max(products))

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Enclosure | Fraction | int) -> Enclosure:
        return self + -Enclosure.of(other)

    def __rsub__(self, other: Fraction | int) -> Enclosure:
        return -self + other

    def __truediv__(self, other: Enclosure | Fraction | int) -> Enclosure:
        other = Enclosure.of(other)
        if other.lower <= 0 <= other.upper:
            raise ZeroDivisionError("The divisor's enclosure contains 0.")
        return self * Enclosure(1 / other.upper, 1 / other.lower)

    def __rtruediv__(self, other: Fraction | int) -> Enclosure:
        return Enclosure.of(other) / self

    def __format__(self, spec: str) -> str:
        return formatted_ends(self, spec) if spec else repr(self)

    def __repr__(self) -> str:
        return f"Enclosure{enclosure_text(self)}"


def ball_of(value: Enclosure | Fraction | int) -> flint.arb:
    """A ball around the value, at FLINT's working precision."""
    if isinstance(value, Enclosure):
        return ball_of(value.lower).union(ball_of(value.upper))
    return flint.arb(flint.fmpq(int(value.numerator), int(value.denominator)))


def _dyadic(point: flint.arb) -> Fraction:
    mantissa, exponent = map(int, point.man_exp())
    return Fraction(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def _round_down(value: Fraction) -> Fraction:
    numerator, denominator = value.numerator, value.denominator
    if min(numerator.bit_length(), denominator.bit_length()) <= BITS:
        return value
    shift = max(BITS - numerator.bit_length() + denominator.bit_length(), 0)
    return Fraction((numerator << shift) // denominator, 1 << shift)
