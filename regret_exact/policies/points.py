"""States along runs, in floats: the layer that the oracle and the simulator ask a policy about."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import NamedTuple, TypeAlias

import numpy as np

from regret_exact.exact.arrays import Array, group_by_identity
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.model.lattice import Lattice, Layer
from regret_exact.model.state_weights import StateWeights
from regret_exact.policies.decisions import Decision, Stretches, as_floats, even_table, joined


class Steps(NamedTuple):
    """The same consecutive rounds of some runs."""

    played: Integers
    """[round]: the rounds played after each."""
    pulled: Mask
    """[arm, run, round]. No arm is pulled before a run's first round or after its last."""
    rewards: Floats
    """[run, round]"""


class Seen(NamedTuple):
    """What a policy has been shown after each of some steps. Arrays are [..., run, round]."""

    pulls: Integers
    sums: Floats
    signatures: Integers
    """A hash of each arm's rewards, in their order."""
    memory: Array
    """Floats, or else the exact memories as objects."""

    def map(self, change: Callable[[Array], Array]) -> Seen:
        return Seen._make(map(change, self))


Tracker: TypeAlias = Callable[[Steps, Seen], Seen]
"""Fills in the memory. It gets every step once, in order. The last runs may drop out."""


@dataclass(frozen=True, eq=False)
class Points(Layer):
    """Each state is a row, and its sums are floats. None has played fewer rounds than `played`."""

    sums: Array
    rounds: Integers
    """Those that each has played."""
    signatures: Integers
    kept: Array
    """[..., row]: the memory as its tracker gave it."""

    @classmethod
    def of(cls, rounds: Integers, seen: Seen) -> Points:
        """From arrays [..., row]."""
        pulls, sums, signatures, kept = seen
        memory, memories = np.zeros_like(rounds), np.array([None])
        if kept.dtype == object:
            memory, first = group_by_identity(kept)
            memories = kept[first]
        lattice, played = Lattice(1, ((len(pulls) - 1, 0),), 0, True), int(rounds.min())
        rows = pulls, sums, np.ones_like(rounds), memory, tuple(memories)
        return cls(lattice, played, *rows, rounds, signatures, kept)

    def select(self, rows: Array | slice) -> Points:
        rows = np.arange(self.rows)[rows]
        seen = Seen(self.pulls, self.sums, self.signatures, self.kept)
        return Points.of(self.rounds[rows], seen.map(lambda x: x.take(rows, axis=-1)))

    def exactly(self, outcomes: tuple[Fraction, ...]) -> Layer:
        """With sums on the outcomes' grid if they lie there, or else to 15 digits."""
        size, unit = float(np.abs(self.sums).max()), lcm(*(x.denominator for x in outcomes))
        is_small = unit < 2**40 / (1 + size)
        units: Array = self.sums * (unit if is_small else 0)
        if is_small and np.abs(units - np.rint(units)).max() <= 1e-9 * (1 + size * unit):
            units = np.rint(units).astype(np.int64)
        else:
            unit = 10 ** min(14 - int(np.log10(size or 1)), 300) if size < 1e14 else 1
            units = np.frompyfunc(round, 1, 1)(self.sums * float(unit))
        lattice, rest = Lattice(unit, self.lattice.moves, 0, False), (self.memory, self.memories)
        return Layer(lattice, self.played, self.pulls, np.asarray(units), self.lengths, *rest)


@dataclass(frozen=True)
class Chances(StateWeights):
    """A decision at points. Its floats are not certified."""

    ranges: Floats | None = None
    """[end, arm, row]: the probabilities that correct floats may give; None if only the weights."""
    scores: Floats | None = None
    """The same for the scores, with NaN where there is none."""

    @classmethod
    def of(cls, decision: Decision) -> Chances:
        if isinstance(decision, Stretches):
            return cls(as_floats(decision.table).take(decision.choices, axis=1))
        return decision if isinstance(decision, Chances) else cls(decision.as_floats())

    @property
    def lower(self) -> Floats:
        return self.weights if self.ranges is None else self.ranges[0]

    @property
    def upper(self) -> Floats:
        return self.weights if self.ranges is None else self.ranges[1]


def evenly_among(layer: Layer, marks: Mask) -> Stretches:
    """Each row shared equally among its marked arms [arm, row]."""
    return Stretches.by_row(layer, *even_table(marks))


def planned(layer: Layer, marks: Mask, otherwise: Callable[[Layer], Decision]) -> Decision:
    """The same, where rows with no mark are decided otherwise."""
    marked = np.asarray(marks.any(axis=0))
    if marked.all():
        return evenly_among(layer, marks)
    if not marked.any():
        return otherwise(layer)
    rest = otherwise(layer.select(~marked))
    if not isinstance(layer, Points):
        return joined(layer, marked, evenly_among(layer.select(marked), marks[:, marked]), rest)
    even, places = marks / np.maximum(marks.sum(axis=0), 1), np.cumsum(~marked) - 1

    def filled(part: Floats | None, usual: Floats | float) -> Floats | None:
        return None if part is None else np.where(marked, usual, part.take(places, axis=-1))

    rest = Chances.of(rest)
    weights = np.where(marked, even, rest.weights.take(places, axis=-1))
    return Chances(weights, ranges=filled(rest.ranges, even), scores=filled(rest.scores, np.nan))


def recurrence(start: Array, advance: Callable[[Array, Steps, Seen], Array]) -> Tracker:
    """Feeds `advance` each run's last memory [..., run, 1] with the next steps."""
    last = start[..., None, None]

    def track(steps: Steps, seen: Seen) -> Seen:
        nonlocal last
        runs = len(steps.rewards)
        memory = advance(np.broadcast_to(last[..., :runs, :], (*start.shape, runs, 1)), steps, seen)
        last = memory[..., -1:]
        return seen._replace(memory=memory)

    return track


def remembered(
    initial: Hashable,
    remember: Callable[[Hashable, int, Fraction], Hashable],
    outcomes: tuple[Fraction, ...],
) -> Tracker:
    """Any exact memory, one step at a time."""
    stated = {float(x): x for x in outcomes}
    # Memories are told apart by identity here, since hashing a history costs its length.
    distinct = {initial: initial}
    moves: dict[tuple[int, int, float], Hashable] = {}

    def advance(last: Array, steps: Steps, _: Seen) -> Array:
        arms = np.where(steps.pulled.any(axis=0), steps.pulled.argmax(axis=0), -1)
        memories = np.empty(arms.shape, object)
        for run, pairs in enumerate(map(zip, arms.tolist(), steps.rewards.tolist())):
            memory = last[run, 0]
            for round, (arm, reward) in enumerate(pairs):
                if arm >= 0:
                    if (move := (id(memory), arm, reward)) not in moves:
                        exact = stated[reward] if reward in stated else Fraction(repr(reward))
                        after = remember(memory, arm, exact)
                        moves[move] = distinct.setdefault(after, after)
                    memory = moves[move]
                memories[run, round] = memory
        return memories

    return recurrence(np.fromiter([initial], object).reshape(()), advance)
