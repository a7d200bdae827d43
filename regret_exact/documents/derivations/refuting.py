"""A small bandit on which a step fails, however the text may have meant it.

Its arms are Bernoulli, and the first alone is best, so no assumption of that kind is ever broken.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

from regret_exact.documents.derivations.indices import BEST_ARM, FIRST_ROUND, LAST_ROUND
from regret_exact.model.history import History
from regret_exact.proof.kernel.rules import CONVERSE
from regret_exact.proof.kernel.terms import ARM, ROUND, Term, degree, free, is_known, subterms
from regret_exact.proof.moves import ZERO
from regret_exact.proof.world import Move, Witness, World

HORIZONS = {2: (2, 4), 3: (3, 2)}
"""For each number of arms."""
UNIFORM = "each arm equally likely"
ADAPTIVE = "a random arm first, then arm 1 after a 1 and arm 2 after a 0"
Play: TypeAlias = str | tuple[int, ...]
"""One of those two policies, or the arms in order."""


class SmallBandit(NamedTuple):
    means: str
    spread: str | None = None
    """How far a reward is from its mean, either way. Without one, the arms are Bernoulli."""


USUAL = (SmallBandit("0.7 0.4 0.5"), SmallBandit("0.9 0.1 0.3"), SmallBandit("0.3 0.2 0.1"))
SPECIAL: tuple[tuple[SmallBandit, Play], ...] = (
    *((SmallBandit("0.7 0.4", "0"), play) for play in (UNIFORM, (0, 1, 0))),
    *((SmallBandit("0.7 0.4", "1"), play) for play in ((0, 0, 0), (1, 1, 1), UNIFORM)),
    (SmallBandit("0.7 0", "0.25"), (0, 1, 0)),
    *(
        (SmallBandit(means, "0.25"), UNIFORM)
        for means in ("0.6 0.6", "0 -0.3", "1 0.3", "1.3 0.3", "-0.3 -0.7", "2.7 1.4")
    ),
)
"""For three rounds: no noise, unit variance, one arm forever, a tie, a mean or gap of 0 or 1."""


class Conjecture(NamedTuple):
    left: Term
    relation: str
    right: Term
    assumed: tuple[Term, ...]
    losses: bool


class Latitude(NamedTuple):
    """What the text may have fixed. The step must then fail for every way of fixing it."""

    arms: bool
    """Their number."""
    policy: bool
    best_arm: bool
    """Whether a free index may be the best arm."""


class Refutation(NamedTuple):
    world: World
    play: Play
    witness: Witness


@lru_cache(maxsize=256)
def refutation(claim: Conjecture, latitude: Latitude) -> Refutation | None:
    def with_arms(arms: int) -> Refutation | None:
        # A policy that takes the arms in turn is described for whole turns.
        horizons = (x for x in HORIZONS[arms] if x % arms == 0 or not latitude.policy)
        return _some(at_size(arms, horizon) for horizon in horizons)

    def at_size(arms: int, horizon: int) -> Refutation | None:
        return _every(
            _some(_on_a_bandit(claim, latitude, bandit, arms, horizon, at) for bandit in USUAL)
            for at in _indices(claim, arms, horizon, latitude.best_arm)
        )

    return (_every if latitude.arms else _some)(map(with_arms, HORIZONS))


def _some(found: Iterable[Refutation | None]) -> Refutation | None:
    return next(filter(None, found), None)


def _every(found: Iterable[Refutation | None]) -> Refutation | None:
    """The first, if there is one in each case."""
    first = None
    for each in found:
        if each is None:
            return None
        first = first or each
    return first


def _indices(
    claim: Conjecture, arms: int, horizon: int, best_too: bool
) -> Iterator[dict[str, int]]:
    """Each value of the free ones, distinct letters being distinct."""
    fixed = {BEST_ARM: 0, FIRST_ROUND: 0, LAST_ROUND: horizon - 1}
    unbound = sorted(free(claim.left - claim.right) - fixed.keys(), key=tuple)
    some_arms, some_rounds = ([x for x in unbound if x[0] == sort] for sort in (ARM, ROUND))
    for chosen in permutations(range(0 if best_too or some_arms[1:] else 1, arms), len(some_arms)):
        for when in permutations(range(horizon), len(some_rounds)):
            values = [*fixed.items(), *zip(some_arms + some_rounds, chosen + when)]
            yield {index[1]: value for index, value in values}


def _on_a_bandit(
    claim: Conjecture,
    latitude: Latitude,
    bandit: SmallBandit,
    arms: int,
    horizon: int,
    at: Mapping[str, int],
) -> Refutation | None:
    overshoots: set[bool] = set()

    def under(play: Play) -> Refutation | None:
        world = _world(bandit, arms, horizon, play, claim.losses)
        if (witness := world.witness(*claim[:4], at)) is None:
            return None
        overshoots.add(witness.left > witness.right)
        # If one policy overshoots an expectation and another falls short, a mixture of them fits.
        is_between = len(overshoots) > 1 and is_known(claim.left - claim.right)
        return None if is_between else Refutation(world, play, witness)

    if not latitude.policy:
        return _some(map(under, (UNIFORM, ADAPTIVE)))
    # Under a policy that keeps to one arm, many a false step reads 0 = 0.
    orders = (x for x in product(range(arms), repeat=horizon) if len(set(x)) > 1)
    plays: list[Play] = [UNIFORM, *orders, ADAPTIVE]
    return _every(map(under, plays))


@lru_cache(maxsize=256)
def fits_a_special_case(claim: Conjecture, summands: tuple[Term, ...]) -> bool:
    """Whether an author might write the step of some special bandit or policy.

    None would write an inequality that is never strict, or spell out a term that is always 0.
    """
    left, relation, right, assumed, losses = claim
    if any(x[0] in ("E", "E|") and degree(x[1]) > 1 for x in subterms(left - right)):
        return True  # A law's variance can be anything.
    has_a_number = "number" in (left[0], right[0])
    terms = [x for x in summands if x[0] != "number" and not has_a_number]
    for (bandit, play), at in product(SPECIAL, _indices(claim, 2, 3, best_too=True)):
        world = _world(bandit, 2, 3, play, losses)
        if relation != "=":
            if world.witness(left, CONVERSE[relation], right, assumed, at):
                return True
        elif not world.witness(*claim[:4], at) and all(
            world.witness(x, "=", ZERO, (), at) for x in terms
        ):
            return True
    return False


@cache
def _world(bandit: SmallBandit, arms: int, horizon: int, play: Play, losses: bool) -> World:
    """With `losses`, every reward is 1 lower, so that a Bernoulli loss is its negative."""
    means = tuple(Fraction(x) - losses for x in bandit.means.split()[:arms])

    def law(mean: Fraction) -> list[tuple[Fraction, Fraction]]:
        if bandit.spread is None:
            return [(Fraction(1 - losses), mean + losses), (Fraction(-losses), 1 - losses - mean)]
        return [(mean + sign * Fraction(bandit.spread), Fraction(1, 2)) for sign in (1, -1)]

    def moves(history: History) -> Iterator[Move]:
        choices: Sequence[int] = range(arms)
        if isinstance(play, tuple):
            choices = [play[len(history)]]
        elif play == ADAPTIVE and history:
            choices = [0 if history[-1][1] else 1]
        return ((arm, y, p / len(choices)) for arm in choices for y, p in law(means[arm]))

    variances = (sum((p * (y - mean) ** 2 for y, p in law(mean)), Fraction(0)) for mean in means)
    return replace(World.grown(means, means[0], horizon, moves), variances=tuple(variances))
