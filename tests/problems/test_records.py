from regret_exact import Bandit, Distribution, analyze
from regret_exact.problems import record


def test_laws_that_are_left_out_are_not_computed(monkeypatch):
    result = analyze(Bandit.bernoulli(["p", "q"]), "greedy", 4)
    for costly in ("pmf", "variance"):
        monkeypatch.delattr(Distribution, costly)
    assert record(result, laws=False)["realized_regret"] == {"mean": result.pseudo_regret.mean}
