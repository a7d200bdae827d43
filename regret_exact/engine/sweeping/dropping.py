"""Leaves the least likely states out of a large sweep. Their mass widens every enclosure."""

from __future__ import annotations

from regret_exact.engine.sweeping.mass import FloatMass
from regret_exact.exact.numbers import Integers
from regret_exact.model.lattice import Layer

DROPS_FROM = 2e8
"""The work left, in states, from which a sweep drops any. Smaller ones keep their tiny tails."""
STATES_PER_ROW = 50
"""A row costs about as much as so many states."""
ALLOWANCE = 2e-7
"""The error that dropping may add to an expected count."""
REGROWTH = 1.1
"""A layer is thinned again once it has grown by this factor."""


class Dropper:
    """Spreads the allowance evenly over the rounds, by steering the cut."""

    def __init__(self, mass: FloatMass, horizon: int) -> None:
        self._mass, self._horizon = mass, horizon
        self._cut = 0.0
        self._played = self._size = 0
        """Of the layer that was last thinned."""

    def thinned(self, layer: Layer) -> tuple[Layer, Integers]:
        """The layer less any states that are dropped now, and where its rows' values start."""
        rounds_left = self._horizon - layer.played
        if not self._cut and (layer.size + STATES_PER_ROW * layer.rows) * rounds_left <= DROPS_FROM:
            return layer, layer.starts
        if layer.size < REGROWTH * self._size or not rounds_left:
            return layer, layer.starts
        from regret_exact.engine.sweeping.rows_compiled import likely_stretches

        rounds = layer.played - self._played if self._cut else 1
        left = ALLOWANCE / self._horizon - float(self._mass.unplaced)
        share = left * rounds / (rounds + rounds_left)
        values, self._cut = self._mass.values, min(self._cut or share / layer.size, share)
        while True:
            offsets, lengths, dropped = likely_stretches(
                values, layer.lengths, self._cut, STATES_PER_ROW
            )
            self._cut *= min(share / dropped, 2) if dropped else 2
            if dropped <= min(3 * share, (share + left) / 2):
                break
        if (touched := lengths < layer.lengths).any():
            fewest = layer.pulls.min(axis=1, where=touched, initial=layer.played).tolist()
            self._mass.drop(dropped, fewest)
        kept = layer.cropped(offsets, lengths)
        self._played, self._size = kept.played, kept.size
        return kept, (layer.starts + offsets)[lengths > 0]
