"""Two ways to share work between states: by boxes of successes, or by distinct cases."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from regret_exact.exact.arrays import group, pack, starts_of
from regret_exact.exact.numbers import Floats, Integers
from regret_exact.model.lattice import Layer, place_in_block


class Hulls(NamedTuple):
    """For each vector of pulls in a layer, the least box of successes that holds its rows."""

    pulls: Integers
    """[arm, box], like the next two."""
    low: Integers
    spans: Integers
    places: Integers
    """Where each row starts, when the boxes' states are laid end to end."""

    @classmethod
    def of(cls, layer: Layer) -> Hulls:
        box, some_row = group(*pack(list(layer.pulls)))
        pulls, sums = layer.pulls[:, some_row], layer.sums.astype(np.int64)
        low, high = pulls.copy(), 0 * pulls
        for arm, firsts in enumerate(sums):
            np.minimum.at(low[arm], box, firsts)
            np.maximum.at(high[arm], box, firsts + (layer.lengths - 1) * (arm == len(sums) - 1))
        places = place_in_block((high - low).take(box, axis=1), sums - low.take(box, axis=1))
        spans = high - low + 1
        return cls(pulls, low, spans, places + starts_of(spans.prod(axis=0))[box])

    @property
    def least_failures(self) -> Integers:
        return self.pulls - self.low - self.spans + 1


def distinct(columns: Floats) -> tuple[Floats, Integers]:
    """The distinct columns, and where each column is among them. Very rarely, one is repeated."""

    def changes(x: Floats) -> tuple[Integers, Integers]:
        new = np.ones(x.shape[1], bool)
        (x[:, 1:] != x[:, :-1]).any(axis=0, out=new[1:])
        return np.flatnonzero(new), new.cumsum() - 1

    # Many repeat their neighbour already. The others do once they are sorted by any one number.
    firsts, stretch = changes(columns)
    order = np.argsort(np.exp(np.arange(len(columns))) @ columns.take(firsts, axis=1))
    ordered, where = columns.take(firsts[order], axis=1), np.empty_like(order)
    kept, where[order] = changes(ordered)
    return ordered.take(kept, axis=1), where[stretch]
