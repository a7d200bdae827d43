import pytest

from regret_exact import Bandit, analyze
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
