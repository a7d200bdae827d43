"""A result that asks its route first, and sweeps only for what the route cannot give."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, methodcaller, mul
from typing import cast

from regret_exact.engine.counts_law import CountsLaw
from regret_exact.engine.result import Analysis, Part, lazily
from regret_exact.engine.rounds import Rounds
from regret_exact.engine.routes.route import Additive, Route
from regret_exact.exact.budget import checked
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.errors import InputError, TooLarge
from regret_exact.exact.formatting import describe
from regret_exact.exact.numbers import Value, is_symbolic, total
from regret_exact.exact.symbols import Region

SWEPT_FOR_A_REPORT = {"floats": 1e9, "integers": 2e7, "symbols": 1e6}
"""Up to so many possible states, a report is whole even if that takes a sweep."""
_MOMENTS_ALONE = (
    "With a symbol for the horizon there are means and variances alone. "
    "Give a whole number for the rest."
)


class Routed(Analysis):
    _route: Route

    def __init__(self, route: Route) -> None:
        vars(self).update(_job=route.job, _route=route)

    @property
    def horizon(self) -> int:
        """Or the symbol that was given in its place."""
        return cast(int, self._route.horizon)

    @lazily
    def pseudo_regret(self) -> Distribution:
        return Deferred(self, self._regrets[0], attrgetter("pseudo_regret"))

    @lazily
    def realized_regret(self) -> Distribution:
        return Deferred(self, self._regrets[1], attrgetter("realized_regret"))

    @lazily
    def total_reward(self) -> Distribution:
        return Deferred(self, Additive([0] * len(self.bandit.arms), 1), attrgetter("total_reward"))

    def count(self, arm: object) -> Distribution:
        return Deferred(self, self._counts[self.bandit.index(arm)], methodcaller("count", arm))

    @lazily
    def joint_regret(self) -> Distribution:
        if self._route.has_law(*self._regrets):
            return self._route.law(*self._regrets)
        return self._by_sweep.joint_regret

    @lazily
    def joint_counts(self) -> Distribution:
        if self._route.has_law(*self._counts):
            return self._route.law(*self._counts)
        return self._by_sweep.joint_counts

    @lazily
    def expected_counts(self) -> tuple[Value, ...]:
        return tuple(map(self._route.mean, self._counts))

    @lazily
    def contributions(self) -> tuple[Value, ...]:
        gaps = self.bandit.gaps
        return tuple(self._route.mean(Additive.count(i, len(gaps), x)) for i, x in enumerate(gaps))

    @lazily
    def rounds(self) -> Rounds:
        if is_symbolic(self._route.horizon):
            raise InputError(_MOMENTS_ALONE)
        found = checked(self._route.arm_probabilities())
        vectors = tuple(tuple(map(self._route.reported, vector)) for vector in found)
        regrets = tuple(total(map(mul, vector, self.bandit.gaps)) for vector in checked(vectors))
        return Rounds(
            vectors, regrets, tuple(accumulate(checked(regrets), lambda *two: total(two)))
        )

    def gives(self, part: Part) -> bool:
        route, job = self._route, self._job
        kind = "floats" if job.setting.floats else "symbols" if job.region.symbols else "integers"
        if not is_symbolic(self._route.horizon) and job.possible_states <= SWEPT_FOR_A_REPORT[kind]:
            return True
        if part == "variances":
            return route.variance(self._counts[0]) is not None
        if part == "rounds":
            return not is_symbolic(self._route.horizon)
        if part == "joint":
            return route.has_law(*self._regrets)
        return all(map(route.has_law, self._regrets))

    @cached_property
    def _regrets(self) -> tuple[Additive, Additive]:
        """Pseudo-regret and realized regret."""
        best = [self.bandit.best_mean] * len(self.bandit.arms)
        return Additive(self.bandit.gaps), Additive(best, -1)

    @cached_property
    def _counts(self) -> list[Additive]:
        arms = len(self.bandit.arms)
        return [Additive.count(arm, arms) for arm in range(arms)]

    @lazily
    def _by_sweep(self) -> Analysis:
        if is_symbolic(self._route.horizon):
            raise InputError(_MOMENTS_ALONE)
        try:
            (result,) = Analysis.swept(self._job, {self._job.horizon}, None)
        except TooLarge as error:
            raise TooLarge(
                "Expected counts and regret are within reach here, but this answer needs the "
                f"joint law of all the arms. {error}"
            ) from None
        return result

    def states(self, complete: bool = False) -> CountsLaw:
        return self._by_sweep.states(complete)


class Deferred(Distribution):
    """A law whose values are worked out only when more than its moments is asked for."""

    _result: Routed
    _quantity: Additive
    _swept: Callable[[Analysis], Distribution]

    def __init__(
        self, result: Routed, quantity: Additive, swept: Callable[[Analysis], Distribution]
    ) -> None:
        vars(self).update(
            _result=result, _quantity=quantity, _swept=swept, region=result._job.region
        )

    def __getattr__(self, name: str) -> object:
        if name in ("values", "weights", "scale"):
            return getattr(self._law, name)
        raise AttributeError(name)

    @cached_property
    def mean(self) -> Value:
        with self._result._job.budget.enforced():
            return self._result._route.mean(self._quantity)

    @cached_property
    def variance(self) -> Value:
        with self._result._job.budget.enforced():
            known = self._result._route.variance(self._quantity)
        return self._law.variance if known is None else known

    @cached_property
    def _law(self) -> Distribution:
        route = self._result._route
        with route.job.budget.enforced():
            if route.has_law(self._quantity):
                return route.law(self._quantity).image(lambda value: value[0])
            return self._swept(self._result._by_sweep)

    @property
    def is_exact(self) -> bool:
        return self._result.is_exact

    def within(self, region: Region) -> Distribution:
        return self._law.within(region)

    def __repr__(self) -> str:
        return repr(self._law) if "_law" in vars(self) else f"<A law of mean {describe(self.mean)}>"
