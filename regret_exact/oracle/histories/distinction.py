"""`distinguish`: the shortest history on which two policies differ."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import TooLarge
from regret_exact.exact.numbers import Value, is_symbolic, tidy
from regret_exact.model.history import History
from regret_exact.oracle.histories.walk import Walk
from regret_exact.oracle.reference.settings import last_round, read_settings
from regret_exact.oracle.reports.wording import choice_text, history_text, report_line
from regret_exact.policies import Policy, as_policy
from regret_exact.policies.decisions import Probabilities
from regret_exact.policies.spelling import PolicyLike

DEFAULT_ROUNDS = 200
DEFAULT_WORK = 20_000
MAX_WORK = 5_000_000
"""Branches times arms, for each number of arms."""


@dataclass(frozen=True, repr=False)
class Distinction:
    """True if the policies differ."""

    policies: tuple[Policy, Policy]
    history: History | None
    """The shortest after which they differ, or None if there is none within `rounds`."""
    probabilities: tuple[Probabilities, ...]
    """Each policy's after that history."""
    rounds: dict[int, int]
    """For each number of arms, the round up to which they agree on every history."""

    def __bool__(self) -> bool:
        return self.history is not None

    def __repr__(self) -> str:
        if self.history is None:
            reach = (f"round {rounds} with {arms} arms" for arms, rounds in self.rounds.items())
            return f"no difference up to {', or '.join(reach)}"
        heading = f"they differ in round {len(self.history) + 1}, with {self.history.arms} arms"
        lines = [("history", history_text(self.history))]
        lines += zip(("first", "second"), map(choice_text, self.probabilities))
        return "\n".join([heading, *(report_line(*line) for line in lines)])


def distinguish(
    a: PolicyLike,
    b: PolicyLike,
    arms: int | Iterable[int] | None = None,
    *,
    horizon: int | None = None,
    rewards: Iterable[object] = (0, 1),
) -> Distinction:
    """The shortest history that both policies can reach and after which their probabilities differ.

    The search covers two and three arms unless `arms` is given, and every round up to `horizon`.
    Without one it goes as far as some thousands of states take it; the result says how far that is.
    """
    policies = as_policy(a), as_policy(b)
    walks, reached = {}, {}
    for setting in read_settings(policies, arms, horizon, rewards):
        outcomes = [setting.outcomes] * setting.arms
        last = setting.horizon or min(DEFAULT_ROUNDS, *(last_round(p, setting) for p in policies))
        walks[Walk(policies, setting, outcomes, merge=True)] = last
        reached[setting.arms] = 0
    while walks:
        for walk, last in list(walks.items()):
            for history, answers in walk.level():
                if any(map(_differ, *answers)):
                    return Distinction(policies, history, answers, reached)
            reached[walk.setting.arms] += 1
            work = walk.branches * walk.setting.arms
            if walk.played == last or (horizon is None and work > DEFAULT_WORK):
                del walks[walk]
            elif work > MAX_WORK:
                raise TooLarge(
                    f"With {walk.setting.arms} arms the policies agree up to round {walk.played}, "
                    f"and the next has too many histories. Lower the horizon to {walk.played}."
                )
    return Distinction(policies, None, (), reached)


def _differ(a: Value, b: Value) -> bool:
    """Provably: enclosures that overlap count as equal."""
    if isinstance(a, Enclosure) or isinstance(b, Enclosure):
        return is_symbolic(a) or is_symbolic(b) or not Enclosure.of(a).overlaps(b)
    return bool(tidy(a - b) != 0 if is_symbolic(a) or is_symbolic(b) else a != b)
