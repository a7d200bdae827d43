"""Quantiles and the KL bound. A guess is free to be wrong, since only a proven bracket is kept."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import comb, lcm

import numpy as np
from flint import arb, ctx, fmpq_poly

from regret_exact.exact.errors import Undefined
from regret_exact.exact.numbers import Floats
from regret_exact.exact.ordering import compare
from regret_exact.exact.reals import elementary, irrational
from regret_exact.exact.reals.algebraic import MAX_TIE_DEGREE, Root, to_flint
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.exact.reals.irrational import Exact, atom, sign

ONE, HALF = Fraction(1), Fraction(1, 2)
_NEAR = 2.0**-34
"""The relative width of a bracket on floats."""
_MAX_SERIES_TERMS = 20_000


# The largest q with kl(mean, q) <= level. It can lie within exp(-10000) of 1, so 1 - q is kept.


def kl_upper(mean: Exact, level: Exact) -> Exact:
    if sign(mean) < 0 or compare(mean, ONE) > 0 or sign(level) < 0:
        raise Undefined("kl_upper needs a mean between 0 and 1, and a level of 0 or more.")
    if not sign(level) or not compare(mean, ONE):
        return mean
    return 1 - (
        atom(_kl_rest, mean, level, root=_kl_root) if sign(mean) else irrational.exp(-level)
    )


def kl_upper_ball(mean: arb, level: arb) -> arb:
    if not (0 <= mean <= 1 and level >= 0):
        return arb.nan()
    return mean if level == 0 or mean == 1 else 1 - _kl_rest(mean, level)


def kl_upper_floats(mean: Intervals, level: Intervals) -> Intervals:
    def end(side: int, p: Floats, level: Floats, guess: Floats) -> Floats:
        # The bounds crowd towards 1, but the divergence is as much steeper there.
        q = guess + side * (_NEAR * (1 - guess) / np.maximum(1 - p, 2.0**-53) + 2.0**-49)
        q = np.minimum(np.maximum(q, p), 1)
        a, b, c, d = (elementary.rounded_ln(np.maximum(x, 1e-300)) for x in (p, q, 1 - p, 1 - q))
        excess = p * (a - b) + (1 - p) * (c - d) - level
        # Each product is within 14u of its logarithms' sizes; 1 - p and 1 - q add 2u.
        margin = 2.0**-48 * (1 + level - p * (a + b) - (1 - p) * (c + d))
        proven = (side * excess > margin) & (q < 1) & (q > 1e-300)
        return np.where(proven, q, p if side < 0 else np.where(level > 0, 1, p))

    undefined = ~((mean.lower >= 0) & (mean.upper <= 1) & (level.lower >= 0)) | level.unknown
    ends = [mean.lower, level.lower], [mean.upper, level.upper]
    return _bracket(_kl_guess, end, *ends).unless(undefined)


def _kl_guess(mean: Floats, level: Floats) -> Floats:
    """Newton's method from above in y = -ln(1 - q), where the divergence is convex."""
    p = np.clip(mean, 1e-300, 1 - 2.0**-53)
    target = level - p * np.log(p) - (1 - p) * np.log1p(-p)
    y = np.minimum(target / (1 - p), -np.log1p(-np.minimum(p + np.sqrt(level / 2), 1)))
    for _ in range(50):
        q = -np.expm1(-y)
        step = np.where((p < q) & (q < 1), ((1 - p) * y - p * np.log(q) - target) / (1 - p / q), 0)
        y = y - step
        if not (np.abs(step) * (1 - p) > 1e-12).any():
            break
    return -np.expm1(-y)


def _kl_rest(p: arb, level: arb) -> arb:
    """1 - q, through y = -ln(1 - q)."""
    if p == 0:
        return (-level).exp()
    target = level - p * p.log() - (1 - p) * (1 - p).log()

    def excess(y: arb) -> arb:
        return (1 - p) * y - p * (-(-y).expm1()).log() - target

    floor, ceiling = -(1 - p).log(), target / (1 - p)
    y = _solve(excess, lambda y: 1 + p / (-y).expm1(), ceiling, floor, 2 * ceiling)
    return (-y).exp()


def _kl_root(mean: Exact, level: Exact) -> Root | None:
    """With x = 1 - q: (1-x)^a x^b = p^a (1-p)^b exp(-d level), for whole a = pd and b = d - a."""
    if not isinstance(mean, Fraction) or isinstance(level, Fraction):
        return None
    degree = lcm(mean.denominator, *(factor.denominator for _, factor in level.terms))
    if degree * (1 + level.enclosure(20).upper / 10) > MAX_TIE_DEGREE:
        return None
    if not isinstance(shrink := irrational.exp(-level * degree), Fraction):
        return None
    wins = int(mean * degree)
    shape = fmpq_poly([1, -1]) ** wins * fmpq_poly([0, 1]) ** (degree - wins)
    return Root(shape - shape(to_flint(1 - mean)) * to_flint(shrink), Fraction(0), 1 - mean)


