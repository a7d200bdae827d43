"""The estimates: what is known of single arms, under the names that a score can use."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from regret_exact.exact.arrays import Array, objects
from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Floats, Integers
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.reading import Meaning, is_rational
from regret_exact.formulas.tree import Formula, Name, call
from regret_exact.model.lattice import Layer
from regret_exact.policies.amounts import RATE, Stated, as_fraction
from regret_exact.policies.parameters import Parameter
from regret_exact.policies.points import Points, Seen, Steps, Tracker, recurrence
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import DOUBLE_PRECISION, Clock, Setting, Traits

ARM_NAMES = ("n", "S", "average", "variance")
AVERAGE = call("/", Name("S"), Name("n"))
VARIANCE = "max(0, (n*(excess + S) - S*S)/(n*n))"
"""`excess` is the sum of r(r - 1). It stays 0 for rewards of 0 or 1, and so splits no state."""
ESTIMATES_SHARE = 0.01
"""Of the tolerance, what the estimates themselves may be off by. The rest is for the formula."""

Names: TypeAlias = "Mapping[str, Meaning | None]"
Notes: TypeAlias = Mapping[str, Sequence[Fraction]]
"""By name and arm, what pulls and sums leave open: `excess`, `average` under steps, a prior."""


class Records(NamedTuple):
    """What a score reads of single arms. It is needed once for each record."""

    where: Integers
    """[arm, row]: each arm's record. Along a row, the last arm takes consecutive ones."""
    keys: list[Array]
    """The pulls, the sums in the layer's units, and all else in which records differ."""
    rough: Callable[[], Names]
    """The names at every record, for a reading in intervals."""
    exact: Callable[[int], Names]

    @classmethod
    def in_layer(cls, layer: Layer, notes: Sequence[Notes], setting: Setting) -> Records:
        """Given the notes for each of the layer's memories."""
        known: dict[tuple[Fraction, ...], int] = {}
        kinds = [[known.setdefault(x, len(known)) for x in zip(*each.values())] for each in notes]
        levels, count = layer.pulls, len(known)
        if count > 1:
            levels = levels * count + np.array(kinds).T.take(layer.memory, axis=1)
        where, pulls, sums = layer.records(levels)
        pulls, kind = np.divmod(pulls, count) if count > 1 else (pulls, np.zeros_like(pulls))
        columns, unit = dict(zip(notes[0], zip(*known))), layer.lattice.denominator
        clock = setting.clock(layer.played).names()

        def rough() -> Names:
            total: Meaning = sums if unit == 1 else Intervals.of(sums) / unit
            if sums.dtype == object:
                total = Intervals.of(objects(Fraction(x, unit) for x in sums.tolist()))
            own = {k: Intervals.of(objects(x))[kind] if x[1:] else x[0] for k, x in columns.items()}
            return arm_names(pulls, total, {**own, **clock})

        def exact(record: int) -> Names:
            own = {name: column[kind[record]] for name, column in columns.items()}
            total = Fraction(int(sums[record]), unit)
            return arm_names(Fraction(int(pulls[record])), total, {**own, **clock})

        return cls(where, [pulls, sums, kind], rough, exact)

    @classmethod
    def at_points(cls, points: Points, notes: Notes, setting: Setting) -> Records:
        """One for each [arm, row], in intervals that hold what correct code may estimate."""
        pulls, sums, clock = points.pulls, points.sums, setting.clock()
        noted = {
            name: np.broadcast_to(np.asarray(x, float).reshape(len(x), -1), pulls.shape)
            for name, x in notes.items()
        }

        def rough() -> Names:
            total, own = _estimated(pulls, sums, noted, setting)
            return arm_names(pulls, total, {**noted, **own, **clock.names(points.rounds)})

        def exact(record: int) -> Names:
            own = {name: _simplest(column.flat[record]) for name, column in noted.items()}
            now = clock.names(int(points.rounds[record % points.rows]))
            total = _simplest(sums.flat[record])
            return arm_names(Fraction(int(pulls.flat[record])), total, {**own, **now})

        where = np.arange(pulls.size).reshape(pulls.shape)
        return cls(where, [pulls, sums, *noted.values()], rough, exact)

    def by_state(self) -> Records:
        """One for each [arm, row], as when a score reads other arms."""
        where = self.where
        if self.keys[0].ndim > 1:
            return self
        return Records(
            np.arange(where.size).reshape(where.shape),
            [key[where] for key in self.keys],
            lambda: taken(self.rough(), where),
            lambda record: self.exact(where.item(record)),
        )


def arm_names(pulls: Meaning, total: Meaning, more: Names) -> Names:
    """Those that may be undefined are formulas, so that only their use is an error."""
    variance = {"variance": parse(VARIANCE, "the variance")} if "excess" in more else {}
    return {"n": pulls, "S": total, "average": AVERAGE, **variance, **more}


def taken(names: Names, index: Integers | int) -> Names:
    return {k: x[index] if isinstance(x, np.ndarray | Intervals) else x for k, x in names.items()}


