"""The cells of the test of actions: kinds of (state, arm) pair, each known before the choice.

A family of cells tells pairs apart by one or two features. Several families share a grid of all
their features, so that each pair is counted a few times and not once for each family.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.arrays import starts_of
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.oracle.reference.runs import MAX_HISTORY_CODES, Decisions

BANDS = [0, 1, 10, 30, *range(75, 950, 50), 970, 990, 999, 1000]
"""Of probability, in thousandths."""
_BAND_OF = np.digitize(np.arange(1001), BANDS[1:-1]).astype(np.int8)
ERAS = 32
OWN_ARMS = 8
"""Arms beyond this many share their cells, except in the family that is by arm alone."""


@dataclass(frozen=True, eq=False)
class Feature:
    names: list[str]
    """Of its values. A pair whose value has an empty name is in no cell."""
    of: Callable[[Decisions], NDArray[np.integer]]
    """[arm, row], or one of the two."""


@dataclass(frozen=True)
class ActionCell:
    wording: str
    values: dict[Feature, int]

    def __str__(self) -> str:
        return self.wording.format(*(feature.names[x] for feature, x in self.values.items()))

    def rows(self, decisions: Decisions) -> Mask:
        """Which of the decisions that are left to chance have an arm in this cell."""
        inside = decisions.random[None]
        for feature, value in self.values.items():
            inside = inside & (feature.of(decisions) == value)
        return np.asarray(inside.any(axis=0))


_Family = tuple[str, Sequence[Feature]]
"""The wording of its cells, and its features."""


class _Grid:
    """Families that share their features. It counts only the `rows` that can be in their cells."""

    def __init__(
        self, *families: _Family, rows: Callable[[Decisions], Integers | slice] = lambda _: np.s_[:]
    ) -> None:
        self.families, self._rows = families, rows
        self._features = list(dict.fromkeys(x for _, features in families for x in features))
        shape = _shape(self._features)
        values = dict(zip(self._features, np.indices(shape).reshape(len(shape), -1)))
        self._cells = np.transpose(
            [np.ravel_multi_index([values[x] for x in some], _shape(some)) for _, some in families]
        )
        """[square, family]"""
        self._cells += starts_of(sizes := np.array([math.prod(_shape(x)) for _, x in families]))
        self._size = int(sizes.sum())

    def totals(self, decisions: Decisions, terms: Sequence[Floats]) -> Floats:
        """[total, cell]: the sums of each term [arm, row]; then of the first, where chosen."""
        rows = self._rows(decisions)
        terms, chosen = [term[:, rows] for term in terms], decisions.chosen[rows]
        squares = np.zeros(terms[0].shape, np.int32)
        for feature in self._features:
            squares *= len(feature.names)
            squares += np.broadcast_to(feature.of(decisions), decisions.lower.shape)[:, rows]
        flat, at = squares.ravel().astype(np.intp), chosen * len(chosen) + np.arange(len(chosen))
        sums = [np.bincount(flat, term.ravel()) for term in terms]
        sums.append(np.bincount(flat.take(at), terms[0].take(at), len(sums[0])))
        used = np.flatnonzero(sums[0])
        cells, times = self._cells[used].ravel(), len(self.families)
        return np.array([np.bincount(cells, x[used].repeat(times), self._size) for x in sums])


class ActionCells:
    """The cells of all families, numbered in their order. Each family has the same weight."""

    def __init__(self, *grids: _Grid) -> None:
        self._grids, self._families = grids, [x for grid in grids for x in grid.families]
        weights = [_shares(features) / len(self._families) for _, features in self._families]
        self.weights = np.concatenate(weights)
        self._starts = np.cumsum([0, *map(len, weights)])

    def __getitem__(self, number: int) -> ActionCell:
        family = int(self._starts.searchsorted(number, "right")) - 1
        wording, features = self._families[family]
        values = np.unravel_index(number - self._starts[family], _shape(features))
        return ActionCell(wording, dict(zip(features, map(int, values))))

    def totals(self, decisions: Decisions) -> Floats:
        """[total, cell], over the pairs left to chance: cases, choices, p and p (1 - p)."""
        chances = decisions.probabilities * decisions.random
        terms = (chances > 0).astype(float), chances, chances * (1 - chances)
        return np.hstack([grid.totals(decisions, terms) for grid in self._grids])[[0, 3, 1, 2]]


@lru_cache(maxsize=8)
def cells_for(labels: tuple[str, ...]) -> ActionCells:
    """The first cells are one for each arm."""
    names = [f"arm {label}" for label in labels]
    index = np.arange(len(names), dtype=np.int32)[:, None]
    arm = Feature(names, lambda _: index)
    *firsts, last = names[:OWN_ARMS]
    last += " or a later one" * (len(names) > OWN_ARMS)
    own = Feature([*firsts, last], lambda _: np.minimum(index, OWN_ARMS - 1))
    side = Feature([f"an arm of {x}average probability" for x in ("below-", "", "above-")], _side)
    band = Feature(
        [f"probability {a / 1000:g} to {b / 1000:g}" for a, b in pairwise(BANDS)],
        lambda d: _BAND_OF.take((d.probabilities * 1000).astype(np.int32), mode="clip"),
    )
    era = Feature(
        ["in round 1", *(f"in rounds {2**k:,} to {2 ** (k + 1) - 1:,}" for k in range(1, ERAS))],
        lambda d: np.frexp(d.round)[1] - 1,
    )
    paid = Feature(
        ["", "low", "high"], lambda d: _marked(d.last_step >> 1 == index, d.last_step & 1 > 0)
    )
    tie = Feature(["", "first", "last"], _place_in_tie)
    pulls = Feature(["", "least", "greatest"], lambda d: _standing(d.pulls))
    mean = Feature(pulls.names, lambda d: _standing(d.sums / np.maximum(d.pulls, 1)))
    opening = Feature(_openings(names), lambda d: d.opening_code)
    return ActionCells(
        _Grid(
            ("{}", [arm]),
            ("the arm that had just paid a {} reward", [paid]),
            ("the {} of the tied arms", [tie]),
            ("an arm with the {} number of pulls", [pulls]),
            ("an arm with the {} sample mean", [mean]),
        ),
        _Grid(
            ("{}", [side]),
            ("an arm of {}", [band]),
            ("{1}, at {0},", [band, own]),
            ("{}, {}", [era, side]),
            ("{}, {}", [era, own]),
        ),
        _Grid(("{}, {}", [opening, own]), rows=lambda d: np.flatnonzero(d.opening_code >= 0)),
    )


def _shape(features: Sequence[Feature]) -> list[int]:
    return [len(feature.names) for feature in features]


def _shares(features: Sequence[Feature]) -> Floats:
    named = math.prod(np.ix_(*([float(name != "") for name in x.names] for x in features)))
    return np.ravel(named / np.sum(named))


def _marked(inside: Mask, is_second: Mask) -> NDArray[np.int8]:
    """1 or 2 inside, and 0 outside."""
    return inside.view(np.int8) + (inside & is_second)


def _side(decisions: Decisions) -> NDArray[np.int8]:
    chances, even = decisions.probabilities, 1 / len(decisions.probabilities)
    return _marked(chances > even - 1e-6, chances >= even + 1e-6)


def _standing(values: Floats | Integers) -> NDArray[np.int8]:
    top, bottom = values == values.max(axis=0), values == values.min(axis=0)
    return _marked(top != bottom, top)


def _place_in_tie(decisions: Decisions) -> NDArray[np.int8]:
    tied = decisions.tied
    places, rows = np.zeros(tied.shape, np.int8), np.flatnonzero(tied.any(axis=0))
    places[tied[:, rows].argmax(axis=0), rows] = 1
    places[-1 - tied[::-1, rows].argmax(axis=0), rows] = 2
    return places


def _openings(arms: list[str]) -> list[str]:
    """The histories in the order of their codes: as the nodes of a tree, level by level."""
    steps = [f"a {size} reward from {arm}" for arm in arms for size in ("low", "high")]
    names = ["in round 1"]
    for code in range(1, MAX_HISTORY_CODES):
        earlier, step = divmod(code - 1, len(steps))
        names.append(f"{names[earlier]}, then {steps[step]}" if earlier else f"after {steps[step]}")
    return names
