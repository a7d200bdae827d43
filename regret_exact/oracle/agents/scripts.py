"""Reward scripts [run, round, arm]. Entries are places in the rising list of outcomes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regret_exact.exact.numbers import Floats, Integers

FURTHER_REWARDS = (("0.25", "0.75", "1"), ("-3", "-2", "2"))
"""Scripted after 0 and 1. Fractions and negative numbers come apart, so that an agent may decline
either; the second set lies on both sides of the values at which running maxima tend to start."""
FIXED, LEVEL = 0.6, 0.15
"""The shares of two kinds of sampled script."""


@dataclass(frozen=True)
class Scripts:
    arms: int
    outcomes: int
    rng: np.random.Generator

    def sequences(self, rounds: int) -> int:
        """How many reward sequences can come before the last of so many choices."""
        return int(self.outcomes ** (rounds - 1))

    def numbered(self, numbers: Integers, rounds: int) -> Integers:
        """The sequences with these numbers. Early rounds vary fastest, to show early faults."""
        places = self.outcomes ** np.arange(rounds)
        return self.whatever_the_arm(numbers[:, None] // places % self.outcomes)

    def whatever_the_arm(self, sequences: Integers) -> Integers:
        return np.broadcast_to(sequences[..., None], (*sequences.shape, self.arms))

    def sampled(self, runs: int, rounds: int) -> Integers:
        """A random mix of three kinds.

        Most have arms with fixed means, often 0 or 1, where wrong probabilities tend to be furthest
        off. In some, all means fade together, which keeps scores close. The rest pay all arms
        alike, K rounds at a time, which gives policies that take turns their ties.
        """
        kind = self.rng.random((runs, 1, 1))
        fixed = self.rng.uniform(-0.5, 1.5, (runs, 1, self.arms)).clip(0, 1)
        fading = np.linspace(0.95, 0.2, rounds)[:, None]
        scripts = self._drawn(np.where(kind < FIXED, fixed, fading))
        return np.where(kind > 1 - LEVEL, scripts[:, np.arange(rounds) // self.arms, :1], scripts)

    def long(self, rounds: int) -> Integers:
        """High means make sums and weights grow. Their order flips, so that old data matters."""
        means = np.linspace(0.97, 0.82, self.arms)
        flipped = np.arange(rounds)[:, None] * 5 // rounds % 2 > 0
        return self._drawn(np.where(flipped, means[::-1], means))[None]

    def _drawn(self, means: Floats) -> Integers:
        return np.asarray(self.rng.binomial(self.outcomes - 1, means))
