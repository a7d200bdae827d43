import csv
import io
import json
from fractions import Fraction as F

import pytest

from regret_exact.problems import example_files, from_json

ARMS = "--means 0.60,0.45"
BIAS = "E(average(B) - mu(B) | count(B) > 0)"


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


@pytest.mark.parametrize("file", example_files(), ids=lambda file: file.stem)
def test_every_kind_of_problem_in_every_format(run, file):
    title = from_json(run("analyze --json", file).out)["title"]
    assert run("analyze", file).out.startswith(title)
    table = rows(run("analyze --csv", file))
    assert min(F(row["value"]) for row in table if row["quantity"] == "gaps") == 0


@pytest.mark.parametrize("command", ["analyze", "tree"])
def test_values_alone_in_every_format(run, command):
    line = f"{command} {ARMS} --policy greedy --horizon 3 --value '{BIAS}' --value=-T"
    # After one pull each, B gets another if it leads, and half the time if it ties.
    bias = F("0.45") * F("0.7") * F("-0.275") + F("0.55") * F("0.2") * F("0.225")
    values = {BIAS: str(bias), "-T": "-3"}
    assert json.loads(run(line, "--json").out) == {"format": 1, "kind": "values", "values": values}
    table = rows(run(line, "--csv"))
    assert [(x["formula"], x["value"]) for x in table] == [(BIAS, str(bias)), ("'-T", "-3")]
    assert run(line).out.startswith(f"{BIAS}  {bias} = -0.061875")
    assert run(line, "--policy", "ucb1").out.count(BIAS) == 3


def test_a_bad_formula_is_shown_before_any_work(run):
    done = run(f"analyze {ARMS} --policy thompson --horizon 900 --value 'E(count(C))'")
    assert (done.status, done.err.splitlines()[1:]) == (2, ["    E(count(C))", "            ^"])


def test_values_take_labels(run):
    line = "analyze --means 0.6,0.45 --policy ucb1 --horizon 3 --value 'twice: P(count(B) > 1)'"
    assert json.loads(run(line, "--json").out)["values"] == {"twice": "17/40"}
    assert "same label" in run(line, "--value", "twice: 2").err
