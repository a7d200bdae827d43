"""How the arms that tie at one level share it, as weights [node, side, kind, wave].

An arm that is drawn from a tie is pulled until its rank is no higher again: that is one wave. It
may be back in the tie then. Uniform draws give the same order as independent Poisson clocks that
start each arm's waves, and given the time the arms are independent. So a rule integrates over time.

No rule gives more than the true integral. The integrand is a positive mixture of the chances that
the clocks have rung m times in all, each with the integral 1/arms. So any nodes will do, once their
weights are scaled so that none of these integrals is overstated.
"""

from __future__ import annotations

from functools import cache, lru_cache
from math import ceil, comb, sqrt

import numpy as np
from numpy.polynomial import laguerre, legendre

from regret_exact.engine.routes.levels_compiled import HELD, LEFT, PULLED
from regret_exact.exact.arrays import from_ratios
from regret_exact.exact.numbers import Floats
from regret_exact.model.bayes.quadrature import gauss_rule

MAX_DEPTH = 30
"""Doubles cannot be more accurate than about exp(-MAX_DEPTH)."""
FEW_WAVES = 24
FEW_NODES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24, 29, 35, 42)
_SLACK = 2.0**-37
"""More than rounding down takes from a sum of the weights of so few nodes."""


@cache
def in_order(waves: int, first_wins: bool) -> Floats:
    """The winning side has finished all its waves, and the other side has begun none."""
    rule = np.zeros((1, 2, 3, waves))
    rule[0, int(not first_wins), LEFT] = rule[0, int(first_wins), HELD, 0] = rule[0, 0, PULLED] = 1
    return rule


def uniform(arms: int, masses: Floats, stakes: Floats, error: float) -> Floats:
    """For so many tied arms, given each wave's mass and pulls, and the error allowed in those."""
    waves = len(stakes)
    if waves == 1:
        return _one_wave(arms)
    if waves <= FEW_WAVES:
        rules, late, unfinished = _few_waves(arms)
        enough = (late[:, :waves] @ stakes) * np.minimum(unfinished[:, :waves] @ masses, 1) < error
        if enough.any():
            return rules[int(enough.argmax())][..., :waves].copy()
    depths = np.log(np.maximum(stakes / error, 1))
    # Wave j starts after the time r^2 with a chance of at most exp(-(r - sqrt(j))^2).
    reach = (np.sqrt(np.arange(waves)) + np.sqrt(depths))[depths > 0].max(initial=1)
    return _many_waves(arms, waves, ceil(2 * reach) / 2, min(ceil(depths.max()), MAX_DEPTH))


@cache
def _one_wave(arms: int) -> Floats:
    """In x = exp(-time) the integrand is a polynomial, for which Gauss's rule is exact."""
    x, weights = gauss_rule((arms + 1) // 2)
    return _both_sides(np.nextafter(np.stack([x, x[::-1], weights], axis=1), 0)[:, :, None])


@cache
def _few_waves(arms: int) -> tuple[list[Floats], Floats, Floats]:
    """Rules of rising size; and [rule, wave], what their last nodes pull and leave unfinished.

    Laguerre's rule misses only late times, by which the other arms have most likely finished. So a
    last node adds the waves that it missed, with those arms finished. To be safe it leaves out as
    much as the rule missed of the times at which any one of them had not.
    """
    each = range(FEW_WAVES)
    # [w, v]: the chance that one arm's wave w starts before another's wave v.
    ahead = np.cumsum([[comb(w + v, w) / 2 ** (w + v + 1) for v in each] for w in each], axis=1)
    rules, last = [], np.zeros((len(FEW_NODES), 3, FEW_WAVES))
    for node, (rings, weights) in zip(last, map(_laguerre, FEW_NODES)):
        rule = _at_times(rings / arms, weights, arms, FEW_WAVES)
        node[PULLED] = late = np.maximum(1 - rule[:, PULLED].sum(axis=0) - _SLACK, 0)
        missed = ahead - rule[:, PULLED].T @ rule[:, HELD].cumsum(axis=1) + _SLACK
        share = (missed.T / np.maximum(late, _SLACK**2)).max(axis=1)
        node[LEFT] = np.maximum(1 - (arms - 1) * share, 0)
        rules.append(_both_sides(np.vstack([rule, node[None]])))
    return rules, last[:, PULLED] + _SLACK, 1 - last[:, LEFT]


@cache
def _laguerre(nodes: int) -> tuple[Floats, Floats]:
    rings, weights = laguerre.laggauss(nodes)
    return rings, weights * np.exp(rings)


@lru_cache(maxsize=1024)
def _many_waves(arms: int, waves: int, reach: float, depth: int) -> Floats:
    """The chances of m rings are Gaussian bumps in the root of the time."""
    roots, weights = legendre.leggauss(ceil(3 + 0.7 * reach * sqrt(arms * depth)))
    times = (reach * (roots + 1) / 2) ** 2
    return _both_sides(_at_times(times, weights * np.sqrt(times), arms, waves))


def _at_times(times: Floats, weights: Floats, arms: int, waves: int) -> Floats:
    """[node, kind, wave], from weights on any scale."""
    # Counts reach so far that the rest of their chances is below one rounding.
    size = ceil(arms * times.max() + 15 * sqrt(arms * times.max())) + waves + 100
    all_rings, chances = (from_ratios(n * times[:, None] / np.arange(1, size)) for n in (arms, 1))
    rule = np.empty((len(times), 3, waves))
    rule[:, HELD] = chances[:, :waves]
    rule[:, LEFT] = chances[:, ::-1].cumsum(axis=1)[:, ::-1][:, 1 : waves + 1]
    rule[:, PULLED] = weights[:, None] / (arms * (weights @ all_rings).max()) * rule[:, HELD]
    return np.where(rule > 1e-30, rule * (1 - 32 * (size + len(times)) * 2.0**-53), 0)


def _both_sides(rule: Floats) -> Floats:
    return np.stack([rule, rule], axis=1)
