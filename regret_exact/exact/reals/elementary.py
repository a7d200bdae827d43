"""Logarithms, exponentials, powers and the normal CDF of intervals, by series of proven error.

The C library's own functions promise no accuracy, so none is used. Below, u is 2^-53.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from math import factorial

import numpy as np

from regret_exact.exact import flint
from regret_exact.exact.numbers import Floats
from regret_exact.exact.reals.intervals import LARGEST, TINY, WHOLE_LIMIT, Intervals, endwise

_BLOCK = 1 << 13
"""A series makes many passes, so it takes as many entries at a time as stay in the cache."""
_LN2 = 0.6931471805599453
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10
"""The head has 32 bits, so that its multiples are exact."""
_ATANH = [2 / odd for odd in range(21, 0, -2)]
_TAYLOR = [1 / factorial(k) for k in range(13, -1, -1)]
_NODES, _FARTHEST = 64, 37


def ln(x: Intervals) -> Intervals:
    x = x.unless(x.lower <= 0)
    return Intervals(*_at_ends(rounded_ln, x), roundings=10)


def exp(x: Intervals) -> Intervals:
    lower, upper = _at_ends(rounded_exp, x)
    with np.errstate(over="ignore", under="ignore"):
        lower = np.minimum(lower, LARGEST) * (1 - 2.0**-49) - TINY
        upper = upper * (1 + 2.0**-49) + TINY
    return Intervals(np.maximum(lower, x.lower >= 0), np.where(x.upper == 0, 1, upper), True)


def power(base: Intervals, exponent: Intervals) -> Intervals:
    if exponent.is_point and exponent.lower.size == 1:
        if exponent.lower == 0.5:
            return base.sqrt()
        if exponent.height < WHOLE_LIMIT and abs(exponent.lower) <= 64:
            return _whole_power(base, int(exponent.lower.item()))
    touches_zero = base.lower == 0
    if not touches_zero.any():
        return exp(exponent * ln(base))
    raised = exp(exponent * ln(endwise(lambda x: np.where(x == 0, 5e-324, x), base)))
    raised = Intervals(raised.lower * ~touches_zero, np.where(base.upper == 0, 0, raised.upper))
    return raised.unless(touches_zero & ~(exponent.lower > 0) | exponent.unknown)


def size(x: Intervals) -> Intervals:
    if x.is_point:
        return endwise(abs, x)
    least = np.maximum(np.maximum(x.lower, -x.upper), 0)
    return Intervals(least, np.maximum(-x.lower, x.upper), True)


def normal_cdf(x: Intervals) -> Intervals:
    def end(point: Floats, tail: Floats, sign: int) -> Floats:
        tail = np.where((abs(point) > _FARTHEST) & ((point > 0) == (sign > 0)), 0, tail)
        left, right = tail * (1 + sign * 2.0**-47), 1 - tail * (1 - sign * 2.0**-47)
        return np.where(point < 0, left, np.where(point == 0, 0.5, right + sign * 2.0**-53))

    lower, upper = _at_ends(rounded_tail, x)
    return Intervals(end(x.lower, lower, -1), np.minimum(end(x.upper, upper, 1), 1), True)


def rounded_ln(x: Floats) -> Floats:
    """ln x for x > 0, with a relative error under 10u.

    x is m 2^e with m^2 in [1/2, 2), and ln m = 2 atanh z with |z| < 0.172. That comes within 5u,
    e ln 2 within 2u, and their sum is at least half the latter.
    """
    mantissa, exponent = np.frexp(x)
    low = mantissa < 0.7071067811865476
    mantissa, exponent = mantissa + mantissa * low, exponent - low
    z = (mantissa - 1) / (mantissa + 1)
    logarithm: Floats = _horner(_ATANH, z * z) * z + exponent * _LN2
    return logarithm


def rounded_exp(x: Floats) -> Floats:
    """exp x within 8u, short of underflow: 2^k exp r, where |r| < 0.35 is within u of the truth."""
    x = np.minimum(np.maximum(x, -800), 800)
    k = np.rint(x * (1 / _LN2))
    series = _horner(_TAYLOR, x - k * _LN2_HEAD - k * _LN2_TAIL)
    return np.ldexp(series, k.astype(np.int32))


def rounded_tail(x: Floats) -> Floats:
    """The normal CDF at -min(|x|, 37) within 32u: a tabulated node c, plus the integral from it.

    The density at c + h is that at c times exp(-ch - h^2/2), where |ch| < 0.3. The terms of this
    series add to under 1.36 in size, and the integral is under 0.42 of the tabulated value.
    """
    x = np.minimum(abs(x), _FARTHEST)
    node = np.rint(np.fmin(x, _FARTHEST) * _NODES)
    h = node / _NODES - x
    slope, square = node / _NODES * h, h * h
    before, term, total = 0 * h, 1 + 0 * h, 0 * h
    for k in range(1, 14):
        before, term = term, (slope * term - square * before) / k
        total += term / (k + 1)
    cdf, density = _normal_table()[:, node.astype(np.intp)]
    tail: Floats = cdf + density * h * (1 + total)
    return tail


@cache
def _normal_table() -> Floats:
    with flint.precision(80):
        nodes = [flint.arb(k) / _NODES for k in range(_NODES * _FARTHEST + 1)]
        root, scale = flint.arb(2).sqrt(), (2 * flint.arb.pi()).rsqrt()
        rows = [((x / root).erfc() / 2, (-x * x / 2).exp() * scale) for x in nodes]
    return np.array([[float(cdf), float(density)] for cdf, density in rows]).T


def _whole_power(base: Intervals, exponent: int) -> Intervals:
    if exponent < 0:
        return 1 / _whole_power(base, -exponent)
    if exponent < 2:
        return base if exponent else base * 0 + 1
    half = size(_whole_power(base, exponent // 2))
    return half * half * base if exponent % 2 else half * half


def _horner(coefficients: Sequence[float], x: Floats) -> Floats:
    total = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    return total + coefficients[-1]


def in_blocks(function: Callable[..., Floats], *arrays: Floats) -> Floats:
    """A function of arrays of one shape, entry by entry."""
    with np.errstate(all="ignore"):
        if arrays[0].size <= _BLOCK:
            return function(*arrays)
        flat = [x.ravel() for x in arrays]
        starts = range(0, arrays[0].size, _BLOCK)
        blocks = [function(*(x[start : start + _BLOCK] for x in flat)) for start in starts]
    return np.concatenate(blocks).reshape(arrays[0].shape)


def _at_ends(function: Callable[[Floats], Floats], x: Intervals) -> tuple[Floats, Floats]:
    lower = in_blocks(function, x.lower)
    return lower, lower if x.is_point else in_blocks(function, x.upper)
