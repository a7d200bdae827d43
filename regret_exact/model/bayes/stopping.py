"""The price at which a Bernoulli arm with a Beta prior is just worth one more pull.

Pay a price for each pull, pull once, and stop at will. The best expected gain is convex in the
price, and falls by the expected (discounted) number of pulls, which is at least 1. So Newton's
method climbs to its root, and any price is within the size of its gain from that root.

The tree of outcomes is cut at some depth. Learning nothing more from there gives too little, and
being told the mean gives too much. The arithmetic is that of the arrays: floats, or gmpy2's, which
are annotated as floats too.
"""

from __future__ import annotations

import numpy as np

from regret_exact.exact.arrays import Array
from regret_exact.exact.budget import checkpoint
from regret_exact.model.bayes.loops import Loop


def fair_prices(
    a: Array,
    b: Array,
    rounds: Array,
    discount: float,
    depth: int,
    start: Array,
    unit: float = 2.0**-53,
) -> tuple[Array, Array]:
    """Lower and upper bounds, from prices to start at and the relative size of one rounding.

    `rounds` counts those that remain, each at its discount.
    """
    steps = np.minimum(rounds, depth).astype(int) if discount == 1 else np.full(len(a), depth)
    beyond = rounds - steps if discount == 1 else rounds
    # A step rounds 16 times, in numbers up to 1 plus the gain from there on. At a price above the
    # mean, that gain is expected to be below `rounds` times the prior's standard deviation.
    error = 0 * a
    if unit:
        error = 20 * unit * ((2 + rounds / (a + b) ** 0.5 / 2) * np.minimum(rounds, depth) + rounds)

    # A case is a record and whether the mean is told. Where nothing is cut off, one case will do.
    cut = np.flatnonzero(beyond > 0)
    record = np.append(np.arange(len(a)), cut)
    told = np.arange(len(record)) >= len(a)
    price, gain = np.maximum(start, a / (a + b))[record], 0 * a[record]
    cases = np.arange(len(record))
    while len(cases):
        checkpoint()
        i = record[cases]
        ends = _at_the_cut(a[i], b[i], beyond[i], price[cases], told[cases], int(steps[i].max()))
        work = (steps[i] ** 2).sum() / 200 + 10 * steps[i].max()
        induct = _INDUCTION.taking(work) if a.dtype == float else _INDUCTION.interpreted
        gain[cases], pulls = induct(a[i], b[i], price[cases], steps[i], discount, *ends)
        unsettled = abs(gain[cases]) > 2 * error[i]
        cases = cases[unsettled]
        price[cases] += gain[cases] / pulls[unsettled]
    lower = price + np.minimum(gain - error[record], 0)
    upper = price + np.maximum(gain + error[record], 0)
    upper[cut] = upper[len(a) :]
    return lower[: len(a)], upper[: len(a)]


def _at_the_cut(
    a: Array, b: Array, beyond: Array, price: Array, told: Array, depth: int
) -> tuple[Array, Array]:
    """The gain [case, successes] from the cut on, and how fast it falls with the price."""
    if not (beyond > 0).any():
        return np.zeros((len(a), depth + 1), a.dtype), np.zeros((len(a), depth + 1), a.dtype)
    successes, size = np.arange(depth + 1), (a + b + depth)[:, None]
    mean, rest = (a[:, None] + successes) / size, (b[:, None] + successes[::-1]) / size
    margin = mean - price[:, None]
    # E max(x, 0) is half of E x + E |x|, and E |x| is at most the root of E x^2.
    spread = (margin * margin + mean * rest * (told[:, None] / (size + 1))) ** 0.5
    gain = (margin + spread) * (beyond[:, None] / 2)
    return gain, gain / np.maximum(spread, 1e-300)


def _across_cases(
    a: Array, b: Array, price: Array, steps: Array, discount: float, gain: Array, pulls: Array
) -> tuple[Array, Array]:
    """Backward induction from the cut, to the first pull's gain and expected number of pulls."""
    successes = np.arange(gain.shape[1])[:, None]
    wins, losses, both = a + successes, b + successes, np.stack([gain.T, pulls.T])
    for k in reversed(range(len(successes) - 1)):
        checkpoint()
        share = 1 / (a + b + k)
        both = (wins[: k + 1] * both[:, 1:] + losses[k::-1] * both[:, :-1]) * (discount * share)
        both[0] += wins[: k + 1] * share - price
        both[1] += 1
        if k:
            both *= (both[0] > 0) & (k < steps)
    return both[0, 0], both[1, 0]


def _case_by_case(
    a: Array, b: Array, price: Array, steps: Array, discount: float, gain: Array, pulls: Array
) -> tuple[Array, Array]:
    """The same in place, passing over the states from which nothing can be gained."""
    successes = np.arange(gain.shape[1]) * 1.0
    for case in range(len(a)):
        low, alpha, beta, cost = 0, a[case], b[case], price[case]
        for k in range(steps[case] - 1, -1, -1):
            share, floor = 1 / (alpha + beta + k), 0.0 if k else -np.inf
            low = max(low - 1, 0)
            while low < k and gain[case, low] == gain[case, low + 1] == 0:
                if (alpha + low) * share >= cost:
                    break
                low += 1
            gains, counts, s = gain[case, low:], pulls[case, low:], successes[low:]
            for i in range(k + 1 - low):
                win, loss = alpha + s[i], beta + (k - s[i])
                value = (win * gains[i + 1] + loss * gains[i]) * (discount * share)
                count = (win * counts[i + 1] + loss * counts[i]) * (discount * share)
                value += win * share - cost
                gains[i], counts[i] = max(value, floor), count + 1 if value > floor else 0.0
    return gain[:, 0], pulls[:, 0]


_INDUCTION = Loop(_case_by_case, stand_in=_across_cases)
