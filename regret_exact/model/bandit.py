"""Arms, their means and their gaps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from string import ascii_uppercase

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.formatting import short_text
from regret_exact.exact.gate import is_list, labelled, rational, sequence
from regret_exact.exact.numbers import Number, is_symbolic, tidy, total
from regret_exact.exact.symbols import Region, substituted
from regret_exact.formulas.exactly import number, probability, probability_vector
from regret_exact.model.beta import Beta

MAX_ARMS = 1000
MAX_OUTCOMES = 1000
MAX_HORIZON = 1_000_000
"""For a policy. Given counts may have any horizon."""


@dataclass(frozen=True)
class Rewards:
    """One arm's reward distribution, with the outcomes in the order given."""

    outcomes: tuple[Fraction, ...]
    probabilities: tuple[Number, ...]

    @classmethod
    def of(cls, outcomes: object, probabilities: object, what: str) -> Rewards:
        values = tuple(rational(x, "an outcome") for x in sequence(outcomes, "outcomes"))
        if len(values) > MAX_OUTCOMES:
            raise InputError(f"An arm may have at most {MAX_OUTCOMES} outcomes.")
        if len(set(values)) < len(values):
            raise InputError(
                "An outcome is listed twice. List it once, with its total probability."
            )
        chances = probability_vector(probabilities, f"the probabilities of {what}")
        if len(chances) != len(values):
            raise InputError(
                f"There are {len(values)} outcomes, but {what} has {len(chances)} probabilities. "
                "Write 0 for an outcome that it never gives."
            )
        return cls(values, chances)

    @cached_property
    def mean(self) -> Number:
        return total(x * p for x, p in zip(self.outcomes, self.probabilities))

    @cached_property
    def possible(self) -> tuple[tuple[Fraction, Number], ...]:
        """Each outcome whose probability is not 0, with that probability."""
        return tuple((x, p) for x, p in zip(self.outcomes, self.probabilities) if p != 0)

    @cached_property
    def support(self) -> tuple[Fraction, ...]:
        """The possible outcomes, in increasing order."""
        return tuple(sorted(x for x, _ in self.possible))