# Beta quantiles.


def beta_quantile(level: Exact, a: Exact, b: Exact) -> Exact:
    if sign(level) < 0 or compare(level, ONE) > 0 or sign(a) <= 0 or sign(b) <= 0:
        raise Undefined("beta_quantile needs a level between 0 and 1, and a and b above 0.")
    if not sign(level) or not compare(level, ONE) or (level == HALF and a == b):
        return level
    if b == 1:
        return irrational.power(level, 1 / a)
    if a == 1 or (compare(a, b) or compare(level, HALF)) > 0:
        return 1 - beta_quantile(1 - level, b, a) if a == 1 else 1 - _beta_atom(1 - level, b, a)
    return _beta_atom(level, a, b)


def _beta_atom(level: Exact, a: Exact, b: Exact) -> Exact:
    return atom(beta_quantile_ball, level, a, b, root=_beta_root)


def beta_quantile_ball(level: arb, a: arb, b: arb) -> arb:
    from scipy.special import betaincinv

    if not (0 <= level <= 1 and a > 0 and b > 0):
        return arb.nan()
    if level == 0 or level == 1:
        return level
    guess = float(betaincinv(float(a), float(b), float(level)))
    scale = (a + b).lgamma() - a.lgamma() - b.lgamma()
    return _solve(
        lambda x: x.beta_lower(a, b, regularized=True) - level,
        lambda x: (scale + (a - 1) * x.log() + (b - 1) * (1 - x).log()).exp(),
        arb(guess) if guess > 1e-300 else ((level * a).log() / a - scale / a).exp(),
        arb(0),
        arb(1),
    )


def beta_quantile_floats(level: Intervals, a: Intervals, b: Intervals) -> Intervals:
    from scipy.special import betaincinv, betaln, xlog1py, xlogy

    def end(side: int, level: Floats, a: Floats, b: Floats, guess: Floats) -> Floats:
        # Wide enough for the CDF to move by more than its own error.
        density = np.exp(xlogy(a - 1, guess) + xlog1py(b - 1, -guess) - betaln(a, b))
        error = 2.0**-44 * (a + b + 16) * np.where(guess > 0.5, 1.01 - level, level)
        width = _NEAR * guess + error / density + 1e-300
        x = np.clip(guess + side * width, 1e-300, 1 - 2.0**-53)
        cdf = _beta_cdf(x, a, b)
        proven = cdf.upper < level if side < 0 else cdf.lower > level
        return np.where((level == 0) | (level == 1), level, np.where(proven, x, side > 0))

    defined = (level.lower >= 0) & (level.upper <= 1) & (a.lower > 0) & (b.lower > 0)
    ends = [level.lower, a.lower, b.upper], [level.upper, a.upper, b.lower]
    quantiles = _bracket(lambda level, a, b: betaincinv(a, b, level), end, *ends)
    return quantiles.unless(~defined | a.unknown | b.unknown)


def _beta_cdf(x: Floats, a: Floats, b: Floats) -> Intervals:
    """x^a (1-x)^b / (a B(a, b)) times the sum of x^k (a+b)_k / (a+1)_k, or its mirror image."""
    mirrored = x > 0.5
    x, a, b = np.where(mirrored, 1 - x, x), np.where(mirrored, b, a), np.where(mirrored, a, b)
    both, term, total = a + b, np.ones_like(x), np.ones_like(x)
    for k in range(_MAX_SERIES_TERMS):
        ratio = (both + k) * x / (a + (k + 1))
        term *= ratio
        total += term
        if k % 16 == 15 and not ((term > 2.0**-56 * total) & (total < np.inf)).any():
            break
    # The ratios move steadily towards x, and each term has been rounded 7 more times than the last.
    ratio = np.maximum(ratio, x) * (1 + 2.0**-49)
    rest = np.where(ratio < 1, 2 * (term + 1e-290) / (1 - ratio), np.nan)
    error = (k + 2) * 2.0**-50
    series = Intervals(total * (1 - error), (total + rest) * (1 + error)).unless(total == np.inf)
    point, first, second = (Intervals(each, each) for each in (x, a, b))
    exponent = first * elementary.ln(point) + second * elementary.ln(1 - point)
    exponent += _ln_gamma(both) - _ln_gamma(a) - _ln_gamma(b)
    cdf = elementary.exp(exponent) * series / first
    other = 1 - cdf
    return Intervals(*np.where(mirrored, [other.lower, other.upper], [cdf.lower, cdf.upper]))


