"""Policies that read the pulls but never the rewards, such as a biased coin.

Their counts are those of a sweep in which every reward is 0, and that has far fewer states.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import mul

from regret_exact.engine.job import Job
from regret_exact.engine.result import Analysis
from regret_exact.engine.routes.route import Additive, Route
from regret_exact.exact.budget import Progress
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.numbers import Value, total
from regret_exact.model.bandit import Bandit


@dataclass(frozen=True, eq=False)
class PullsAlone(Route):
    unpaid: Analysis

    @classmethod
    def of(cls, job: Job, progress: Progress | None) -> PullsAlone:
        bandit = Bandit.finite([0], [[1]] * job.setting.arms, job.bandit.arms)
        unpaid = replace(job, bandit=bandit, by_round=True)
        (result,) = Analysis.swept(unpaid, {job.horizon}, progress)
        return cls(job, job.horizon, result)

    @property
    def expected_counts(self) -> Sequence[Value]:
        return self.unpaid.expected_counts

    def arm_probabilities(self) -> Sequence[Sequence[Value]]:
        return self.unpaid.rounds.arm_probabilities

    def variance(self, quantity: Additive) -> Value:
        given_counts = self.law(Additive(self.worths(quantity))).image(lambda value: value[0])
        return total([given_counts.variance, self.reward_noise(quantity)])

    def has_law(self, *quantities: Additive) -> bool:
        return not any(quantity.per_reward for quantity in quantities)

    def law(self, *quantities: Additive) -> Distribution:
        return self.unpaid.joint_counts.within(self.job.region).image(
            lambda pulls: tuple(sum(map(mul, pulls, each.per_pull)) for each in quantities)
        )
