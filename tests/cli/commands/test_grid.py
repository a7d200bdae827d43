import csv
import io
import json
from fractions import Fraction as F

import pytest

from regret_exact import Bandit, analyze
from regret_exact.problems import from_json


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_grid_agrees_with_analyze(run):
    line = "grid --means 0.25:0.75:0.5,0:1:1/3 --policy thompson --horizon 5"
    points = rows(run(line, "--csv"))
    truths = [
        analyze(Bandit.bernoulli([x["mean_A"], x["mean_B"]]), "thompson", 5).pseudo_regret.mean
        for x in points
    ]
    assert len(points) == 8
    assert [F(x["regret"]) for x in points] == truths
    assert from_json(run(line, "--json", "--worst").out)["worst"]["regret"] == max(truths)
    assert f"{max(truths)}" in run(line, "--policy", "ucb1").out


def test_a_power_curve(run):
    power = "P(average(B) > average(A))"
    line = f"grid --means 0.5,0:1:0.5 --policy roundrobin --horizon 2 --value '{power}'"
    points = json.loads(run(line, "--json").out)["points"]
    assert [x["values"] for x in points] == [{power: x} for x in ("0", "1/4", "1/2")]
    assert [x[power] for x in rows(run(line, "--csv"))] == ["0", "1/4", "1/2"]
    assert power in run(line).out
    assert "At means 1/2, 0: " in run(line, "--value", "1/mu(B)").err.replace("0.5", "1/2")


def test_the_worst_case_needs_no_room_for_the_points(run):
    line = "grid --means 0:1:0.002,0:1:0.002 --policy thompson --horizon 3 --memory 0.2 --worst"
    assert run(line).status == 0


@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_an_assumption_keeps_some_points_and_the_worst_of_those(run, arithmetic):
    line = (
        f"grid --means 0:1:1/4,0:1:1/4 --policy ucb1 --horizon 6 --arithmetic {arithmetic} --json"
    )
    every = from_json(run(line).out)["points"]
    kept = from_json(run(line, "--assume", "mu(B) = mu(A) + 1/4", "--assume", "mu(A) > 0").out)
    assert kept["points"] == [every[index] for index in (7, 13, 19)]
    assert kept["worst"] == max(kept["points"], key=lambda point: float(point["regret"]))


def test_designs_share_one_table(run):
    policies = "--policy 'even: uniform' --policy roundrobin"
    shown = run(f"grid --means 1,0 --horizon 3 {policies} --value 'B: E(count(B))'").out
    assert [line.split() for line in shown.splitlines()[-2:]] == [
        ["even", "1", "0", "1.5", "1.5"],
        ["roundrobin", "1", "0", "1", "1"],
    ]
