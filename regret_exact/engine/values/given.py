"""Values of one path, of given counts, and of a whole tree of paths."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from regret_exact.engine.values.names import (
    RANDOM,
    Observable,
    is_linear,
    mean_reward,
    quantity,
    summed,
)
from regret_exact.engine.values.run import Run
from regret_exact.engine.values.sums import over_law
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.numbers import Number, total
from regret_exact.formulas.exactly import Scalar
from regret_exact.formulas.reading import Meaning
from regret_exact.formulas.tree import Call, Formula, Name
from regret_exact.model.allocation import Allocation
from regret_exact.model.bandit import Bandit
from regret_exact.model.path import Path
from regret_exact.policies import Policy


class OnePath(Run):
    """Nothing is random here."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.bandit, path.horizon, [*(path.rewards or ()), path.given_total])
        self.path = path

    def observed(self, wanted: Observable, node: Formula) -> Number | int:
        path, (name, arm) = self.path, wanted
        if arm is None:
            return path.pseudo_regret if name == "pseudo_regret" else path.total_reward
        if name == "S" and path.rewards is None:
            raise node.error("This needs each round's reward. Give rewards.")
        return path.counts[arm] if name == "count" else _reward_of(path, arm)

    def expectation(self, formula: Formula, statistic: Call) -> Scalar:
        raise statistic.error("This is over all runs, so it needs a policy, not one path.")


class GivenCounts(Run):
    """Expected counts determine the expectation of what is linear in counts and rewards."""

    def __init__(self, allocation: Allocation) -> None:
        super().__init__(allocation.bandit, allocation.horizon, allocation.expected_counts)
        self.counts = allocation.expected_counts

    def expectation(self, formula: Formula, statistic: Call) -> Scalar:
        if not is_linear(formula, self.arms):
            raise statistic.error("Expected counts do not determine this. It needs a policy.")
        return self.of(formula, self._expected)

    def _expected(self, node: Name | Call) -> Meaning | None:
        found = quantity(node, self.arms)
        if found is None or found.name not in RANDOM:
            return self.meaning(node)
        if found.name == "total_reward" and total(self.counts) != self.horizon:
            # Rounded counts would give each regret its own figure.
            return mean_reward(node)
        if found.arm is None:
            return summed(found, node)
        each = 1 if found.name == "count" else self.fixed(Observable("mu", found.arm), node)
        return each * self.counts[found.arm]


class Walked(Run):
    """A tree, by the law of any function of its paths. It takes no short cut."""

    def __init__(
        self,
        bandit: Bandit,
        horizon: int,
        law: Callable[[Callable[[Path], object]], Distribution],
        policy: Policy,
    ) -> None:
        super().__init__(bandit, horizon, policy.symbolic_parameters)
        self.law = law

    def expectation(self, formula: Formula, statistic: Call) -> Scalar:
        columns = [
            Observable(name, arm) for name in ("count", "S") for arm in range(len(self.arms))
        ]
        return over_law(formula, self._final, columns, self.arms, self.meaning, exactly=True)

    @cached_property
    def _final(self) -> Distribution:
        arms = range(len(self.arms))
        return self.law(lambda path: (*path.counts, *(_reward_of(path, arm) for arm in arms)))


def _reward_of(path: Path, arm: int) -> Number:
    return total(y for played, y in zip(path.assignments, path.rewards or ()) if played == arm)
