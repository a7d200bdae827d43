"""Coefficients in floats against exact ones, and both against the polynomial's values."""

from fractions import Fraction as F
from random import Random

import numpy as np
from flint import fmpq, fmpq_mpoly_ctx
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact.engine.all_means import bernstein
from regret_exact.engine.all_means.bernstein import Bernstein
from regret_exact.engine.all_means.spans import Span
from tests.engine.all_means.test_spans import SMALL, holds_at

RING = fmpq_mpoly_ctx.get(("x", "y"), "lex")
UNIT = [Span.of(0, 1)] * 2


def drifts(seed):
    """Whether floats stray from exact coefficients by more than they say, over 30 halvings."""
    random = Random(seed)
    x, y = RING.gens()
    terms = (fmpq(random.randint(-99, 99), 7) * x**i * y**j for i in range(9) for j in range(5))
    polynomial, factor = sum(terms), x - 3 * y + fmpq(1, 3)
    exact = Bernstein.of(polynomial * factor, UNIT)
    floats = Bernstein.combined([(factor, Bernstein.of(polynomial, UNIT).rounded)])
    corner = [fmpq(0), fmpq(0)]
    for depth in range(30):
        axis, upper = depth % 2, random.random() < 0.5
        corner[axis] += fmpq(int(upper), 2 ** (depth // 2 + 1))
        exact, floats = exact.half(axis, upper), floats.half(axis, upper)
        value = (polynomial * factor)(*corner)
        assert fmpq(int(exact.coefficients[0, 0]), exact.denominator) == value
        pairs = zip(exact.coefficients.flat, floats.coefficients.flat)
        if any(abs(F(int(a), exact.denominator) - F(b)) > floats.error for a, b in pairs):
            return True
        if not holds_at(floats.affine(), (-1, -1), mpq(int(value.p), int(value.q))):
            return True
    return False


def test_halving_in_floats_keeps_within_its_error():
    assert not any(map(drifts, range(4)))


def test_a_planted_rounding_error_is_noticed(monkeypatch):
    monkeypatch.setattr(bernstein, "ROUNDING", bernstein.ROUNDING / 1000)
    assert any(map(drifts, range(4)))


def test_a_planted_error_in_the_halving_rule_is_noticed(monkeypatch):
    honest = bernstein._halving.__wrapped__

    def in_single_precision(degree):
        matrix = honest(degree)
        vars(matrix)["floats"] = matrix.floats * np.float32(1 - 2**-24)
        return matrix

    monkeypatch.setattr(bernstein, "_halving", in_single_precision)
    assert drifts(0)


@settings(max_examples=25)
@given(SMALL, st.fractions(0, 1, max_denominator=9), st.fractions(0, 1, max_denominator=9))
def test_any_box_and_any_point(start, s, t):
    x, y = RING.gens()
    polynomial = (x - 2 * y + 1) ** 3 * y
    value = (start + 2 * s - 2 * t + 1) ** 3 * t
    exact = Bernstein.of(polynomial, [Span.of(start, start + 2), Span.of(0, 1)])
    assert exact.at([mpq(s), mpq(t)]).span == Span.of(value)
    lower, upper = exact.rounded.at([mpq(s), mpq(t)]).span
    assert lower <= value <= upper < lower + 1e-9
