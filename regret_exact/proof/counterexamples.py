"""When a hypothesis is dropped. Every line of the basic proofs is evaluated, to see which fail."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from typing import NamedTuple

from regret_exact.exact.errors import InputError, TooLarge
from regret_exact.exact.formatting import short_text
from regret_exact.exact.gate import rational, sequence, whole
from regret_exact.model.bandit import Bandit, arm_labels
from regret_exact.model.history import History
from regret_exact.policies import as_policy
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting
from regret_exact.proof import theorems
from regret_exact.proof.chain import Chain, CheckedStep
from regret_exact.proof.symbols import A, E, Y, mu, pseudo_regret, realized_regret, t
from regret_exact.proof.world import MAX_PATHS, Move, Witness, World

MEANS = ("0.60", "0.45")

Law = Sequence[tuple[Fraction, Fraction]]
"""Each reward with its probability."""


class Failure(NamedTuple):
    """A line of a proof that does not follow here. The first line of a chain is line 1."""

    chain: Chain
    line: int
    step: CheckedStep
    witness: Witness


@dataclass(frozen=True, repr=False)
class Counterexample:
    title: str
    story: str
    bandit: Bandit
    """With the stated means, by which both regrets are measured."""
    policy: Policy | None
    world: World

    @cached_property
    def expected_pseudo_regret(self) -> Fraction:
        return self.world.value(E(pseudo_regret))

    @cached_property
    def expected_realized_regret(self) -> Fraction:
        return self.world.value(E(realized_regret))

    @cached_property
    def biased_reward(self) -> Witness | None:
        """Where a reward's conditional mean is not the stated one, if anywhere."""
        return self.world.witness(E(Y[t], given=t), "=", mu[A[t]])

    @cached_property
    def survivors(self) -> tuple[Chain, ...]:
        """The general theorems whose statements still hold."""
        return tuple(x for x in theorems.BASIC if self.world.witness(*x.statement[:3]) is None)

    @property
    def broken(self) -> tuple[Chain, ...]:
        return tuple(chain for chain in theorems.BASIC if chain not in self.survivors)

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """The steps that fail in themselves, not by citing a theorem that does."""
        return tuple(
            Failure(chain, line, step, witness)
            for chain in theorems.BASIC
            for line, step in enumerate(chain.steps, 2)
            if not any(reason in self.broken for reason in step.reasons)
            and (witness := self.world.witness(*step.statement[:3]))
        )

    def __repr__(self) -> str:
        return (
            f"<{self.title}: expected pseudo-regret {short_text(self.expected_pseudo_regret)}, "
            f"expected realized regret {short_text(self.expected_realized_regret)}>"
        )


def peeking(means: Iterable[object] = MEANS, horizon: int = 1) -> Counterexample:
    """A policy that sees this round's reward of every arm before it chooses."""
    stated = _means(means)
    if 2 ** len(stated) > MAX_PATHS:
        raise TooLarge(f"Peeking is worked out for at most {MAX_PATHS.bit_length() - 1} arms.")
    law: dict[tuple[int, Fraction], Fraction] = defaultdict(Fraction)
    for draws in product(*map(_coin, stated)):
        rewards, chances = zip(*draws)
        law[rewards.index(max(rewards)), max(rewards)] += prod(chances)
    moves = [(arm, reward, chance) for (arm, reward), chance in law.items()]
    return _example(
        "A policy that sees the current reward",
        "Before it chooses, the policy sees what every arm would pay in this round. It takes the "
        "largest reward, and the first such arm in a tie.",
        World.grown(stated, max(stated), whole(horizon, "horizon"), lambda _: moves),
    )


def wrong_generator(
    means: Iterable[object] = MEANS,
    actual: Iterable[object] = ("0.60", "0.55"),
    policy: object = "Uniform",
    horizon: int = 1,
) -> Counterexample:
    """Rewards drawn with the `actual` means, while regret is measured with the stated ones."""
    stated = _means(means)
    drawn = _means(actual, like=stated)
    return _example(
        "A generator with other means",
        f"The rewards are really drawn with means {_listed(drawn)}.",
        *_played(stated, policy, horizon, lambda _, arm: _coin(drawn[arm])),
    )


