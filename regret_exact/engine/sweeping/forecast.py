"""The rest of a job, foreseen from its own first rounds, to refuse what plainly cannot fit."""

from __future__ import annotations

from dataclasses import dataclass, field
from time import thread_time

import numpy as np

from regret_exact.exact.arrays import Array
from regret_exact.exact.budget import HUGE, Budget, Progress
from regret_exact.exact.threads import COMPILATIONS
from regret_exact.model.lattice import Lattice

PILOT_SECONDS = 0.2
"""So much work is simply done, to show how the job grows."""
MEMORY_PILOT_SECONDS = 2.0
"""A policy's memory, such as a window, may need longer to show that it is bounded."""
GRACE = 2
"""A job is refused early only if even a hopeful forecast is this many times the budget."""
TRUST = 0.8
"""The power of the growth that a hopeful forecast takes, so that a distant one is more doubted."""


@dataclass
class Forecast:
    """Its seconds are processor time, so a busy machine does not make it refuse."""

    budget: Budget
    guide: Array
    """For each round from 0, the logarithm of the size that a typical job has then."""
    advice: str
    progress: Progress | None
    review_at: float = PILOT_SECONDS
    may_thin_out: bool = False
    """Whether states may be dropped, which leaves a spread of sqrt(t) in place of t."""
    _sizes: list[float] = field(default_factory=lambda: [1.0])
    _seconds: list[float] = field(default_factory=lambda: [0.0])
    _clock: float = field(default_factory=lambda: thread_time())
    _compilations: int = field(default_factory=COMPILATIONS.__len__)
    _spent: float = 0
    _work_until: Array | None = None
    _calm_round: int = 0
    """The last one in which geometric growth was ruled out."""

    def __post_init__(self) -> None:
        self.review_at = min(self.review_at, self.budget.seconds / 4)

    def round_done(self, size: float, may_explode: bool) -> None:
        """Notes the bytes that the job now holds. `may_explode` allows for geometric growth."""
        # The peak so far, since a policy that works in batches swells and shrinks.
        self._sizes.append(max(size, self._sizes[-1]))
        clock, compiled = thread_time(), len(COMPILATIONS)
        # A round in which a kernel was compiled says nothing of the rounds to come.
        is_typical = compiled == self._compilations
        self._seconds.append(clock - self._clock if is_typical else self._seconds[-1])
        self._clock, self._compilations = clock, compiled
        self._spent += self._seconds[-1]
        now, spent = len(self._sizes) - 1, self._spent
        self._calm_round = self._calm_round if may_explode else now
        if spent > self.review_at and now < len(self.guide) - 1:
            self._review()
            self.review_at = 1.5 * spent
        if self.progress is not None and self._work_until is not None:
            self.progress(float(self._work_until[now] / self._work_until[-1]))

    def rounds_ahead(self) -> float:
        """The work that is left, in rounds of the present size."""
        now = len(self._sizes) - 1
        return float(self._growth(self._sizes[now // 2], self._sizes[now], 2).sum())

    def _review(self) -> None:
        sizes, seconds = np.array(self._sizes), np.array(self._seconds)
        now, half = len(sizes) - 1, len(sizes) // 2
        if now < 3:
            return
        # A single slow round, such as one that imports a library, is no trend.
        pace, earlier = np.median(seconds[-3:]), np.median(seconds[max(half - 1, 1) : half + 2])
        growth = self._growth(sizes[half], sizes[now], 0.7 if self.may_thin_out else 2)
        hopeful = self._growth(sizes[half], sizes[now], 0.5 if self.may_thin_out else 2)
        slowing = np.minimum(hopeful, self._growth(max(earlier, 1e-9), max(pace, 1e-9), 2))
        if self._calm_round <= half:
            rate = np.log(sizes[now] / sizes[now - 2]) / 2
            ahead = np.minimum(rate * np.arange(1, len(growth) + 1), np.log(HUGE))
            growth = hopeful = slowing = np.maximum(growth, np.exp(ahead))
        work = np.cumsum(np.append(seconds, pace * growth))
        room = np.maximum.accumulate(np.append(sizes, sizes[now] * growth))
        seconds_left, size = pace * (slowing**TRUST).sum(), sizes[now] * hopeful[-1] ** TRUST
        if not self.budget.allows(seconds_left / GRACE, size / GRACE):
            horizon = len(work) - 1
            self.budget.require(lambda t: (GRACE * work[t], room[t]), horizon, self.advice)
        self._work_until = work

    def _growth(self, earlier: float, latest: float, steepest: float) -> Array:
        """Each later round over this one, as the power of the guide that fits the last half."""
        now = len(self._sizes) - 1
        rise = self.guide[now] - self.guide[(now + 1) // 2]
        power = np.clip(np.log(latest / earlier) / rise, 0, steepest) if rise > 0 else 0
        logs = power * (self.guide[now + 1 :] - self.guide[now])
        growth: Array = np.exp(np.minimum(logs, np.log(HUGE)))
        return growth


def log_states(lattice: Lattice, horizon: int) -> Array:
    """The logarithm of a bound on the number of count vectors after each round."""
    spans, parts = 0.0, 0
    for rewards in lattice.rewards:
        steps = np.array(rewards, object) - min(rewards)
        span = steps.max() // (np.gcd.reduce(steps) or 1)
        spans, parts = spans + np.log(float(min(max(span, 1), 10**30))), parts + 1 + (span > 0)
    return np.minimum(_log_ways(len(lattice.moves), horizon), _log_ways(parts, horizon) + spans)


def _log_ways(parts: int, horizon: int) -> Array:
    """The logarithm of the number of ways to split each of 0, ..., horizon into so many parts."""
    return np.append(0, np.cumsum(np.log1p((parts - 1) / np.arange(1.0, horizon + 1))))
