"""The classical designs: fixed randomization, schedules, the biased coin and play-the-winner."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Self

import numpy as np

from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import sequence
from regret_exact.exact.numbers import Integers, tidy
from regret_exact.exact.scale import over_common_denominator
from regret_exact.formulas.exactly import probability_vector
from regret_exact.formulas.tree import Formula
from regret_exact.model.bandit import arm_index
from regret_exact.model.history import Counts
from regret_exact.model.lattice import Layer
from regret_exact.model.state_weights import StateWeights
from regret_exact.policies.amounts import NOT_NEGATIVE, POSITIVE, PROBABILITY, Stated, as_fraction
from regret_exact.policies.decisions import Decision, Probabilities, evenly
from regret_exact.policies.parameters import Parameter
from regret_exact.policies.points import Points
from regret_exact.policies.policy import Explanation, Policy
from regret_exact.policies.setting import Setting, Traits

__all__ = ["BiasedCoin", "Fixed", "RoundRobin", "Schedule", "Uniform"]
__all__ += ["PlayTheWinner", "RandomizedPlayTheWinner"]


def _read_vector(given: object, name: str) -> tuple[Stated, ...]:
    what = "the probabilities of Fixed"
    vector = tuple(PROBABILITY(x, f"each of {what}") for x in sequence(given, what))
    return (
        vector if any(isinstance(x, Formula) for x in vector) else probability_vector(vector, what)
    )


class Fixed(Policy):
    """The given probability for each arm, in every round."""

    vector = Parameter(_read_vector, name="probabilities")
    title = "fixed randomization"
    summary = "assigns the arms with the probabilities {probabilities}, afresh in each round"
    declared = Traits(reads="nothing")

    def refined(self, traits: Traits) -> Traits:
        return replace(traits, arms=len(self.vector))

    def rule(self, counts: Counts, memory: None, setting: Setting) -> Probabilities:
        clock = setting.clock(counts.round - 1)
        return tuple(PROBABILITY.at(x, "a probability", clock) for x in self.vector)


class Uniform(Policy):
    """Equal randomization."""

    title, summary = "equal randomization", "gives every arm the same chance in every round"
    declared = Traits(reads="nothing")

    def rule(self, counts: Counts, memory: None, setting: Setting) -> Probabilities:
        return evenly(range(counts.arms), counts.arms)


class RoundRobin(Policy):
    """Each arm in turn, from the first."""

    title, summary = "round robin", "assigns the arms in turn"
    declared = Traits(reads="round")

    def rule(self, counts: Counts, memory: None, setting: Setting) -> int:
        return (counts.round - 1) % counts.arms

    def distinguishes(self, pulls: Integers) -> list[Integers]:
        return [pulls.sum(axis=0) % len(pulls)]

    def period(self, setting: Setting) -> int:
        return setting.arms


class Schedule(Policy):
    """The listed arm in each round: a label, or in Python an index from 0."""

    arms = Parameter(lambda given, _: sequence(given, "the arms of a Schedule"))
    title, summary = "a fixed schedule", "assigns the listed arm in each round"
    declared = Traits(reads="round")

    def within(self, setting: Setting) -> Self:
        self._require(setting.horizon or 0)
        return self.changed(arms=[setting.labels[arm_index(x, setting.labels)] for x in self.arms])

    def rule(self, counts: Counts, memory: None, setting: Setting) -> int:
        self._require(counts.round)
        return arm_index(self.arms[counts.round - 1], setting.labels)

    def _require(self, rounds: int) -> None:
        if rounds > len(self.arms):
            raise InputError(
                f"The Schedule lists {len(self.arms)} arms, but there are {rounds} rounds. "
                "List one arm a round."
            )


class BiasedCoin(Policy):
    """Efron's coin: of two arms, the one with fewer pulls gets p; fair when they are level."""

    p = Parameter(PROBABILITY)
    title = "the biased coin"
    summary = (
        "picks the arm with the smaller count with probability {p}, and tosses a fair coin when "
        "the counts are level"
    )
    declared = Traits(reads="pulls", arms=2)

    def rule(self, counts: Counts, memory: None, setting: Setting) -> Probabilities:
        first, second = counts.pulls
        p = Fraction(1, 2) if first == second else self.at("p", setting.clock(first + second))
        return (p, tidy(1 - p)) if first < second else (tidy(1 - p), p)

    def distinguishes(self, pulls: Integers) -> list[Integers]:
        return [np.sign(pulls[0] - pulls[1]), pulls.sum(axis=0) * isinstance(self.p, Formula)]


class PlayTheWinner(Policy):
    """Uniform at first; then stay after a success and switch after a failure."""

    title = "play-the-winner"
    summary = "starts at random, keeps its arm after a success and switches after a failure"
    declared = Traits(reads="nothing", rewards="0 or 1", arms=2)

    def remember(self, memory: int | None, arm: int, reward: Fraction) -> int:
        return arm if reward else 1 - arm

    def rule(self, counts: Counts, memory: int | None, setting: Setting) -> Probabilities:
        return evenly([0, 1] if memory is None else [memory], 2)


class RandomizedPlayTheWinner(Policy):
    """An urn: a success adds balls of that arm, a failure adds balls of the other."""

    initial = Parameter(replace(POSITIVE, varies=False), 1)
    added = Parameter(replace(NOT_NEGATIVE, varies=False), 1)
    title = "randomized play-the-winner"
    summary = (
        "draws the arm from an urn, to which a success adds balls of that arm and a failure adds "
        "balls of the other"
    )
    declared = Traits(rewards="0 or 1", arms=2)

    def decide(self, layer: Layer, setting: Setting) -> Decision:
        (initial, added), _ = over_common_denominator(self._balls(setting))
        # The rounds that favoured the first arm: its successes, and the other's failures.
        favourable = layer.along_rows(layer.sums[0] + layer.pulls[1] - layer.sums[1], -1)
        if isinstance(layer, Points):
            urn = 1 + added / initial * np.stack([favourable, layer.rounds - favourable])
            return StateWeights(urn / urn.sum(axis=0))
        if (balls := 2 * initial + added * layer.played) + added >= 2**53:
            favourable = favourable.astype(object)
        first = initial + added * favourable
        return StateWeights(np.stack([first, balls - first]), balls)

    def explain(self, counts: Counts, memory: None, setting: Setting) -> Explanation:
        initial, added = self._balls(setting)
        pairs = zip(counts.successes, counts.failures[::-1])
        return Explanation([{"balls": initial + added * (won + lost)} for won, lost in pairs])

    def _balls(self, setting: Setting) -> list[Fraction]:
        return [as_fraction(self.at(name, setting.clock()), name) for name in ("initial", "added")]
