import csv
import io
import json
from fractions import Fraction as F

import pytest

from regret_exact import Bandit, Enclosure, analyze
from regret_exact.problems import from_json

ARMS = "--means 0.60,0.45"
UCB = f"{ARMS} --policy ucb1 --horizon 4"
BANDIT = Bandit.bernoulli([0.6, 0.45])


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_details_agree_with_the_engine_in_every_format(run):
    line = f"analyze {UCB} --rounds --counts --joint --quantiles 0.5,90%"
    result, data = analyze(BANDIT, "ucb1", 4), from_json(run(line, "--json").out)
    assert data["rounds"]["cumulative_regret"] == list(result.rounds.cumulative_regret)
    assert dict(data["counts"][1]["pmf"]) == dict(result.count("B").pmf)
    assert data["joint_regret"]["covariance"] == result.joint_regret.covariance
    assert data["total_reward"]["quantiles"][1] == [F("0.9"), result.total_reward.quantile(0.9)]
    table = {tuple(row.values())[:4]: F(row["value"]) for row in rows(run(line, "--csv"))}
    assert table["rounds", "B", "arm_probabilities", "3"] == result.rounds.arm_probabilities[2][1]
    assert table["rounds", "", "cumulative_regret", "4"] == result.pseudo_regret.mean
    assert table["counts", "B", "pmf", "1"] == result.count("B").pmf(1)
    shown = run(line).out
    assert all(word in shown for word in ("cumulative", "count of B", "covariance", "quantile"))


def test_a_prior_gives_regrets_their_mean_alone(run):
    done = run("analyze --means 'Beta(1,1),Beta(1,1)' --policy uniform --horizon 3 --json")
    assert json.loads(done.out)["realized_regret"] == {"mean": "1/2"}


def test_long_laws_stay_off_the_screen_until_asked_for(run):
    line = "analyze --means p,q --best A --policy uniform --horizon 4"
    assert "2*p - 2*q" in run(line).out
    assert "Add --laws" in run(line).out
    assert "probability" not in run(line).out
    assert "probability" in run(line, "--laws").out


def test_values_of_one_path_and_of_given_counts(run):
    path = f"analyze {ARMS} --assignments A,B,B --rewards 1,0,1 --value 'average(B)'"
    assert run(path).out == "average(B)  1/2 = 0.5\n"
    counts = f"analyze {ARMS} --expected-counts 4,6 --value 'E(pseudo_regret)/sqrt(T)'"
    assert "[0.284604989415, 0.284604989416] (certified enclosure)" in run(counts).out


def test_extremes(run):
    line = "analyze --means p,q --policy roundrobin --horizon 2"
    found = from_json(run(line, "--maximize", "Var(total_reward)", "--json").out)
    assert list(found) == ["format", "kind", "value", "at"]
    assert F(1, 2) in Enclosure.of(found["value"])
    assert all(abs(x - F(1, 2)) < 1e-4 for x in found["at"].values())
    least = run(line, "--minimize", "E(total_reward)", "--assume", "p >= 1/2", "--csv")
    assert float(rows(least)[0]["value_decimal"]) == pytest.approx(0.5)
