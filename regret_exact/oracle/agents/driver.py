"""Runs someone else's agent. The agent chooses; a script [round, arm] fixes the rewards."""

from __future__ import annotations

import operator
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.numbers import Floats, Integers


class Agent(Protocol):
    """What `check_policy` drives. Arms count from 0."""

    def choose(self) -> SupportsIndex: ...

    def update(self, arm: int, reward: float, /) -> object: ...


Factory: TypeAlias = Callable[[int, int], Agent]


class NoAgent(InputError):
    """A program that made no choice that can be judged."""


@dataclass
class Breakdown(Exception):
    """What ended a run early."""

    what: str
    details: tuple[tuple[str, str], ...] = ()
    """Labelled lines for the report."""
    raised: bool = False
    """Whether the agent gave up, which is how it declines a reward."""
    hung: bool = False
    error: Exception | None = None


class Episode(NamedTuple):
    seed: int
    script: Integers
    """Entries are places in the list of outcomes."""
    arms: list[int]
    paid: list[int]
    """The outcome of each round that was played."""
    reported: list[Floats]
    """Before each choice, the agent's own scores or probabilities, if they were asked for."""
    breakdown: Breakdown | None = None

    def cut(self, rounds: int) -> Episode:
        lists = self.arms[:rounds], self.paid[:rounds], self.reported[:rounds]
        return Episode(self.seed, self.script, *lists)


def drive(
    factory: Factory, seed: int, script: Integers, rewards: Sequence[float], compare: str | None
) -> Episode:
    """One run of a new agent. `compare` names a method that gives a number for each arm."""
    count = script.shape[1]
    try:
        agent = factory(count, seed)
    except Exception as error:
        if error.__traceback__ and not error.__traceback__.tb_next:
            raise InputError(f"The factory is called as factory(n_arms, seed): {error}.") from error
        return Episode(seed, script, [], [], [], _raised("the factory", error))
    choose, update = getattr(agent, "choose", None), getattr(agent, "update", None)
    if not (callable(choose) and callable(update)):
        raise InputError(
            f"The factory gave {quoted(agent)}, but an agent has choose() and update(arm, reward). "
            "Wrap it in a class that has them."
        )
    report = getattr(agent, compare, None) if compare else None
    if compare and not callable(report):
        raise InputError(f"To compare its {compare}, give the agent a method {compare}().")
    arms, paid, reported, call, breakdown = [], [], [], "", None
    try:
        for row in script.tolist():
            if report:
                call = f"{compare}()"
                reported.append(_as_numbers(report(), count, call))
            call = "choose()"
            if type(arm := choose()) is not int or not 0 <= arm < count:
                arm = _as_arm(arm, count)
            arms.append(arm)
            paid.append(outcome := row[arm])
            call = "the last update()"
            update(arm, rewards[outcome])
    except Breakdown as caught:
        breakdown = caught
    except NoAgent:
        raise
    except Exception as error:
        breakdown = _raised(call, error)
    return Episode(seed, script, arms, paid, reported[: len(arms)], breakdown)


def _as_arm(choice: SupportsIndex, count: int) -> int:
    try:
        return range(count).index(operator.index(choice))
    except (TypeError, ValueError):
        complaint = f"gave {quoted(choice)}, but an arm is an integer from 0 to {count - 1}"
        raise Breakdown(f"choose() {complaint}") from None


def _as_numbers(given: ArrayLike | None, count: int, call: str) -> Floats:
    """NaN for none."""
    try:
        return np.array([None] * count if given is None else given, float).reshape(count)
    except (TypeError, ValueError):
        raise Breakdown(f"{call} gave {quoted(given)}, not {count} numbers or None") from None


def _raised(call: str, error: Exception) -> Breakdown:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{PurePath(frame.filename).name}:{frame.lineno}"
    return Breakdown(f"{call} raised {quoted(error, 200)} at {place}", raised=True, error=error)
