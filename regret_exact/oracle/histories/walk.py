"""The histories that policies can reach, a round at a time, with their exact probabilities."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from regret_exact.model.history import Counts, History
from regret_exact.policies.decisions import Probabilities
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting

State: TypeAlias = tuple[History, Counts, tuple[Hashable, ...]]
Answers: TypeAlias = tuple[Probabilities, ...]
Level: TypeAlias = list[tuple[History, Answers]]


class Walk:
    """Follows the first policy's choices. It may stop short of the setting's horizon.

    With `merge`, one history stands for all that the policies cannot tell from it.
    """

    def __init__(
        self,
        policies: Sequence[Policy],
        setting: Setting,
        outcomes: Sequence[Sequence[Fraction]],
        merge: bool,
    ) -> None:
        self.policies = [policy.within(setting) for policy in policies]
        self.setting, self.outcomes, self.merge = setting, outcomes, merge
        self.played, self.branches = 0, 1
        """The rounds walked, and the histories in those and in the next, before any merging."""
        self._level: list[tuple[State, Answers]] = []

    def level(self) -> Iterator[tuple[History, Answers]]:
        """The next round's histories, each with every policy's probabilities."""
        states, self._level = list(self._following(self._level)), []
        asked = []
        for index, policy in enumerate(self.policies):
            cases = [(counts, memories[index]) for _, counts, memories in states]
            distinct = list(dict.fromkeys(cases))
            known = dict(zip(distinct, policy.ask(distinct, self.setting)))
            asked.append([known[case] for case in cases])
        for state, answers in zip(states, zip(*asked)):
            self._level.append((state, answers))
            self.branches += sum(len(self.outcomes[arm]) for arm in _possible(answers))
            yield state[0], answers
        self.played += 1

    def _following(self, level: list[tuple[State, Answers]]) -> Iterator[State]:
        policies, setting, seen = self.policies, self.setting, set()
        if not level:
            memories = tuple(policy.initial_memory(setting) for policy in policies)
            yield History((), setting.arms), Counts.empty(setting.arms), memories
        for (history, counts, memories), answers in level:
            for step in ((arm, x) for arm in _possible(answers) for x in self.outcomes[arm]):
                kept = tuple(p.remember(memory, *step) for p, memory in zip(policies, memories))
                if (state := (counts.after(*step), kept)) not in seen:
                    yield history.after(*step), *state
                    if self.merge:
                        seen.add(state)


def _possible(answers: Answers) -> list[int]:
    return [arm for arm, chance in enumerate(answers[0]) if chance != 0]
