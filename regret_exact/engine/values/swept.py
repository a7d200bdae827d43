"""Values of a policy. Each expectation is taken over the smallest law that determines it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, Protocol

import numpy as np

from regret_exact.engine.counts_law import CountsLaw
from regret_exact.engine.values.names import (
    RANDOM,
    Quantity,
    conditioned,
    is_linear,
    leaves,
    quantity,
)
from regret_exact.engine.values.run import Run, combined, normal
from regret_exact.engine.values.sums import (
    Column,
    Gap,
    columns_scope,
    exact_sum,
    float_sum,
    of_law,
    over_states,
    wants_floats,
)
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import TooLarge, Undefined
from regret_exact.exact.numbers import Value, is_symbolic
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.exactly import Scalar
from regret_exact.formulas.intervals import bounds
from regret_exact.formulas.tree import Call, Formula, Name, Text, call
from regret_exact.model.bandit import Bandit
from regret_exact.policies import Policy

_WIDE = Fraction(1, 1000)
_OF_THE_MEANS = ("mu", "gap", "best_mean", "pseudo_regret")


class Laws(Protocol):
    """What values need of an `Analysis`."""

    @property
    def bandit(self) -> Bandit: ...
    @property
    def policy(self) -> Policy: ...
    @property
    def horizon(self) -> int: ...
    @property
    def gaps(self) -> tuple[Value, ...]: ...
    @property
    def expected_counts(self) -> tuple[Value, ...]: ...
    @property
    def pseudo_regret(self) -> Distribution: ...
    @property
    def total_reward(self) -> Distribution: ...
    @property
    def joint_counts(self) -> Distribution: ...
    def count(self, arm: object) -> Distribution: ...
    def states(self, complete: bool = False) -> CountsLaw: ...


class Swept(Run):
    def __init__(self, laws: Laws) -> None:
        super().__init__(laws.bandit, laws.horizon, laws.policy.symbolic_parameters)
        self.laws = laws
        self._complete = False

    def expectation(self, formula: Formula, statistic: Call) -> Scalar:
        read = {found: node for found, node in leaves(formula, self.arms) if self._varies(found)}
        try:
            if all(x.name != "S" for x in read) and is_linear(formula, self.arms, self._varies):
                return self.of(formula, self._mean)
        except Undefined:
            pass  # The sum over the outcomes says how likely that is.
        if self.bandit.priors and any(x.name in _OF_THE_MEANS for x in read):
            self._require_linear_in_means(formula, read)
            read = {Quantity("S", 0): formula}
        try:
            found = self._over_law(formula, list(read))
            found = self._over_states(formula, self._complete) if found is None else found
            # A formula may be huge on the paths that the sweep dropped as negligible.
            if isinstance(found, Enclosure) and found.width > _WIDE * (1 + abs(found.midpoint)):
                with suppress(TooLarge):
                    found = self._over_states(formula, complete=True)
            return normal(found)
        except Gap as gap:
            raise gap.error(formula, statistic, self.arms) from None

    def given(self, formula: Formula, event: Formula, statistic: Call) -> Scalar:
        chance = self.meaning(asked := Call("P", (event,), place=statistic.place))
        # Those paths may also be much of a rare event.
        if isinstance(chance, Enclosure) and chance.width > _WIDE * chance.lower:
            self._complete = True
            del self._statistics[asked]
        return super().given(formula, event, statistic)

    def covariance(self, first: Formula, second: Formula, statistic: Call) -> Scalar:
        """The variance of a multiple of one count or sum can be known without its law."""
        read = {found for found, _ in leaves(first, self.arms) if self._varies(found)}
        plain = first == second and not conditioned(statistic)[1] and not self.bandit.priors
        if plain and len(read) == 1 and is_linear(first, self.arms, self._varies):
            ((name, arm),) = read
            if name != "S":
                law = getattr(self.laws, name) if arm is None else self.laws.count(arm)
                a, b = (self.of(first, partial(self._fixing, x)) for x in (0, 1))
                return combined("(a - b)^2*variance", a=a, b=b, variance=law.variance)
        return super().covariance(first, second, statistic)

    def _fixing(self, value: int, node: Name | Call) -> Any:
        found = quantity(node, self.arms)
        return value if found and found.name in RANDOM else self.meaning(node)

    def _varies(self, found: Quantity) -> bool:
        return found.name in RANDOM or bool(self.bandit.priors and found.name in _OF_THE_MEANS)

    def _mean(self, node: Name | Call) -> Any:
        """Each quantity's expectation, in place of the quantity."""
        match quantity(node, self.arms):
            case ("pseudo_regret" | "total_reward" as name, _):
                return getattr(self.laws, name).mean
            case ("count", int(arm)):
                return self.laws.expected_counts[arm]
            case ("mu" | "gap" as name, int(arm)) if self.bandit.priors:
                return (self.bandit.means if name == "mu" else self.laws.gaps)[arm]
            case ("best_mean", _) if self.bandit.priors:
                return self.bandit.means[0] + self.laws.gaps[0]
        return self.meaning(node)

    def _require_linear_in_means(self, formula: Formula, read: dict[Quantity, Formula]) -> None:
        linear = is_linear(formula, self.arms, lambda found: found.name == "mu")
        for (name, _), node in read.items():
            if name in _OF_THE_MEANS and not (name == "mu" and linear):
                raise node.error(
                    "Under a prior this is continuous, and only its expectation is known. "
                    "Give fixed means, or use counts and rewards alone."
                )

    def _posterior(self, node: Name | Call) -> Any:
        """Given a run, a mean's expectation is that of its posterior."""
        found = quantity(node, self.arms)
        if not (self.bandit.priors and found and found.name == "mu" and found.arm is not None):
            return self.meaning(node)
        prior, arm = self.bandit.priors[found.arm], Text(self.arms[found.arm])
        above = call("+", call("S", arm), prior.alpha)
        return call("/", above, call("+", call("count", arm), prior.alpha + prior.beta))

    def _over_law(self, formula: Formula, read: Sequence[Quantity]) -> Scalar | None:
        kinds = {found.name for found in read}
        if self._complete or len(kinds) != 1 or kinds == {"S"}:
            return None
        if kinds == {"total_reward"}:
            law = self.laws.total_reward
        elif kinds == {"pseudo_regret"} and not any(map(is_symbolic, self.bandit.gaps)):
            law = self.laws.pseudo_regret
        elif kinds == {"count"} and len(read) == 1:
            law = self.laws.count(read[0].arm)
        else:
            law, read = (
                self.laws.joint_counts,
                [Quantity("count", i) for i in range(len(self.arms))],
            )
        outcomes = of_law(law, read, self.arms, self.meaning)
        try:
            if not self.symbols and wants_floats(formula, len(law.values), law.scale):
                return float_sum(formula, [outcomes], law.scale, self.arms, law.is_exact)
            return exact_sum(formula, [outcomes], law.scale, self.arms)
        except Gap as gap:
            # A law of enclosures may list values that are not possible.
            if isinstance(gap.chance, Enclosure) and 0 in gap.chance:
                return None
            raise

    def _over_states(self, formula: Formula, complete: bool) -> Scalar:
        law = self.laws.states(complete)
        largest = self._largest(formula, law) if law.unplaced else 0
        if largest == inf:
            law, largest = self.laws.states(complete=True), 0
        return over_states(formula, law, self.arms, self._posterior, largest, bool(self.symbols))

    def _largest(self, formula: Formula, law: CountsLaw) -> float:
        """A bound on the formula's size on any path; infinite if it may be undefined on one."""
        pulls = law.possible_pulls()

        def column(wanted: Quantity) -> Column | None:
            if wanted.name != "S":
                return (pulls[wanted.arm], 1) if wanted.name == "count" else None
            rewards = [x for x, _ in self.bandit.distributions[wanted.arm or 0].possible]
            each = Intervals.of(Enclosure(min(rewards), max(rewards)))
            return each * pulls[wanted.arm], 1

        ends = bounds(formula, columns_scope(column, self.arms, self.meaning), self.arms)
        return inf if ends.unknown.any() else float(np.maximum(-ends.lower, ends.upper).max())