def _ln_gamma(x: Floats) -> Intervals:
    """Of any number that rounds to x."""
    distinct, where = np.unique(x, return_inverse=True)
    with ctx.workprec(80):
        balls = [arb(each, abs(each) * 2.0**-52).lgamma() for each in distinct.tolist()]
        ends = np.array([[float(ball.lower()), float(ball.upper())] for ball in balls])
    return Intervals(*np.nextafter(ends, [-np.inf, np.inf]).T)[where.reshape(x.shape)]


def _beta_root(level: Exact, a: Exact, b: Exact) -> Root | None:
    if not (isinstance(level, Fraction) and isinstance(a, Fraction) and isinstance(b, Fraction)):
        return None
    if a.denominator * b.denominator > 1 or a + b > MAX_TIE_DEGREE:
        return None
    density = fmpq_poly([0, 1]) ** int(a - 1) * fmpq_poly([1, -1]) ** int(b - 1)
    cdf = density.integral() * (int(a) * comb(int(a + b - 1), int(a)))
    return Root(cdf - to_flint(level), Fraction(0), ONE)


# The normal law.


def normal_cdf(x: Exact) -> Exact:
    side = sign(x)
    return HALF + (HALF - atom(normal_cdf_ball, x * -side)) * side if side else HALF


def normal_cdf_ball(x: arb) -> arb:
    return (-x / arb(2).sqrt()).erfc() / 2


def normal_quantile(level: Exact) -> Exact:
    if sign(level) <= 0 or compare(level, ONE) >= 0:
        raise Undefined("normal_quantile needs a level strictly between 0 and 1.")
    side = compare(level, HALF)
    return atom(_beyond, 1 - level if side > 0 else level) * side if side else Fraction(0)


def normal_quantile_ball(level: arb) -> arb:
    return -_beyond(level) if 0 < level < 1 else arb.nan()


def _beyond(tail: arb) -> arb:
    return (2 * tail).erfcinv() * arb(2).sqrt()


def normal_quantile_floats(level: Intervals) -> Intervals:
    from scipy.special import ndtri

    def end(side: int, level: Floats, guess: Floats) -> Floats:
        flip = np.where(level > 0.5, -1, 1)
        x, tail = guess + side * 2.0**-42 * (1 + abs(guess)), np.minimum(level, 1 - level)
        cdf = elementary.normal_cdf(Intervals.of(x * flip))
        proven = np.where(side * flip < 0, cdf.upper < tail, cdf.lower > tail)
        return np.where(level == 0.5, 0, np.where(proven, x, np.nan))

    return _bracket(ndtri, end, [level.lower], [level.upper])


def _bracket(
    guess: Callable[..., Floats],
    end: Callable[..., Floats],
    least: list[Floats],
    most: list[Floats],
) -> Intervals:
    """A function's bounds, from the arguments that make it least and those that make it most.

    `end(side, *arguments, guess)` gives a proven bound on that side of the function.
    """
    arrays = np.broadcast_arrays(*least, *most)
    shape, flat = arrays[0].shape, [x.ravel() for x in arrays]
    if not arrays[0].size:
        return Intervals(arrays[0], arrays[0])
    least, most = flat[: len(least)], flat[len(least) :]
    guesses = elementary.in_blocks(guess, *least)
    lower = elementary.in_blocks(lambda *x: end(-1, *x), *least, guesses)
    with np.errstate(all="ignore"):
        if any((abs(x - y) > 2.0**-47 * abs(x)).any() for x, y in zip(least, most)):
            guesses = elementary.in_blocks(guess, *most)
    upper = elementary.in_blocks(lambda *x: end(1, *x), *most, guesses)
    return Intervals(lower.reshape(shape), upper.reshape(shape))


def _solve(
    excess: Callable[[arb], arb], slope: Callable[[arb], arb], x: arb, floor: arb, ceiling: arb
) -> arb:
    """A ball around the positive root of a function that rises from the floor to the ceiling."""
    bits, low, high = ctx.prec, floor.mid(), ceiling.mid()
    for _ in range(100 + bits):
        x = x.mid() if low < x < high else ((low + high) / 2).mid()
        value = excess(x)
        if not (value < 0 or value > 0):
            break
        low, high = (x, high) if value < 0 else (low, x)
        step = (value / slope(x)).mid()
        if abs(step) < x * arb((1, 4 - bits)):
            break
        x -= step
    for shift in range(8 - bits, 0, max(8, bits // 16)):
        below, above = ((x + side * x * arb((1, shift))).mid() for side in (-1, 1))
        if floor < below < above < ceiling and excess(below) < 0 < excess(above):
            return below.union(above)
    return floor.union(ceiling)
