from fractions import Fraction as F

import pytest

from regret_exact import InputError, TooLarge
from regret_exact.problems import check

FIXED = {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1}
POLICY = {"means": "0.60,0.45", "policy": "ucb1", "horizon": 4}
PATH = {"means": "0.60,0.45", "assignments": "A,B,B", "rewards": "1,0,1"}
GAPS = {"gaps": "0,2,5", "expected_counts": "40,35,25"}
THIRDS = {"means": "12,10,7", "expected_counts": "33.3,33.3,33.3", "horizon": 100}
SYMBOLS = {"means": "p,q", "assignments": "A,B,B"}


def finding(problem, name, value, **options):
    return check(problem | {"claims": {name: value}}, **options).findings[0]


def test_path_probabilities_keep_to_the_budget():
    keys = {"means": "0.6,0.4", "policy": "uniform", "horizon": 9}
    with pytest.raises(TooLarge, match=r"budget is 0\.2 s"):
        check(keys | {"claims": {"path_probabilities": [1]}}, budget=0.2)


@pytest.mark.parametrize(
    ("extra", "name", "value", "verdict"),
    [
        ({"best": "A"}, "expected_pseudo_regret", "(p - q)/4", "exact"),
        ({"best": "A"}, "expected_pseudo_regret", "0.25*p - q/3", "wrong"),
        ({}, "expected_pseudo_regret", "max(q, p) - 3*p/4 - q/4", "exact"),
        ({}, "expected_pseudo_regret", "(p - q)/4", "inconclusive"),
        ({}, "expected_pseudo_regret", "(p - q)/3", "wrong"),
        ({}, "expected_counts", "0.75,0.25", "exact"),
        ({}, "negative_regret_probability", "p", "wrong"),
        ({}, "P(total_reward > 0)", "(3*p + q)/4", "exact"),
        ({"means": "0.6,0.4", "policy": "Fixed(['1-e', 'e'])"}, "gaps", "0,0.2", "exact"),
        (
            {"means": "0.6,0.4", "policy": "Fixed(['1-e', 'e'])"},
            "expected_realized_regret",
            "e",
            "wrong",
        ),
        ({"means": "Beta(1,1),Beta(1,1)"}, "expected_pseudo_regret", "1/6", "exact"),
        ({"means": "Beta(1,1),Beta(1,1)"}, "expected_pseudo_regret", "1/5", "wrong"),
        ({"means": "Beta(1,1),Beta(1,1)"}, "contributions", {"B": "1/24"}, "exact"),
        ({"means": "Beta(1,1),Beta(1,1)"}, "gaps", "1/5,?", "wrong"),
        ({}, "path_probabilities", "3p/4,?,?,?", "exact"),
        ({}, "path_probabilities", "3q/4,?,?,?", "wrong"),
    ],
)
def test_symbols_and_priors(extra, name, value, verdict):
    assert finding(FIXED | {"means": "p,q"} | extra, name, value).verdict == verdict


@pytest.mark.parametrize(
    ("keys", "statement", "verdict"),
    [
        (POLICY, "E(pseudo_regret) <= 11001/40000", "proved"),
        (POLICY, "E(pseudo_regret) < 11001/40000", "wrong"),
        (POLICY, "E(pseudo_regret) <= 0.275", "wrong"),
        (POLICY, "0.28 = E(pseudo_regret)", "rounded"),
        (POLICY, "E(realized_regret) = gap(B)*E(count(B)) = 0.275025", "exact"),
        (POLICY, "0 <= E(pseudo_regret) <= 0.2", "wrong"),
        (POLICY, "SD(pseudo_regret)^2 = Var(pseudo_regret)", "exact"),
        (POLICY, "E(count(A)) > 4 or E(count(B)) >= 1", "proved"),
        (POLICY | {"policy": "Softmax(1)"}, "E(count(A)) < 2.5", "proved"),
        (POLICY | {"policy": "Softmax(1)"}, "E(count(A)) <= T - E(count(B))", "inconclusive"),
        (POLICY | {"means": "p,q"}, "E(count(A)) + E(count(B))/2 + E(count(B))/2 = T", "proved"),
        (
            {"means": "p,q", "policy": "Fixed(['1/3', '2/3'])", "horizon": 1},
            "E(count(A)) = 0.33",
            "rounded",
        ),
        (PATH, "realized_regret = 3(0.60) - 2 = -0.2", "exact"),
        (POLICY | {"policy": "uniform", "horizon": "n"}, "E(pseudo_regret) = 0.075n", "exact"),
        (POLICY | {"policy": "uniform", "horizon": "T"}, "E(pseudo_regret) <= 9", "inconclusive"),
        (PATH, "pseudo_regret < realized_regret", "wrong"),
        (GAPS, "E(realized_regret) = 0(40) + 2(35) + 5(25)", "exact"),
        (GAPS, "E(pseudo_regret) <= 190", "wrong"),
        *((THIRDS, f"E(pseudo_regret) = {x}", "rounded") for x in ("233.1", "233.3", "700/3")),
        (THIRDS, "E(pseudo_regret) = 233.6", "wrong"),
        (THIRDS, "E(pseudo_regret) <= 233.2", "inconclusive"),
        (SYMBOLS, "pseudo_regret >= 0", "proved"),
        (SYMBOLS, "pseudo_regret = 2(p - q)", "wrong"),
        (SYMBOLS | {"best": "A"}, "pseudo_regret >= p - q", "proved"),
        (SYMBOLS | {"best": "A"}, "pseudo_regret > p - q", "wrong"),
        (SYMBOLS, "pseudo_regret^2 >= 2*pseudo_regret - 1", "inconclusive"),
        ({"means": "0.6,0.45"}, "gap(B) = 0.15", "exact"),
        ({}, "sqrt(8) = 2*sqrt(2)", "exact"),
        ({}, "pi = 3.15", "wrong"),
    ],
)
def test_statements(keys, statement, verdict):
    assert check(keys, statement).findings[0].verdict == verdict


def test_the_slack_is_shown():
    (finding,) = check(POLICY, "3 >= E(pseudo_regret)").findings
    assert finding.slack == 3 - F(11001, 40000)
    assert "the slack is 2.724975" in str(finding)


@pytest.mark.parametrize(
    ("keys", "statement", "message"),
    [
        (GAPS, "benchmark = 1200", "Gaps alone"),
        (GAPS | {"gaps": "1,2,5"}, "T = 100", "the best arm's is 0"),
        (GAPS, "Var(pseudo_regret) = 0", "needs a policy"),
        (PATH | {"horizon": "1:3"}, "T > 0", "needs a policy"),
        (POLICY | {"horizon": "9:3"}, "T > 0", "is empty"),
        (POLICY, "E(pseudo_regret)", "compares two things"),
        (POLICY, "E(count(C)) < 1", r"no arm 'C'.*\n    E\(count\(C\)\) < 1\n {12}\^$"),
        (POLICY | {"horizon": "1:3"}, "1/ln(T) > 0", "At horizon 1"),
        ({}, "K = 1", "needs the arms"),
    ],
)
def test_what_cannot_be_judged_is_refused(keys, statement, message):
    with pytest.raises(InputError, match=message):
        check(keys, statement)