def drifting(
    means_by_round: Iterable[Iterable[object]] = (MEANS, ("0.40", "0.55")),
    policy: object = "PlayTheWinner",
) -> Counterexample:
    """A row of means for each round. Regret is measured with the first."""
    given = sequence(means_by_round, "means_by_round")
    if len(given) < 2:
        raise InputError("means_by_round needs a row of means for each of two rounds or more.")
    rows = [_means(row, like=_means(given[0])) for row in given]
    later = "; ".join(f"{_listed(row)} in round {n}" for n, row in enumerate(rows[1:], 2))
    return _example(
        "Means that drift",
        f"Those are the means of round 1. They become {later}.",
        *_played(rows[0], policy, len(rows), lambda past, arm: _coin(rows[len(past)][arm])),
    )


def wrong_benchmark(
    means: Iterable[object] = MEANS,
    benchmark: object = "0.45",
    policy: object = "Uniform",
    horizon: int = 1,
) -> Counterexample:
    """Regret measured from a value that need not be the largest mean."""
    stated, best = _means(means), rational(benchmark, "benchmark")
    world, chosen = _played(stated, policy, horizon, lambda _, arm: _coin(stated[arm]))
    return _example(
        "A benchmark that is not the largest mean",
        f"Regret is measured from {short_text(best)} a round, in place of the largest mean.",
        replace(world, best_mean=best),
        chosen,
    )


def dependent_rewards(
    means: Iterable[object] = MEANS, policy: object = "Greedy(opening='none')", horizon: int = 2
) -> Counterexample:
    """No counterexample: the rewards depend on the history, but keep their conditional mean."""
    stated = _means(means)

    def law(past: History, arm: int) -> Law:
        return [(stated[arm], Fraction(1))] if past and past[-1][1] == 1 else _coin(stated[arm])

    return _example(
        "Dependent rewards that keep their conditional mean",
        "After a reward of 1, though, the next reward is exactly the mean of the arm played. "
        "The rewards of one arm are then neither independent nor identically distributed.",
        *_played(stated, policy, horizon, law, more_rewards=stated),
    )


def standard() -> tuple[Counterexample, ...]:
    """Each of the cases, with its default numbers."""
    return peeking(), wrong_generator(), drifting(), wrong_benchmark(), dependent_rewards()


def _means(given: Iterable[object], like: Sequence[Fraction] = ()) -> tuple[Fraction, ...]:
    means = tuple(rational(mean, "a mean") for mean in sequence(given, "means"))
    Bandit.bernoulli(means)  # It refuses what is no probability.
    if like and len(like) != len(means):
        raise InputError(f"Each list of means needs one for each of the {len(like)} arms.")
    return means


def _coin(mean: Fraction) -> Law:
    return [(Fraction(1), mean), (Fraction(0), 1 - mean)]


def _listed(means: Sequence[Fraction]) -> str:
    return f"({', '.join(map(short_text, means))})"


def _played(
    means: tuple[Fraction, ...],
    policy: object,
    horizon: int,
    law: Callable[[History, int], Law],
    more_rewards: Sequence[Fraction] = (),
) -> tuple[World, Policy]:
    rounds, rewards = whole(horizon, "horizon"), (Fraction(0), Fraction(1), *more_rewards)
    chosen = as_policy(policy).within(Setting(arm_labels(len(means)), rounds, rewards))

    def moves(history: History) -> Iterator[Move]:
        for arm, chance in enumerate(chosen.probabilities(history, len(means), rounds)):
            if not isinstance(chance, Fraction):
                raise InputError(
                    "A counterexample needs a policy whose probabilities are fractions."
                )
            yield from ((arm, reward, chance * p) for reward, p in law(history, arm))

    return World.grown(means, max(means), rounds, moves), chosen


def _example(title: str, story: str, world: World, policy: Policy | None = None) -> Counterexample:
    story = f"Bernoulli arms have the stated means {_listed(world.means)}. {story}"
    return Counterexample(title, story, Bandit.bernoulli(world.means), policy, world)
