import csv
import io
import json

from regret_exact import Bandit, analyze

ARMS = "--means 0.60,0.45"
BANDIT = Bandit.bernoulli([0.6, 0.45])
UCB = f"{ARMS} --policy ucb1 --horizon 4"


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_long_fractions_are_abbreviated_only_on_screen(run):
    line = f"analyze {ARMS} --policy 'epsilon-greedy(0.1)' --horizon 20"
    truth = analyze(BANDIT, "EpsilonGreedy(0.1)", 20).pseudo_regret.mean
    shown = run(line).out
    assert "EpsilonGreedy(epsilon=0.1, opening='ordered', ties='uniform')" in shown
    assert f"digits) ≈ {float(truth):.5f}" in shown
    assert max(map(len, shown.splitlines())) <= 100
    assert json.loads(run(line, "--json").out)["pseudo_regret"]["mean"] == str(truth)
    assert str(truth) in [row["value"] for row in rows(run(line, "--csv"))]


def test_enclosures_are_labelled(run):
    line = f"analyze {ARMS} --policy 'softmax(0.1)' --horizon 4"
    assert "certified enclosure" in run(line).out
    data = json.loads(run(line, "--json").out)
    assert (data["exact"], list(data["pseudo_regret"]["mean"])) == (False, ["lower", "upper"])
    assert "certified enclosure" not in run(f"analyze {UCB}").out
