"""The classical designs."""

from fractions import Fraction as F
from math import prod

from regret_exact import policies as P


def test_the_assignments_of_the_michigan_ecmo_trial():
    history = [(0, 1), (1, 0)] + [(0, 1)] * 10
    urn = P.RandomizedPlayTheWinner(1, 1)
    assert prod(urn.probabilities(history[:t])[arm] for t, (arm, _) in enumerate(history)) == F(
        1, 26
    )
