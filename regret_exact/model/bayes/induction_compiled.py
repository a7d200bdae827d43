"""The backward induction of `induction`, in floats and compiled, for large horizons."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from math import ldexp

import numpy as np

from regret_exact.exact.arrays import Array
from regret_exact.exact.budget import checked, checkpoint, paced
from regret_exact.exact.compiling import kernel, uint64
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.numbers import Floats, Integers
from regret_exact.exact.threads import CORES
from regret_exact.model.bayes.induction import Blocks, Solution
from regret_exact.model.beta import Beta
from regret_exact.model.likelihood import PriorLikelihood

HEADROOM = 940
"""Values are scaled by 2 to this power, which nearly doubles the range before they underflow."""
UNDERFLOW = 2.0**-1000
MAX_SIDE = 16
"""A block passes through up to so many rounds while it is in the cache."""


def solve_in_floats(priors: Sequence[Beta], horizon: int, keep_choices: bool) -> Solution:
    """The candidates include every optimal arm, and others only if floats cannot tell."""
    arms, blocks = len(priors), Blocks(len(priors), horizon)
    checkpoint(allocating=8 * blocks.size)
    values, side = np.empty(blocks.size), min(horizon // 24 + 1, MAX_SIDE)
    mantissas, exponents = map(np.array, zip(*(_likelihoods(prior, horizon) for prior in priors)))
    for some in paced(len(blocks.starts)):
        _final(values, blocks.starts[some], blocks.pulls.T[some].copy(), mantissas, exponents)
    # The narrowest types that will do, but few different ones, since each is compiled anew.
    places = np.uint32 if blocks.size < 2**32 else np.int64
    kinds: tuple[Array, Array] = (
        np.zeros(0, places),
        np.zeros(0, np.uint8 if arms <= 8 else np.int64),
    )
    found: list[list[tuple[Integers, Integers]]] = [[] for _ in range(horizon)]

    def tile(done: int, wave: int) -> None:
        """So many rounds from the end, and the next few, of the blocks with a few totals of pulls.

        A block needs only itself and those with one more pull, so each round trails the last by 1.
        """
        for left in range(done + 1, min(done + side, horizon) + 1):
            start = wave + done + 1 - left
            totals = max(start, 0), min(start + side, horizon + 1 - left)
            first, stop = (int(blocks.first_with[x]) for x in totals)
            roundings, underflow = _error(arms, left)
            close = (1 - (2 * roundings + 4) * 2.0**-53) * keep_choices
            layout = blocks.pulls, blocks.successors, first, stop, left
            if first < stop:
                found[-left].append(_induct(values, *layout, close, 4 * underflow, *kinds))

    with ThreadPoolExecutor(CORES) as pool:
        # Tiles that trail each other by two touch different blocks, so they can run side by side.
        for front in checked(range(0, 2 * horizon, side)):
            tiles = [(done, front - 2 * done) for done in range(0, horizon, side)]
            list(pool.map(lambda x: tile(*x), (x for x in tiles if 0 <= x[1] < horizon - x[0])))
    choices = []
    while found:
        choices.append(tuple(map(np.concatenate, zip(*found.pop(0)))))
    roundings, underflow = _error(arms, horizon)
    value = Fraction(float(values[0]))
    error = value * Fraction(roundings + 1, 2**53) + 2 * Fraction(underflow)
    enclosure = Enclosure(value - error, value + error) / 2**HEADROOM
    return Solution(enclosure, blocks, [x for x, _ in choices], [x for _, x in choices])


def _error(arms: int, rounds: int) -> tuple[int, float]:
    """Roundings in a value with so many rounds to go, and the most that underflow can have lost."""
    return 6 * arms + 2 + rounds, UNDERFLOW * 2.0**rounds


def _likelihoods(prior: Beta, horizon: int) -> tuple[Floats, Integers]:
    """[pulls, successes], each as a float in [1/2, 1] times a power of 2.

    The exact factors are rounded once, so there are five roundings however many the pulls.
    """
    powers = PriorLikelihood(prior, horizon).rising_powers
    wins, losses, totals = np.array([[int(x) / 2 ** x.bit_length() for x in y] for y in powers])
    win_bits, loss_bits, total_bits = np.array([[x.bit_length() for x in y] for y in powers])
    pulls, successes = np.arange(horizon + 1)[:, None], np.arange(horizon + 1)
    mantissas, shift = np.frexp(wins * losses[pulls - successes] / totals[pulls])
    exponents = win_bits + loss_bits[pulls - successes] - total_bits[pulls] + shift
    return mantissas, exponents


@kernel()
def _final(
    values: Floats, starts: Integers, pulls: Integers, mantissas: Floats, exponents: Integers
) -> None:
    """The values at the horizon, for some blocks with these pulls [block, arm]."""
    for block in range(len(starts)):
        width, place = pulls[block, -1] + 1, starts[block]
        for row in range(np.prod(pulls[block, :-1] + 1)):
            mantissa, exponent, successes, rest = 1.0, HEADROOM, 0, row
            for arm in range(len(mantissas) - 2, -1, -1):
                n = pulls[block, arm]
                rest, s = divmod(rest, n + 1)
                mantissa, exponent = (
                    mantissa * mantissas[arm, n, s],
                    exponent + exponents[arm, n, s],
                )
                successes += s
            for s in range(width):
                value = mantissa * mantissas[-1, width - 1, s] * (successes + s)
                values[place + row * width + s] = ldexp(
                    value, exponent + exponents[-1, width - 1, s]
                )


@kernel()
def _induct(
    values: Floats,
    pulls: Integers,
    successors: Integers,
    first: int,
    stop: int,
    left: int,
    close: float,
    margin: float,
    breaks: Integers,
    kept: Integers,
) -> tuple[Integers, Integers]:
    """One round of some blocks. Gives breaks and candidates, in the types of the last arguments.

    Indices are unsigned, so that Numba need not allow for negative ones and the loops vectorize.
    """
    sizes, room, most = np.empty(stop - first, np.int64), 1, 0
    for block in range(first, stop):
        size = pulls[0, block] + 1 - left
        for arm in range(1, len(pulls)):
            size *= pulls[arm, block] + 1
        sizes[block - first], room, most = size, room + (size if close else 0), max(most, size)
    breaks, kept, count = np.empty(room, breaks.dtype), np.empty(room, kept.dtype), 0
    # Whole machine words, so that the search for changes can skip through them.
    masks, option, none = (
        np.zeros(most // 8 * 8 + 8, kept.dtype),
        np.empty(most),
        kept.dtype.type(0),
    )
    words, per_word = masks.view(np.uint64), 8 // masks.itemsize
    ones = uint64(0x0101010101010101 if per_word > 1 else 1)
    for block in range(first, stop):
        start, size = successors[0, block], sizes[block - first]
        best, inner = values[start:], size
        for arm in range(len(pulls)):
            span, inner = inner, inner // (pulls[arm, block] + 1 - (0 if arm else left))
            for outer in range(size // span):
                own = uint64(outer * span)
                lost = uint64(successors[arm, block] + outer * (span + inner))
                won = lost + uint64(inner)
                for j in range(uint64(span)):
                    option[own + j] = values[lost + j] + values[won + j]
            bit = masks.dtype.type(1 << arm)
            for i in range(size):
                known, value = best[i] if arm else -np.inf, option[i]
                best[i] = max(known, value)
                if close:
                    # An optimal arm is close to the best before it and to all after it.
                    old = masks[i] if known >= value * close - margin else none
                    masks[i] = old | (bit if value >= known * close - margin else none)
        mask = none
        for word in range((size + per_word - 1) // per_word if close else 0):
            if words[word] != uint64(mask) * ones:
                for i in range(word * per_word, min((word + 1) * per_word, size)):
                    breaks[uint64(count)], kept[uint64(count)] = start + i, masks[uint64(i)]
                    count, mask = count + (masks[uint64(i)] != mask), masks[uint64(i)]
    return breaks[:count].copy(), kept[:count].copy()
