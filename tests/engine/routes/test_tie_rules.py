"""Each rule against the chances of uniform draws, worked out in fractions."""

from fractions import Fraction as F
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
import pytest

from regret_exact.engine.routes import tie_rules
from regret_exact.engine.routes.levels_compiled import HELD, LEFT, PULLED

WAVES = 3
STATES = [None, *((kind, wave) for kind in (HELD, LEFT) for wave in range(WAVES))]
"""Of another arm: never in the tie; about to start a wave; or gone after one."""


@cache
def chance(own, others):
    """That the others are in these states when one arm starts this wave."""
    later = [
        chance(own - 1, others) if own else F(all(kind == HELD and not w for kind, w in others))
    ]
    for i, (kind, wave) in enumerate(others):
        if wave or kind == LEFT:
            later.append(chance(own, (*others[:i], *[(kind, wave - 1)][:wave], *others[i + 1 :])))
    return sum(later) / (len(others) + 1)


def shortfalls(rule, arms):
    for states in combinations_with_replacement(STATES, arms - 1):
        others = tuple(filter(None, states))
        for own in range(rule.shape[-1]):
            if all(wave < rule.shape[-1] for _, wave in others):
                factors = [rule[:, 0, kind, wave] for kind, wave in [(PULLED, own), *others]]
                yield chance(own, others) - sum(np.prod([list(map(F, x)) for x in factors], axis=0))


@pytest.mark.parametrize("arms", [2, 4])
@pytest.mark.parametrize("error", [1e-1, 1e-3, 1e-6, 1e-9, 1e-13])
@pytest.mark.parametrize("waves", [1, WAVES])
def test_no_rule_overstates_and_each_is_close(arms, error, waves):
    found = list(
        shortfalls(tie_rules.uniform(arms, np.full(waves, arms), np.ones(waves), error), arms)
    )
    assert 0 <= min(found) <= max(found) < max(error, 1e-10)
