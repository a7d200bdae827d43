import numpy as np
import pytest

from regret_exact.exact.reals import brackets
from regret_exact.exact.reals.brackets import normal_quantile
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.balls import enclose
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.intervals import bounds
from tests.formulas.reference import mp


@pytest.mark.parametrize("shift", [-1e-6, 1e-6])
def test_a_wrong_guess_only_widens_the_bounds(shift, monkeypatch):
    for name in ("_kl_guess", "_beta_guess", "_normal_guess"):
        guess = getattr(brackets, name)
        monkeypatch.setattr(brackets, name, lambda *x, guess=guess: guess(*x) + shift)
    for text in ("kl_upper(1/3, 0.2)", "beta_quantile(0.9, 2, 5)", "normal_quantile(0.3)"):
        ends, truth = bounds(parse(text)), enclose(parse(text))
        assert ends.unknown or ends.lower < truth.lower < ends.upper


def test_normal_quantiles_are_bracketed_far_into_the_tails():
    rng = np.random.default_rng(0)
    levels = np.r_[10 ** rng.uniform(-290, 0, 40), 1 - 10 ** rng.uniform(-15, 0, 20), 0.5]
    ends = normal_quantile(Intervals.of(levels))
    assert (ends.upper - ends.lower < 1e-10).all()
    for level, lower, upper in zip(levels.tolist(), ends.lower.tolist(), ends.upper.tolist()):
        assert mp.ncdf(lower) <= level <= mp.ncdf(upper)


def test_beta_quantiles_are_bracketed_for_small_and_large_parameters():
    rng = np.random.default_rng(0)
    levels, (a, b) = rng.uniform(1e-4, 1, 2000), 10 ** rng.uniform(-1.5, 3, (2, 2000))
    ends = brackets.beta_quantile(*map(Intervals.of, (levels, a, b)))
    assert (ends.upper - ends.lower < 1e-5 * ends.upper).all()
    for level, *shape, lower, upper in np.c_[levels, a, b, ends.lower, ends.upper][:30].tolist():
        below, above = (mp.betainc(*shape, 0, x, regularized=True) for x in (lower, upper))
        assert below <= level <= above


@pytest.mark.parametrize(
    "text",
    ["normal_quantile(1 - 1/t)", "beta_quantile(1 - 1/t, 30, 9)", "kl_upper(1 - 1/t, ln(t)/t)"],
)
def test_rounded_arguments_near_one_still_give_tight_bounds(text):
    ends = bounds(parse(text), {"t": np.geomspace(2, 10**6, 200).astype(int)})
    assert (ends.upper - ends.lower < 1e-6).all()
