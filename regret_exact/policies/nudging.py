"""Near ties in a user's function, which has no scores to show them.

The function is asked again with the arms' rewards moved apart by the tolerance. Where its answer
jumps, floats could have put either arm ahead, so each of its answers is allowed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache

import numpy as np

from regret_exact.exact.arrays import group, pack
from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Floats, Mask
from regret_exact.model.history import Counts, History
from regret_exact.policies.answers import Case, checked_answers
from regret_exact.policies.decisions import as_floats
from regret_exact.policies.points import Chances, Points
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting

JUMP = 100
"""A probability that moves by this many tolerances has crossed a tie."""


class _Counts(Counts):
    """Its successes need not be whole."""

    successes = property(lambda counts: counts.sums)


class _Reward(Fraction):
    """Compares as it was paid, so that `reward == 1` is unmoved; but computes as `nudged`."""

    nudged: Fraction


def _on_nudged(operation: Callable[..., object], order: int) -> Callable[..., object]:
    return lambda *pair: operation(*(getattr(x, "nudged", x) for x in pair[::order]))


for _name in ("add", "sub", "mul", "truediv"):
    setattr(_Reward, f"__{_name}__", _on_nudged(getattr(operator, _name), 1))
    setattr(_Reward, f"__r{_name}__", _on_nudged(getattr(operator, _name), -1))


def by_nudging(policy: Policy, own: Floats, points: Points, setting: Setting) -> Chances:
    """The function's own answers [arm, row], with the ranges that those others span."""
    suspects = np.flatnonzero(_level(points, setting) | policy.traits.reads_history)
    if not len(suspects):
        return Chances(own)
    cases, where = policy.cases(asked := points.select(suspects), setting)
    eldest = np.stack([(asked.signatures == x).argmax(axis=0) for x in asked.signatures])
    kind, first = group(*pack([where, *eldest]))
    ends, ranges = np.empty((2, setting.arms, len(first))), np.stack([own, own])
    for index, row in enumerate(first.tolist()):
        answer, twins = own[:, suspects[row]], eldest[:, row].tolist()
        options = np.array([answer, *_answers(policy, cases[where[row]], answer, twins, setting)])
        ends[:, :, index] = options.min(axis=0), options.max(axis=0)
    ranges[:, :, suspects] = ends[:, :, kind]
    return Chances(own, ranges=ranges)


def _level(points: Points, setting: Setting) -> Mask:
    """Where two arms have reached about the same mean through different rewards."""
    means = points.sums / np.maximum(points.pulls, 1)
    low, high = (float(end(setting.outcomes or (0, 1))) for end in (min, max))
    close = setting.leeway.tolerance * setting.reward_size
    # The mean of one whole number, repeated, is exact in any formula.
    inexact = (points.pulls > 0) & ((means % 1 != 0) | (low < means) & (means < high))
    level = np.zeros(means.shape, bool)
    for mean, kind in zip(means, points.signatures):
        level |= inexact & (np.abs(means - mean) <= close) & (points.signatures != kind)
    return np.asarray(level.any(axis=0))


def _answers(
    policy: Policy, case: Case, own: Floats, twins: list[int], setting: Setting
) -> Iterator[Floats]:
    """Those that differ from its own when one set of twins moves against the rest."""
    shift = Fraction(setting.leeway.tolerance / 2).limit_denominator(10**15)
    scale = max(map(abs, setting.outcomes), default=Fraction(1))

    def moved(signs: Sequence[int]) -> Floats:
        nudged = _nudged(case, [sign * shift for sign in signs], scale)
        return as_floats(checked_answers(policy.rule, [nudged], setting, "", False))[:, 0]

    def jumps(answer: Floats) -> bool:
        return bool(np.abs(answer - own).max() > JUMP * setting.leeway.tolerance)

    # A function that fails on such rewards does not compare estimates.
    with suppress(InputError):
        favourite = twins[int(own.argmax())]
        if not jumps(first := moved([-1 if x == favourite else 1 for x in twins])):
            return
        # Nor does one that notices when all of them move together: it has a threshold.
        if not any(jumps(moved([sign] * len(twins))) for sign in (1, -1)):
            yield first
            yield from (moved([1 if x == raised else -1 for x in twins]) for raised in {*twins})


def _nudged(case: Case, shifts: Sequence[Fraction], scale: Fraction) -> Case:
    counts, memory = case
    if not isinstance(memory, History):
        sums = (s + n * scale * shift for n, s, shift in zip(counts.pulls, counts.sums, shifts))
        return _Counts(counts.pulls, tuple(sums)), memory

    @cache
    def step(arm: int, numerator: int, denominator: int) -> tuple[int, Fraction]:
        paid, reward = Fraction(numerator, denominator), _Reward(numerator, denominator)
        reward.nudged = paid + abs(paid) * shifts[arm]
        return arm, reward

    return counts, History((step(arm, *x.as_integer_ratio()) for arm, x in memory), memory.arms)
