"""What a policy has seen: the whole history, or its counts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn, cast

from regret_exact.exact.errors import InputError, Undefined, quoted
from regret_exact.exact.formatting import short_text
from regret_exact.exact.gate import rational, sequence, whole
from regret_exact.model.bandit import MAX_ARMS


class Unpulled:
    """Stands for the sample mean of an arm with no pulls. Any use of it is an error."""

    def __init__(self, arm: int) -> None:
        self.arm = arm

    def __repr__(self) -> str:
        return f"<undefined: arm {self.arm} has no pulls>"

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise Undefined(
            f"counts.means[{self.arm}] is undefined, since that arm has not been pulled. "
            f"Test counts.pulls[{self.arm}] first."
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _refuse
    __truediv__ = __rtruediv__ = __neg__ = __abs__ = __round__ = __float__ = __int__ = _refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __bool__ = _refuse


@dataclass(frozen=True, slots=True)
class Counts:
    """Each arm's number of pulls and sum of rewards."""

    pulls: tuple[int, ...]
    sums: tuple[Fraction, ...]

    @classmethod
    def empty(cls, arms: int) -> Counts:
        return cls((0,) * arms, (Fraction(0),) * arms)

    @property
    def arms(self) -> int:
        return len(self.pulls)

    @property
    def round(self) -> int:
        """The round about to be played, from 1."""
        return sum(self.pulls) + 1

    @property
    def means(self) -> tuple[Fraction, ...]:
        """The sample means. That of an arm not yet pulled is an error to use."""
        pairs = enumerate(zip(self.sums, self.pulls))
        return tuple(s / n if n else cast(Fraction, Unpulled(arm)) for arm, (s, n) in pairs)

    @property
    def successes(self) -> tuple[int, ...]:
        """The sums as integers, for rewards of 0 or 1."""
        wins = []
        for total, pulls in zip(self.sums, self.pulls):
            count, denominator = total.as_integer_ratio()
            if denominator != 1 or not 0 <= count <= pulls:
                raise InputError("successes and failures need rewards of 0 or 1. Use sums.")
            wins.append(count)
        return tuple(wins)

    @property
    def failures(self) -> tuple[int, ...]:
        return tuple(n - s for n, s in zip(self.pulls, self.successes))

    def after(self, arm: int, reward: Fraction | int) -> Counts:
        pulls, sums = list(self.pulls), list(self.sums)
        pulls[arm] += 1
        if reward:
            sums[arm] += reward
        return Counts(tuple(pulls), tuple(sums))

    def _not_a_list(self, *_: object, **__: object) -> NoReturn:
        raise InputError(
            "counts is not a list. Use counts.pulls for the numbers of pulls, or counts.sums."
        )

    __iter__ = __getitem__ = __array__ = index = _not_a_list

    def __str__(self) -> str:
        return f"pulls {list(self.pulls)} and reward sums [{', '.join(map(short_text, self.sums))}]"


class History(tuple[tuple[int, Fraction], ...]):
    """The (arm, reward) pairs so far, oldest first. Arms count from 0."""

    arms: int
    """The number of arms."""

    def __new__(cls, steps: Iterable[tuple[int, Fraction]], arms: int) -> History:
        history = super().__new__(cls, steps)
        vars(history)["arms"] = arms
        return history

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A history is immutable.")

    def __reduce__(self) -> tuple[object, ...]:
        return History, (tuple(self), self.arms)

    @classmethod
    def read(cls, steps: object, arms: int | None = None) -> History:
        """From a user's pairs. Without `arms` there are as many as are seen, and at least two."""
        if arms is None and isinstance(steps, History):
            return steps
        pairs = []
        for step in sequence(steps, "a history"):
            pair = sequence(step, "each step of a history")
            if len(pair) != 2:
                raise InputError(f"A history holds (arm, reward) pairs, not {quoted(step)}.")
            pairs.append(
                (whole(pair[0], "an arm's index", 0, MAX_ARMS - 1), rational(pair[1], "a reward"))
            )
        seen = max((arm + 1 for arm, _ in pairs), default=0)
        if arms is not None and seen > arms:
            raise InputError(
                f"The history pulls arm {seen - 1}, but arms run from 0 to {arms - 1}."
            )
        return cls(pairs, max(seen, 2) if arms is None else arms)

    @property
    def counts(self) -> Counts:
        counts = Counts.empty(self.arms)
        for arm, reward in self:
            counts = counts.after(arm, reward)
        return counts

    def after(self, arm: int, reward: Fraction) -> History:
        return History((*self, (arm, reward)), self.arms)

    def __str__(self) -> str:
        return "[" + ", ".join(f"({arm}, {short_text(reward)})" for arm, reward in self) + "]"
