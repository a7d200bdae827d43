import pytest

from regret_exact import Bandit, InputError, analyze
from regret_exact.engine.job import Job
from regret_exact.problems import check

POLICY = {"means": "0.60,0.45", "policy": "ucb1", "horizon": 4}


@pytest.mark.parametrize("policy", ["ucb1", "MOSS"])
def test_the_first_horizon_that_fails(policy, monkeypatch):
    bandit = Bandit.bernoulli([0.6, 0.45])
    first = next(t for t in range(13) if analyze(bandit, policy, t).pseudo_regret.mean > 0.5)
    sweeps, layers = [], Job.layers
    monkeypatch.setattr(Job, "layers", lambda *given: sweeps.append(1) or layers(*given))
    report = check(POLICY | {"policy": policy, "horizon": "1:12"}, "E(pseudo_regret) <= 0.5")
    assert report.findings[0].counterexample == {"horizon": first}
    assert len(sweeps) == (1 if policy == "ucb1" else first)


@pytest.mark.parametrize(
    ("statement", "verdict", "counterexample"),
    [
        ("E(pseudo_regret) <= 0.45", "proved", None),
        ("E(pseudo_regret) <= 0.44", "wrong", {"n": 0}),
    ],
)
def test_a_symbolic_count_lies_between_0_and_the_horizon(statement, verdict, counterexample):
    keys = {"means": "0.6,0.45", "expected_counts": "n,?", "horizon": 3}
    (found,) = check(keys, statement).findings
    assert (found.verdict, found.counterexample) == (verdict, counterexample)


def test_a_proof_at_many_horizons_says_how_far_it_reaches_and_where_it_is_closest():
    keys = {"means": "1,0", "policy": "uniform", "horizon": "1:6"}
    (found,) = check(keys, "E(pseudo_regret) <= 4", assume="T != 3").findings
    assert found.verdict == "proved"
    assert found.notes[:2] == (
        "It holds where T != 3, at some horizons from 1 to 6.",
        "It is closest at horizon 6.",
    )
    (found,) = check(keys | {"policy": "Softmax(1)"}, "E(count(A)) <= T - E(count(B))").findings
    assert (found.verdict, "not decided at horizon" in found.notes[0]) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("assume", "verdict"),
    [("p - q >= 1/2", "proved"), ("p - q >= 1/4", "wrong"), ("sqrt(p) >= 9", "inconclusive")],
)
def test_an_assumption_narrows_the_means_of_a_path(assume, verdict):
    report = check({"means": "p,q", "assignments": "B,B"}, "pseudo_regret >= 1", assume=assume)
    assert report.findings[0].verdict == verdict


def test_a_strict_claim_needs_a_strict_assumption():
    keys, claim = {"means": "p,q", "expected_counts": [70, 30]}, "E(pseudo_regret) > 0"
    assert check(keys, claim, assume="p > q").findings[0].verdict == "proved"
    assert check(keys, claim, assume="p >= q").findings[0].verdict == "wrong"
    with pytest.raises(InputError, match="Nothing meets"):
        check(keys, claim, assume=["p > q", "q >= p"])
