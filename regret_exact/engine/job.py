"""A checked request for a sweep, and the laws that it yields."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import exp, log

from regret_exact.engine.counts_law import CountsLaw
from regret_exact.engine.folding import FixedMeans, Likelihood, PriorMeans
from regret_exact.engine.sweeping.forecast import log_states
from regret_exact.engine.sweeping.mass import Mass
from regret_exact.engine.sweeping.step import Step
from regret_exact.engine.sweeping.sweep import sweep
from regret_exact.engine.sweeping.weights import Packed, Weights
from regret_exact.exact.budget import HUGE, Budget, Progress
from regret_exact.exact.errors import Undefined
from regret_exact.exact.gate import one_of
from regret_exact.exact.symbols import Region
from regret_exact.model.bandit import Bandit, require_bandit
from regret_exact.model.lattice import Lattice, Layer
from regret_exact.policies import as_policy
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting

MAX_FLOAT_WEIGHT_HORIZON = 800
"""Weights without the means reach 2^T. Past this horizon, floats hold their averages instead."""


@dataclass(frozen=True)
class Job:
    """Whoever runs one does so inside `with job.budget.enforced()`."""

    bandit: Bandit
    policy: Policy
    setting: Setting
    budget: Budget
    any_means: bool = False
    """Whether the weights must serve other means than the bandit's."""
    by_round: bool = False
    """Whether the curves by round are known to be wanted."""
    may_drop: bool = True

    @classmethod
    def of(
        cls,
        bandit: Bandit,
        policy: object,
        horizon: object,
        arithmetic: str,
        budget: Budget | float | None,
        any_means: bool = False,
        by_round: bool = False,
    ) -> Job:
        require_bandit(bandit)
        setting = Setting.of(bandit, horizon)
        chosen = as_policy(policy).within(setting)
        floats = one_of(arithmetic, "arithmetic", ("exact", "bounds")) == "bounds"
        setting = replace(setting, floats=floats or not chosen.traits.is_rational)
        return cls(bandit, chosen, setting, Budget.of(budget), any_means, by_round)

    @property
    def postpones(self) -> bool:
        """Whether the sweep leaves the chances of the rewards to the end."""
        bandit = self.bandit
        if self.any_means or bandit.priors:
            return True
        # Leaving fixed means out keeps integers short. That gains nothing in floats, little beside
        # asking a rule state by state, and less than it costs to put them in at every round.
        pays = bandit.is_symbolic or (self.policy.traits.on_arrays and not self.by_round)
        return pays and not self.setting.floats and max(map(len, self.lattice.rewards)) <= 2

    @property
    def tallies(self) -> bool:
        """Whether the sweep keeps the curves by round: if they are wanted, or cost little."""
        is_cheap = self.setting.floats or not self.policy.traits.on_arrays
        return self.by_round or (is_cheap and not self.postpones)

    @property
    def horizon(self) -> int:
        return self.setting.horizon or 0

    @cached_property
    def region(self) -> Region:
        """The values that the symbols can take."""
        return self.bandit.region.with_probabilities(self.policy.symbolic_parameters)

    @cached_property
    def lattice(self) -> Lattice:
        outcomes = [[x for x, _ in arm.possible] for arm in self.bandit.distributions]
        return Lattice.of(outcomes, self.horizon, self.policy.traits.on_arrays)

    @cached_property
    def possible_states(self) -> float:
        """A bound on the count vectors at the horizon."""
        logs = log_states(self.lattice, self.horizon)
        return exp(min(logs[-1], log(HUGE)))

    def until(self, horizon: int) -> Job:
        return replace(self, setting=replace(self.setting, horizon=horizon))

    def layers(self, progress: Progress | None = None) -> Iterator[tuple[Layer, Mass, Step | None]]:
        """Each layer from round 0 on, with the step that follows it, if any."""
        moves = [arm.possible for arm in self.bandit.distributions]
        if self.postpones:
            moves = [tuple((x, Fraction(1)) for x, _ in arm) for arm in moves]
        # A user's function is asked everywhere, so that an error of its own cannot go unseen.
        may_drop = self.may_drop and not (self.postpones or self.policy.traits.holds_function)
        averaged = self.setting.floats and self.horizon > MAX_FLOAT_WEIGHT_HORIZON
        averaged &= self.postpones and all({x for x, _ in arm} == {0, 1} for arm in moves)
        how = moves, self.policy, self.setting, self.budget, progress, may_drop, averaged
        done = 0
        try:
            for item in sweep(self.lattice, *how):
                yield item
                done += 1
                del item  # So that it is freed before the next is made.
        except Undefined:
            if not self.lattice.stride:
                raise
            # A row can span states that no path reaches, where a score need not be defined.
            yield from islice(sweep(replace(self.lattice, stride=0), *how), done, None)

    def final(self, progress: Progress | None) -> tuple[Layer, Weights]:
        with self.budget.enforced():
            ((layer, mass, _),) = deque(self.layers(progress), maxlen=1)
            return layer, mass.weights()

    def at_horizons(
        self, horizons: Collection[int], progress: Progress | None = None
    ) -> Iterator[tuple[Job, Layer, Weights]]:
        """The layers at these horizons, up to the job's own."""
        for sweeping, wanted in self.sweeps_for(horizons):
            for layer, mass, _ in sweeping.layers(progress):
                if layer.played in wanted:
                    yield sweeping.until(layer.played), layer, mass.weights()

    def sweeps_for(self, horizons: Collection[int]) -> list[tuple[Job, set[int]]]:
        """One sweep serves every horizon, unless the policy plans for its horizon."""
        if self.policy.traits.needs_horizon:
            return [(self.until(horizon), {horizon}) for horizon in sorted(set(horizons))]
        return [(self.until(max(horizons)), set(horizons))]

    def law(self, layer: Layer, weights: Weights | Packed) -> CountsLaw:
        likelihood: Likelihood | None = None
        if self.bandit.priors is not None:
            likelihood = PriorMeans(self.bandit.priors, layer, weights.outline)
        elif self.postpones:
            likelihood = FixedMeans(self.bandit.distributions, layer, weights.outline)
        return CountsLaw(layer, weights, likelihood, self.budget, self.region)
