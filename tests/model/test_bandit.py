import subprocess
import sys

import pytest
import sympy

from regret_exact import Bandit, InputError


def test_the_package_loads_nothing_heavy_until_it_is_used():
    code = "import sys, regret_exact; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_symbolic_gaps_do_not_guess_the_best_arm():
    p, q = sympy.symbols("p q")
    assert Bandit.from_means([p, q]).gaps == (sympy.Max(p, q) - p, sympy.Max(p, q) - q)
    assert Bandit.from_means([p, "p - 1"]).gaps == (0, 1)


def test_a_symbols_range_decides_the_best_arm():
    p = sympy.Symbol("p")
    assert Bandit.bernoulli(["p", 0]).gaps == (0, p)
    assert Bandit.bernoulli(["p", "p/2", 1]).best_mean == 1
    assert Bandit.from_means(["p", 0]).best_mean == sympy.Max(p, 0)
    with pytest.raises(InputError, match="named best"):
        Bandit.bernoulli(["p", 1], best="A")
    with pytest.raises(InputError, match="No values of the symbols"):
        Bandit.bernoulli(["p", "p + 2"])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Bandit.bernoulli([]), "1 to 1000 arms"),
        (lambda: Bandit.bernoulli("0.6"), "must be a list"),
        (lambda: Bandit.bernoulli([0.5, 1.2]), "arm B must lie between 0 and 1"),
        (lambda: Bandit.bernoulli([0.5, 0.6], best="A"), "arm B has a larger mean"),
        (lambda: Bandit.bernoulli([0.5, 0.6], arms=["x", "x"]), "distinct"),
        (lambda: Bandit.bernoulli([0.5, "Beta(1,1)"]), "every arm needs one"),
        (lambda: Bandit.bernoulli(["Beta(0,1)"]), "above 0"),
        (lambda: Bandit.finite([0, 0], [[0.5, 0.5]]), "twice"),
        (lambda: Bandit.finite([0, 1, 2], [[0.5, 0.5]]), "3 outcomes"),
        (lambda: Bandit.finite([0, 1], [["p", "q"]]), "add to 1"),
    ],
)
def test_bad_input_names_the_cause(build, message):
    with pytest.raises(InputError, match=message):
        build()
