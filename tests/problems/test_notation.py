import re
from itertools import combinations

import pytest

from regret_exact import InputError
from regret_exact.problems.notation import NOTATIONS, SYMBOLS, Notation


def test_chosen_symbols():
    notation = Notation.of("script", {"Mean": r"\theta", "pseudo-regret": "R_p"})
    assert (notation.best_mean, notation.pseudo(10)) == (r"\theta^*", "{R_p}_{10}")
    assert notation.estimate == r"\hat{\theta}"
    assert Notation.of("bar", {"indicator": "I"}).whether("x") == r"I\{x\}"


@pytest.mark.parametrize("tex", ["", "$x$", "{x", "}x{", "x%", "x_", "x\\", "x" * 99, "x^2^3"])
def test_a_broken_symbol_is_refused(tex):
    with pytest.raises(InputError, match="short TeX"):
        Notation.of("bar", {"gap": tex})


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("lattimore", r"\bar{R}_n \hat{R}_n R_n \mu_i T_i(n) \hat{\mu}_i(t-1) X_t"),
        ("slivkins", r"R(T) \hat{R}(T) \mathbb{E}[R(T)] \mu(a) n_{T+1}(a) \bar{\mu}_t(a) r_t"),
        ("sutton", r"\bar{L}_T L_T \mathbb{E}[\bar{L}_T] q_*(a) N_{T+1}(a) Q_t(a) R_t"),
    ],
)
def test_the_books(name, written):
    n = Notation.of(name)
    parts = n.pseudo, n.realized, n.expected_pseudo, n.mean_of, n.count_of, n.estimate_of
    assert [part() for part in (*parts, n.reward_at)] == written.split()


@pytest.mark.parametrize("name", NOTATIONS)
def test_whichever_symbol_is_taken_no_two_are_the_same(name):
    usual = [getattr(NOTATIONS[name], field) for field in SYMBOLS]
    for field in SYMBOLS:
        for tex in filter(None, usual):
            notation = Notation.of(name, {field: tex}, taken=["p"])
            assert getattr(notation, field) == tex
            in_use = [x for key in SYMBOLS if (x := getattr(notation, key))]
            shared = {a for a, b in combinations(in_use, 2) if a == b}
            # Slivkins's a_t is the value that the arm a takes in round t.
            assert shared <= ({"a"} if name == "slivkins" and tex != "a" else set())


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        ("--symbol pseudo_regret=R", r"\hat{R}_2=", r"*realized regret* $R_"),
        ("--symbol reward=R", r"\hat{R}_T=T\mu^\ast -\sum_{t=1}^{T}R_t", "$R_T"),
        ("--arms T,C", "$n=2$ rounds", "$T=2$"),
        ("--means t,T", r"\sum_{s=1}^{n}", r"\sum_{t"),
    ],
)
def test_the_other_symbol_moves_aside(run, options, present, absent):
    line = f"derive --means 0.6,0.4 --policy uniform --horizon 2 --format markdown {options}"
    text = re.sub("_ ", "_", run(line).out)
    assert present.rstrip("=") in text
    assert absent not in text


@pytest.mark.parametrize(
    ("symbols", "labels"), [({"gap": "d", "count": "d"}, []), ({"horizon": "C"}, ["T", "C"])]
)
def test_two_choices_of_the_author_cannot_share_a_symbol(symbols, labels):
    with pytest.raises(InputError, match="cannot stand for both"):
        Notation.of("bar", symbols, labels)
