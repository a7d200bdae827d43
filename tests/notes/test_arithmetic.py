"""Every printed equation is read back and checked, against the tree where it names a quantity."""

from collections.abc import Mapping
from fractions import Fraction

import pytest

from regret_exact import Allocation, Bandit, Enclosure, Path, analyze, tree
from regret_exact.notes import derive, exercises
from tests.notes.reading import LETTERS, false_links
from tests.notes.samples import random_options, random_result, symbolic_results


def numeric(value):
    if hasattr(value, "free_symbols"):
        return Fraction(str(value.subs(LETTERS)))
    return value.lower if isinstance(value, Enclosure) and not value.width else value


def truths(result):
    """The true value of each symbol, in both notations."""
    if isinstance(result, Mapping):
        return {r"\mu^*": numeric(next(iter(result.values())).bandit.best_mean)}
    bandit, horizon = result.bandit, result.horizon
    at = f"_{horizon}" if horizon < 10 else f"_{{{horizon}}}"
    known = {r"\mu^*": bandit.best_mean, r"T\mu^*": horizon * bandit.best_mean}
    for arm, label in enumerate(bandit.arms):
        for name in (label, arm + 1):
            known[rf"\mu_{name}"] = bandit.means[arm]
            known[rf"\Delta_{name}"] = bandit.best_mean - bandit.means[arm]
    notations = [
        (rf"\bar{{R}}{at}", f"R{at}", "({})"),
        (rf"\mathcal{{R}}^{{ps}}{at}", rf"\mathcal{{R}}{at}", "[{}]"),
    ]
    walked = not isinstance(result, Path | Allocation) and horizon <= 4
    laws = tree(bandit, result.policy, horizon) if walked else result
    for pseudo, realized, brackets in notations:
        if isinstance(result, Path):
            known[pseudo] = result.pseudo_regret
            known |= {realized: result.realized_regret} if result.has_rewards else {}
        elif isinstance(result, Allocation):
            known[r"\mathbb{E}" + brackets.format(pseudo)] = result.expected_pseudo_regret
        else:
            for symbol, law in ((pseudo, laws.pseudo_regret), (realized, laws.realized_regret)):
                known[r"\mathbb{E}" + brackets.format(symbol)] = law.mean
                if not bandit.is_symbolic:
                    known[rf"\mathrm{{Var}}({symbol})"] = law.variance
            if not bandit.is_symbolic:
                negative = r"\mathbb{P}" + brackets.format(f"{realized}<0")
                known[negative] = laws.realized_regret.below(0)
    return {symbol: numeric(value) for symbol, value in known.items()}


@pytest.mark.parametrize(
    "seeds", [range(80), pytest.param(range(80, 2000), marks=pytest.mark.slow)]
)
def test_random_problems(seeds):
    for seed in seeds:
        result = random_result(seed)
        false, checked = false_links(derive(result, **random_options(seed)).latex(), truths(result))
        assert (seed, false) == (seed, [])
        assert checked >= 2


@pytest.mark.parametrize("digits", [1, 3, 6])
@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_a_step_keeps_the_digits_that_a_difference_needs(digits, arithmetic):
    bandit = Bandit.finite([100000, 100001], [["0.4", "0.6"], ["0.55", "0.45"]])
    result = analyze(bandit, "ucb1", 20, arithmetic=arithmetic)
    latex = derive(result, digits=digits).latex()
    false, checked = false_links(latex, truths(analyze(bandit, "ucb1", 20)), digits == 1)
    assert not false
    assert checked > 8
    assert digits != 6 or r"\approx 20(100000.6)-2000010.75586" in latex
    assert false_links(r"$20(100000.6)-2000010\approx 1.24414$", {})[0]


def test_symbolic_problems():
    for result in symbolic_results():
        for compact in (False, True):
            false, checked = false_links(derive(result, compact=compact).latex(), truths(result))
            assert not false
            assert checked >= 1


@pytest.mark.parametrize("prior", ["Beta(1,1)", "Beta(0.5,2)"])
def test_priors(prior):
    result = analyze(Bandit.bernoulli([prior, "Beta(2,1)"]), "greedy", 3)
    mean = result.pseudo_regret.mean
    known = {r"\mathbb{E}(\bar{R}_3)": mean, r"\mathbb{E}(R_3)": mean}
    false, checked = false_links(derive(result).latex(), known)
    assert not false
    assert checked >= 4


def test_solutions():
    false, checked = false_links(exercises(1, 36, solutions=True).latex(), {})
    assert not false
    assert checked > 200


@pytest.mark.parametrize(
    ("true", "planted"),
    [("=0.30.", "=0.31."), ("3(0.60)", "4(0.60)"), ("R_3=1.80-2=-0.20", "R_3=1.80-1=0.80")],
)
def test_a_planted_error_is_found(true, planted):
    path = Path(Bandit.from_means(["0.60", "0.45"]), ["A", "B", "B"], [1, 0, 1])
    assert false_links(derive(path).latex().replace(true, planted), truths(path))[0]


def test_an_equals_sign_beside_a_rounding_is_found():
    result = analyze(Bandit.bernoulli([0.6, 0.45]), "EpsilonGreedy(0.1)", 12)
    assert false_links(derive(result).latex().replace(r"\approx", "="), truths(result))[0]