@dataclass(frozen=True, repr=False)
class Bandit:
    """K arms. Build one with `bernoulli`, `finite` or `from_means`."""

    means: tuple[Number, ...]
    arms: tuple[str, ...]
    """The labels."""
    rewards: tuple[Rewards, ...] | None = None
    """None when only the means are known, which is enough for one path or for given counts."""
    best: int | None = None
    """The arm named as best among symbolic means."""
    priors: tuple[Beta, ...] | None = None
    """Set when the means are drawn from these priors; `means` then holds the prior means."""

    @classmethod
    def bernoulli(
        cls, means: Iterable[object], arms: Iterable[str] | None = None, best: object = None
    ) -> Bandit:
        """Rewards of 1 or 0. A mean is a number, a polynomial, or a prior such as "Beta(1,1)"."""
        given = _per_arm(means, "means")
        labels = arm_labels(len(given), arms)
        priors = tuple(prior for prior in map(Beta.read, given) if prior is not None)
        if priors:
            if len(priors) < len(given) or best is not None:
                raise InputError("With priors, every arm needs one, and no arm can be named best.")
            given = tuple(prior.mean for prior in priors)
        chances = tuple(
            probability(mean, f"the mean of Bernoulli arm {label}")
            for mean, label in zip(given, labels)
        )
        rewards = tuple(Rewards((Fraction(1), Fraction(0)), (p, tidy(1 - p))) for p in chances)
        return cls(chances, labels, rewards, priors=priors or None)._checked(best)

    @classmethod
    def finite(
        cls,
        outcomes: Iterable[object],
        probabilities: Iterable[Iterable[object]],
        arms: Iterable[str] | None = None,
        best: object = None,
    ) -> Bandit:
        """A row of probabilities for each arm, over shared outcomes or a row of outcomes each."""
        rows = _per_arm(probabilities, "probabilities")
        labels = arm_labels(len(rows), arms)
        values = sequence(outcomes, "outcomes")
        if not any(map(is_list, values)):
            values = (values,) * len(rows)
        elif len(values) != len(rows):
            raise InputError(f"Give one list of outcomes, or one for each of the {len(rows)} arms.")
        rewards = tuple(
            Rewards.of(x, p, f"arm {label}") for x, p, label in zip(values, rows, labels)
        )
        return cls(tuple(arm.mean for arm in rewards), labels, rewards)._checked(best)

    @classmethod
    def from_means(
        cls, means: Iterable[object], arms: Iterable[str] | None = None, best: object = None
    ) -> Bandit:
        """Any real means, with no reward distribution."""
        given = _per_arm(means, "means")
        if any(map(Beta.read, given)):
            raise InputError("Priors need a policy. One path and given counts need fixed means.")
        labels = arm_labels(len(given), arms)
        values = tuple(number(x, f"the mean of arm {label}") for x, label in zip(given, labels))
        return cls(values, labels)._checked(best)

    @cached_property
    def best_mean(self) -> Number:
        """The largest mean. It is a `Max` where symbols leave the best arm open."""
        if self.priors is not None:
            raise InputError("Under a prior the best mean is random. Give fixed means for this.")
        if self.best is not None:
            return self.means[self.best]
        if not any(map(is_symbolic, self.means)):
            return max(self.means)
        from sympy import Max

        candidates = list(dict.fromkeys(self.means))
        for mean in list(candidates):
            if any(self.region.bounds(x - mean)[0] >= 0 for x in candidates if x != mean):
                candidates.remove(mean)
        return tidy(Max(*candidates))

    @cached_property
    def region(self) -> Region:
        """The values of the symbols at which these are probabilities, and `best` is best."""
        chances = (p for arm in self.rewards or () for p in arm.probabilities)
        region = Region(read=number).with_probabilities(chances)
        if self.best is not None:
            for label, mean in zip(self.arms, self.means):
                rule = f"arm {self.arms[self.best]} is named best, so arm {label} may not exceed it"
                region = region.requiring(self.means[self.best] - mean, rule)
        return region

    @cached_property
    def gaps(self) -> tuple[Number, ...]:
        return tuple(tidy(self.best_mean - mean) for mean in self.means)

    def benchmark(self, horizon: int) -> Number:
        """What the best arm earns in expectation over the horizon."""
        return tidy(horizon * self.best_mean)

    @property
    def distributions(self) -> tuple[Rewards, ...]:
        """The reward distributions, which a policy cannot run without."""
        if self.rewards is None:
            raise InputError(
                "A policy needs reward distributions, not only means. "
                "Use Bandit.bernoulli or Bandit.finite."
            )
        return self.rewards

    @cached_property
    def outcomes(self) -> tuple[Fraction, ...]:
        """Every reward that can occur, in increasing order."""
        return tuple(sorted({x for arm in self.distributions for x in arm.support}))

    @cached_property
    def is_symbolic(self) -> bool:
        chances = (p for arm in self.rewards or () for p in arm.probabilities)
        return any(map(is_symbolic, [*self.means, *chances]))

    def index(self, arm: object) -> int:
        """The position of an arm, given its label or its index from 0."""
        return arm_index(arm, self.arms)

    def subs(self, values: Mapping[str, Number]) -> Bandit:
        """With numbers in place of the symbols that have these names."""
        self.region.at(values)
        rewards = self.rewards and tuple(
            Rewards(arm.outcomes, tuple(substituted(p, values) for p in arm.probabilities))
            for arm in self.rewards
        )
        return replace(
            self, means=tuple(substituted(x, values) for x in self.means), rewards=rewards
        )

    def __repr__(self) -> str:
        means = map(repr, self.priors) if self.priors else map(short_text, self.means)
        return f"Bandit({', '.join(f'{label}: {mean}' for label, mean in zip(self.arms, means))})"

    def _checked(self, best: object) -> Bandit:
        """With the best arm named, if symbols have values that make all of this possible."""
        bandit = self
        if best is not None:
            index = self.index(best)
            for label, mean in zip(self.arms, self.means):
                # An arm that could at most tie, at the edge of its range, is a slip too.
                lead = tidy(self.means[index] - mean)
                if lead != 0 and self.region.bounds(lead)[1] <= 0:
                    raise InputError(
                        f"Arm {self.arms[index]} is named best, but arm {label} has a larger "
                        "mean. Name that arm, or leave best out."
                    )
            bandit = replace(self, best=index)
        if bandit.is_symbolic and bandit.region.is_empty:
            rules = dict.fromkeys(rule for _, rule in bandit.region.conditions)
            raise InputError(f"No values of the symbols meet all of these: {'; '.join(rules)}.")
        return bandit


def require_bandit(value: object) -> None:
    if not isinstance(value, Bandit):
        raise InputError(
            f"Expected a bandit, such as Bandit.bernoulli(means), not {quoted(value)}."
        )


def arm_labels(count: int, labels: Iterable[object] | None = None) -> tuple[str, ...]:
    """The labels given, checked; or A, B, ..., Z, AA, AB, ..."""
    if labels is None:
        return tuple(map(_letters, range(count)))
    names = tuple(str(label).strip() for label in sequence(labels, "arms"))
    if len(names) != count:
        raise InputError(f"arms has {len(names)} labels for {count} arms. Give one for each.")
    if len(set(names)) < count or not all(name and name.isprintable() for name in names):
        raise InputError(f"Arm labels must be distinct, printable and not empty: {quoted(names)}.")
    return names


def arm_index(arm: object, labels: tuple[str, ...]) -> int:
    """An `int` is an index from 0, and text is a label."""
    if not isinstance(arm, Integral) or isinstance(arm, bool):
        return labelled(str(arm).strip(), labels)
    if not 0 <= int(arm) < len(labels):
        raise InputError(f"There is no arm {quoted(arm)}: indices run from 0 to {len(labels) - 1}.")
    return int(arm)


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def _per_arm(values: object, what: str) -> tuple[object, ...]:
    items = sequence(values, what)
    if not 1 <= len(items) <= MAX_ARMS:
        raise InputError(f"{what} must list 1 to {MAX_ARMS} arms, not {len(items)}.")
    return items
