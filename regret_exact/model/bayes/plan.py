"""Which arms are Bayes-optimal at given states, and the value of playing them."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import comb

import numpy as np

from regret_exact.exact.budget import checked
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import TooLarge
from regret_exact.exact.numbers import Integers
from regret_exact.model.bayes.induction import Solution, solve_exactly
from regret_exact.model.bayes.loops import Loop
from regret_exact.model.beta import Beta
from regret_exact.model.lattice import Layer, place_in_block

MAX_SOLVED_ARMS = 60
"""Optimal arms are kept as the bits of one machine word."""
MAX_FLOAT_HORIZON = 1000
MAX_EXACT_STATES = 3 * 10**8
MAX_FLOAT_STATES = 5 * 10**10
FLOATS_PAY_FROM = 10**6
"""States from which the compiled induction repays the import of Numba."""


def optimal_value(priors: tuple[Beta, ...], horizon: int, floats: bool) -> Fraction | Enclosure:
    """The prior-expected successes."""
    if floats:
        return Enclosure.of(_solve(priors, horizon, keep_choices=False).value)
    _refuse_beyond(MAX_EXACT_STATES, len(priors), horizon, "Exact")
    return solve_exactly(priors, horizon).value


def optimal_arms(priors: tuple[Beta, ...], horizon: int, layer: Layer) -> Integers:
    """Stretches of states as rows, offsets and lengths, and a bit mask of each one's best arms."""
    solution, (first_rows, block) = _solution(priors, horizon), layer.blocks
    places = solution.blocks.find(layer.pulls[:, first_rows]).take(block)
    places += place_in_block(layer.pulls, layer.sums)
    choices = solution.breaks[layer.played], solution.candidates[layer.played]
    in_floats = isinstance(solution.value, Enclosure)
    cut = _cut.compiled if in_floats else _cut.interpreted
    rows, offsets, _, masks = stretches = cut(*choices, places, layer.lengths, in_floats).T.copy()
    if in_floats and len(open_ := np.flatnonzero(masks & (masks - 1))):
        pulls, successes = layer.pulls[:, rows[open_]], layer.sums[:, rows[open_]]
        successes[-1] += offsets[open_]
        masks[open_] = _settled(masks[open_], priors, pulls, successes, horizon - layer.played)
    return stretches


@Loop
def _cut(
    breaks: Integers, candidates: Integers, places: Integers, lengths: Integers, singly: bool
) -> Integers:
    """Rows, cut at the breaks; and if `singly`, into states where there are several candidates."""
    found, count, at, last = np.empty((lengths.sum(), 4), np.int64), 0, 0, len(breaks) - 1
    for row in range(len(places)):
        place, stop = places[row], places[row] + lengths[row]
        at *= breaks[at] <= place
        while place < stop:
            leap = 1  # The next break is mostly near, so leaps grow from 1.
            while leap:
                fits = at + leap <= last and breaks[at + leap] <= place
                at, leap = (at + leap, 2 * leap) if fits else (at, leap // 2)
            mask, end = candidates[at], min(breaks[at + 1], stop) if at < last else stop
            length = 1 if singly and mask & (mask - 1) else end - place
            found[count, 0], found[count, 1] = row, place - places[row]
            found[count, 2], found[count, 3] = length, mask
            count, place = count + 1, place + length
    return found[:count]


def _settled(
    masks: Integers, priors: tuple[Beta, ...], pulls: Integers, successes: Integers, rounds: int
) -> Integers:
    """The optimal arms, given candidates. Arms with equal posteriors tie; the rest is solved."""
    # Posteriors are equal if their whole parts are, and their priors' fractional parts.
    parts = [(prior.alpha % 1, prior.beta % 1) for prior in priors]
    shapes = np.array([(int(x.alpha), int(x.beta), parts.index(y)) for x, y in zip(priors, parts)])
    posteriors = shapes[..., None] + np.stack([successes, pulls - successes, 0 * pulls], axis=1)
    chosen = masks >> np.arange(len(priors))[:, None] & 1 > 0
    model = posteriors[chosen.argmax(axis=0), :, np.arange(len(masks))].T
    differs = ((posteriors != model).any(axis=1) & chosen).any(axis=0)
    for case in checked(np.flatnonzero(differs).tolist()):
        won, pulled = successes[:, case].tolist(), pulls[:, case].tolist()
        beliefs = tuple(prior.after(s, n - s) for prior, s, n in zip(priors, won, pulled))
        masks[case] = _first_choices(beliefs, rounds)
    return masks


def _first_choices(beliefs: tuple[Beta, ...], rounds: int) -> int:
    if _states(len(beliefs), rounds) > MAX_EXACT_STATES:
        raise TooLarge(
            f"At {beliefs}, with {rounds} rounds to go, floats cannot tell which arm is optimal "
            "and integers would take too long. Change the horizon or a prior slightly."
        )
    if rounds > 1:
        return int(solve_exactly(beliefs, rounds).candidates[0][0])
    means = [belief.mean for belief in beliefs]
    return sum(1 << arm for arm, mean in enumerate(means) if mean == max(means))


def _states(arms: int, horizon: int) -> int:
    return comb(horizon + 2 * arms, 2 * arms)


def _solve(priors: tuple[Beta, ...], horizon: int, keep_choices: bool) -> Solution:
    if _states(len(priors), horizon) * len(priors) < FLOATS_PAY_FROM:
        return solve_exactly(priors, horizon)
    _refuse_beyond(MAX_FLOAT_STATES, len(priors), horizon, "The")
    from regret_exact.model.bayes.induction_compiled import solve_in_floats

    return solve_in_floats(priors, horizon, keep_choices)


def _refuse_beyond(limit: int, arms: int, horizon: int, kind: str) -> None:
    if horizon > MAX_FLOAT_HORIZON or _states(arms, horizon) > limit:
        fits = max(t for t in range(MAX_FLOAT_HORIZON + 1) if _states(arms, t) <= limit)
        raise TooLarge(
            f"{kind} induction for BayesOptimal with {arms} arms reaches {fits} rounds, "
            f"not {horizon}. Lower the horizon" + (', or use "bounds".' if kind == "Exact" else ".")
        )


@lru_cache(maxsize=2)
def _solution(priors: tuple[Beta, ...], horizon: int) -> Solution:
    return _solve(priors, horizon, keep_choices=True)
