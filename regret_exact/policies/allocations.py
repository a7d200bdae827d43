"""How many rounds of a batch each arm gets, drawn at the batch's start."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from math import comb, factorial, log2, prod

import numpy as np

from regret_exact.exact.arrays import Array, compositions, group, objects, pack, ragged_range
from regret_exact.exact.numbers import Integers, tidy
from regret_exact.model.lattice import Layer
from regret_exact.model.state_weights import StateWeights
from regret_exact.policies.decisions import Branching, Decision, Pieces, Stretches

MAX_ALLOCATIONS = 100_000
MAX_BITS = 700
"""Of the number of sequences of arms, which magnifies any underflow."""


def can_allocate(size: int, arms: int) -> bool:
    return size * log2(arms) <= MAX_BITS and comb(size + arms - 1, size) <= MAX_ALLOCATIONS


def drawn_allocations(
    decision: Decision, layer: Layer, size: int, floats: bool
) -> tuple[Branching, list[tuple[int, ...]]]:
    """The first round of a batch. Memory m with allocation a gets the index m * allocations + a."""
    pieces, arms = Pieces.of(decision, layer), layer.lattice.arms
    allocations = compositions(size, arms)
    listed = list(map(tuple, allocations.T.tolist()))
    piece, drawn = np.nonzero(~(~pieces.plays.T @ (allocations > 0)))
    rows, offsets = pieces.rows[piece], pieces.offsets[piece]
    copies = layer.select(rows)
    copies.sums[-1] += (offsets * layer.lattice.stride).astype(copies.sums.dtype)
    copies = replace(
        copies, lengths=pieces.lengths[piece], memory=copies.memory * len(listed) + drawn
    )

    def weighed(chances: Array, columns: Integers, drawn: Integers) -> Array:
        """[arm, entry]: the chance that the batch has this allocation and begins with the arm."""
        orders = objects(factorial(size) // prod(map(factorial, each)) for each in listed)
        orders = orders * allocations.astype(object) // size
        weights: Array = orders.astype(chances.dtype)[:, drawn]
        with np.errstate(under="ignore"):
            for chance, pulls in zip(chances, allocations):
                powers = np.vstack([np.ones_like(chance), np.tile(chance, (size, 1))]).cumprod(0)
                weights *= powers[pulls[drawn], columns]
        return weights

    first: Decision
    if isinstance(decision, Stretches):
        choices, examples = group(*pack([pieces.columns[piece], drawn]))
        columns, drawn = pieces.columns[piece[examples]], drawn[examples]
        weights = weighed(np.array(decision.table, object).T, columns, drawn)
        table = np.where(allocations[:, drawn] > 0, weights, 0).T
        first = Stretches.by_row(copies, choices, [tuple(map(tidy, x)) for x in table])
    else:
        columns, drawn = (
            ragged_range(pieces.columns[piece], copies.lengths),
            copies.per_state(drawn),
        )
        chances = decision.as_floats() if floats else decision.weights.astype(object)
        weights, possible = weighed(chances, columns, drawn), (allocations > 0)[:, drawn]
        first = StateWeights(weights, decision.denominator**size, possible=possible)
        if floats:
            error = 2 * size * arms * decision.absolute_error + Fraction(size * arms**size, 2**990)
            roundings = size * (decision.roundings + 2) + arms + 1
            first = StateWeights(weights, 1, roundings, error, possible)
    return Branching(copies, layer.starts[rows] + offsets, first, len(listed)), listed
