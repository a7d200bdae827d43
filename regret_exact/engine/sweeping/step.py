"""One round of the sweep as plain index arithmetic, for any kind of number."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regret_exact.engine.sweeping.rows import BYTES_PER_LANDING, advance, keeps_its_memory
from regret_exact.exact.arrays import Array, ragged_range, times
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.numbers import Integers, Mask
from regret_exact.exact.recycling import Recycler
from regret_exact.model.lattice import Layer
from regret_exact.model.state_weights import StateWeights
from regret_exact.policies.decisions import Branching, Decision, Pieces
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting


class Shares(NamedTuple):
    """For rewards of 0 or 1: of the sequences with a target's counts, the share that end in a move.

    At the ith state of a row it is (above + i slope) / below.
    """

    above: Integers
    """[move, row]"""
    slopes: Integers
    """[move]"""
    below: Integers
    """[move, row]"""

    @classmethod
    def of(cls, layer: Layer) -> Shares:
        arms, rewards = np.array(layer.lattice.moves).T
        pulls, wins = layer.pulls[arms], layer.sums[arms]
        above = np.where(rewards[:, None], wins, pulls - wins) + 1
        return cls(above, (arms == arms[-1]) * (2 * rewards - 1), pulls + 1)


@dataclass(frozen=True)
class Step:
    """Pieces of rows, each copied with a weight to one place for each move."""

    decision: Decision
    pieces: Pieces
    sources: Integers
    """Where each row's values start."""
    landings: Integers
    """[move, row]: where the row's first state would go."""
    arms: Integers
    """The arm of each move."""
    target: Layer
    fan_in: int
    """No state receives more terms than this."""
    first_with: Integers
    """[n]: the first piece in which the first arm has at least n pulls."""
    branches: int
    """The most vectors of weights that apply to one state."""
    shares: Shares | None
    """A further factor, where the values are averages over the sequences with a state's counts."""

    @classmethod
    def of(
        cls,
        layer: Layer,
        sources: Integers,
        policy: Policy,
        setting: Setting,
        averaged: bool,
        recycler: Recycler | None,
    ) -> Step:
        """`sources` is where the layer's rows start. With a recycler, compiled code is used."""
        decision, branches = policy.decide_in_sweep(layer, setting), 1
        if isinstance(decision, Branching):
            rows = layer.starts.searchsorted(decision.sources, "right") - 1
            sources, recycler = decision.sources + (sources - layer.starts)[rows], None
            layer, branches, decision = decision.layer, decision.results, decision.decision
        pieces = Pieces.of(decision, layer)
        remember = policy.remember if policy.traits.has_memory else None
        advanced = None
        if recycler and (remember is None or keeps_its_memory(layer, remember)):
            from regret_exact.engine.sweeping import rows_compiled

            advanced = rows_compiled.advance(layer, pieces, recycler)
        target, landings = advanced or advance(layer, pieces, remember)
        rows, plays = pieces.rows, pieces.plays
        arms = np.array([arm for arm, _ in layer.lattice.moves])
        fan_in = len(arms) * len(layer.memories)
        if len(layer.memories) > 1 and not layer.lattice.stride:
            fan_in = int(np.bincount(landings[:, rows][plays[arms]]).max())
        first_with = rows.searchsorted(layer.pulls[0].searchsorted(np.arange(layer.played + 3)))
        shares = Shares.of(layer) if averaged else None
        return cls(
            decision, pieces, sources, landings, arms, target, fan_in, first_with, branches, shares
        )

    @property
    def by_state(self) -> bool:
        return isinstance(self.decision, StateWeights)

    @property
    def bytes(self) -> float:
        """About what the step took to plan, and what it holds."""
        decision = self.decision
        weights = decision.weights.nbytes if isinstance(decision, StateWeights) else 0
        return BYTES_PER_LANDING * self.landings.size + 4 * self.target.pulls.nbytes + 2 * weights

    def apply(self, values: Array, weights: Array, factors: Array) -> Array:
        """The next layer's values, given weights [arm, column] and a factor for each move."""
        result = np.zeros(self.target.size, values.dtype)
        for arm, arm_weights in enumerate(weights):
            taken = np.flatnonzero(self.pieces.plays[arm])
            rows, offsets, lengths, columns = (x[taken] for x in self.pieces[:4])
            flow = values
            if lengths.sum() != len(values) or self.branches > 1:
                flow = values[_selection(self.sources[rows] + offsets, lengths, len(values))]
            if not self.by_state:
                arm_weights = arm_weights[columns].repeat(lengths)
            elif len(arm_weights) != len(flow):
                arm_weights = arm_weights[_selection(columns, lengths, len(arm_weights))]
            flow = times(flow, arm_weights)
            for move in np.flatnonzero(self.arms == arm).tolist():
                checkpoint()
                # A slice, since NumPy would take a lone polynomial for a sequence.
                factor = factors[move : move + 1]
                moved = flow if factors[move] == 1 else times(flow, factor)
                if self.shares is not None:
                    above, slope, below = (x[move] for x in self.shares)
                    moved = moved * ragged_range(above[rows] + offsets * slope, lengths, slope)
                    moved /= np.repeat(below[rows], lengths)
                places = _selection(self.landings[move, rows] + offsets, lengths, len(result))
                if places.dtype == bool:
                    result[places] += moved
                else:
                    np.add.at(result, places, moved)
        return result


def _selection(starts: Integers, lengths: Integers, size: int) -> Mask | Integers:
    """The entries of these stretches. If in order, as a mask, which NumPy copies run by run."""
    runs = np.empty(2 * len(starts) + 1, np.int64)
    runs[:-1:2], runs[1::2], runs[-1] = starts, lengths, size
    runs[2::2] -= starts + lengths
    if runs.min() < 0 or 2 * len(runs) > size:
        return ragged_range(starts, lengths)
    return (np.arange(len(runs)) & 1).astype(bool).repeat(runs)
