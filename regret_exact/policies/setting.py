"""What a policy may know before the first round, and what it declares about itself."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from regret_exact.exact.gate import whole
from regret_exact.exact.numbers import Integers, symbols_in
from regret_exact.model.bandit import MAX_HORIZON, Bandit

SINGLE_PRECISION = 1e-5
DOUBLE_PRECISION = 1e-13


class Clock(NamedTuple):
    """Where a run stands. A parameter that is a formula is read here."""

    played: int
    horizon: int | None
    arms: int
    start: int = 0

    def next(self) -> Clock:
        return Clock(self.played + 1, *self[1:])

    def names(self, played: Integers | int | None = None) -> dict[str, Integers | int | None]:
        """For a formula: now, or after these numbers of rounds."""
        played = self.played if played is None else played
        return {"N": played, "t": played + 1, "T": self.horizon, "K": self.arms}


class Leeway(NamedTuple):
    """How far a program under test may be from the exact scores, and its rewards from ours."""

    tolerance: float = 0.0
    blur: float = 0.0


@dataclass(frozen=True)
class Setting:
    labels: tuple[str, ...]
    horizon: int | None
    outcomes: tuple[Fraction, ...]
    floats: bool = False
    """Whether floats with a proven error will do for weights."""
    start: int = 0
    """The rounds before the policy is first asked, as in a burn-in."""
    symbols: frozenset[str] = frozenset()
    """The names in the bandit's means."""
    leeway: Leeway = Leeway()  # noqa: RUF009
    magnifies: bool = False
    """Whether even tiny probabilities are needed to several digits."""

    @classmethod
    def of(cls, bandit: Bandit, horizon: object) -> Setting:
        rounds, symbols = whole(horizon, "horizon", maximum=MAX_HORIZON), symbols_in(*bandit.means)
        return cls(bandit.arms, rounds, bandit.outcomes, symbols=frozenset(symbols))

    @property
    def arms(self) -> int:
        return len(self.labels)

    @property
    def reward_size(self) -> float:
        """The scale on which tolerances are meant."""
        return float(max(map(abs, self.outcomes), default=0) or 1)

    def clock(self, played: int = 0) -> Clock:
        return Clock(played, self.horizon, self.arms, self.start)


@dataclass(frozen=True)
class Traits:
    """All that the rest of the package needs to know of a policy, in place of its class."""

    reads: Literal["nothing", "round", "pulls", "counts"] = "counts"
    """How much it looks at, beside its memory. It is asked once for each case that this leaves."""
    rewards: Literal["any", "[0, 1]", "0 or 1"] = "any"
    arms: int | None = None
    """The number of arms, if it needs a certain one."""
    has_memory: bool = False
    is_rational: bool = True
    """False if the probabilities are known only as enclosures."""
    on_arrays: bool = False
    """Whether whole rows of states are decided at once, some of them perhaps unreachable."""
    needs_horizon: bool = False
    holds_function: bool = False
    """Whether a user's code takes part, which may answer differently at another time."""
    reads_history: bool = False
    """Whether no paths merge, and a round costs more the later it is."""
    draws_only_in_ties: bool = False
    tolerance: float = 0.0
    """How closely ordinary floating-point code finds its scores; 0 if it has none."""

    @property
    def ignores_outcomes(self) -> bool:
        return self.reads != "counts" and not self.has_memory