def _estimated(
    pulls: Integers, sums: Floats, noted: Mapping[str, Floats], setting: Setting
) -> tuple[Meaning, Names]:
    """The sums, and the other estimates by name."""
    outcomes, (tolerance, blur) = list(map(float, setting.outcomes or (0, 1))), setting.leeway
    low, high = min(outcomes), max(outcomes)
    slack = max(tolerance, DOUBLE_PRECISION) * ESTIMATES_SHARE * setting.reward_size + blur
    with np.errstate(invalid="ignore"):
        average = sums / pulls
    # Any formula is exact on a sum of whole numbers, and on a mean of equal ones or of zeros.
    is_whole = not blur and all(x % 1 == 0 for x in outcomes) and (np.rint(sums) == sums).all()
    are_zeros = (sums == 0) & (low >= 0 and not blur)
    off = np.where((average == low) | (average == high) if is_whole else are_zeros, 0, slack)
    if "average" in noted:
        stepped = noted["average"]
        ends = stepped.min(initial=low), stepped.max(initial=high)
        own = {"average": Intervals(stepped - slack, stepped + slack).clipped(*ends)}
    else:
        ends = np.minimum(average, low), np.maximum(average, high)
        own = {"average": Intervals(average - off, average + off).clipped(*ends)}
    if "excess" in noted:
        error = 4 * (setting.reward_size + 1) * pulls * off
        own["excess"] = Intervals(noted["excess"] - error, noted["excess"] + error)
    return sums if is_whole else Intervals(sums - pulls * off, sums + pulls * off), own


def _simplest(value: float) -> Fraction:
    """The simplest fraction that the float may stand for."""
    simple = Fraction(value).limit_denominator(10**6)
    return simple if abs(simple - value) <= 1e-12 * abs(value) else Fraction(value)


class _Kept(NamedTuple):
    averages: tuple[Fraction, ...]
    excesses: tuple[Fraction, ...]
    clock: Clock


class Estimating(Policy):
    """Keeps what the counts do not tell: averages under a step size, and sums of squares."""

    step: Parameter[Stated | None] = Parameter(RATE, None, quiet=True)
    initial: Parameter[Fraction | None] = Parameter(rational, None, quiet=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.step, Formula) and not is_rational(self.step):
            raise InputError("step must be rational, as 0.1 and 1/t are.")

    @property
    def reads_variance(self) -> bool:
        return False

    @property
    def first_estimate(self) -> Fraction:
        return self.initial or Fraction(0)

    def refined(self, traits: Traits) -> Traits:
        has_memory = self.step is not None or self.reads_variance
        return replace(super().refined(traits), has_memory=has_memory)

    def initial_memory(self, setting: Setting) -> Hashable:
        starts = (self.first_estimate,) * setting.arms, (Fraction(0),) * setting.arms
        return _Kept(*starts, setting.clock()) if self.traits.has_memory else None

    def remember(self, memory: _Kept | None, arm: int, reward: Fraction) -> Hashable:
        if memory is None:
            return None
        averages, excesses, clock = list(memory.averages), list(memory.excesses), memory.clock
        if self.step is not None:
            averages[arm] += as_fraction(self.at("step", clock), "step") * (reward - averages[arm])
            clock = clock.next()
        if self.reads_variance:
            excesses[arm] += reward * (reward - 1)
        return _Kept(tuple(averages), tuple(excesses), clock)

    def track(self, setting: Setting) -> Tracker:
        def advance(last: Array, steps: Steps, _: Seen) -> Array:
            # Each round maps Q to kept Q + added. Composing by doubling takes log(rounds) passes.
            (played, pulled, rewards), span = steps, 1
            excesses = last[1] + (pulled * (rewards * (rewards - 1))).cumsum(axis=-1)
            if self.step is None:
                return np.broadcast_to(excesses, (2, *pulled.shape))
            rates = pulled * self.along("step", (played - 1).clip(0), setting)
            kept, added = 1 - rates, rates * rewards
            while span < kept.shape[-1]:
                added[..., span:] += kept[..., span:] * added[..., :-span]
                kept[..., span:], span = kept[..., span:] * kept[..., :-span], 2 * span
            return np.stack([kept * last[0] + added, excesses])

        start = np.outer([float(self.first_estimate), 0], np.ones(setting.arms))
        return recurrence(start, advance) if self.traits.has_memory else super().track(setting)

    def notes(self, memory: Any, setting: Setting) -> Notes:
        """From an exact memory or a tracked one: both begin with the averages and the excesses."""
        wanted = {"average": self.step is not None, "excess": self.reads_variance}
        return {name: memory[index] for index, name in enumerate(wanted) if wanted[name]}

    def records(self, layer: Layer, setting: Setting) -> Records:
        if isinstance(layer, Points):
            return Records.at_points(layer, self.notes(layer.kept, setting), setting)
        return Records.in_layer(layer, [self.notes(x, setting) for x in layer.memories], setting)
