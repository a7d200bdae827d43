import json
from pathlib import Path

ARMS = "--means 0.60,0.45"
UCB = f"{ARMS} --policy ucb1 --horizon 4"


def test_own_policies_compare_with_built_in_ones(run):
    Path("own_rules.py").write_text("def second(counts):\n    return 1\n")
    policies = "--policy own_rules:second --policy own_rules.py:second --policy uniform"
    done = run(f"analyze {ARMS} --horizon 4 --json {policies}")
    regrets = {x["name"]: x["pseudo_regret"]["mean"] for x in json.loads(done.out)["alternatives"]}
    assert regrets == {"own_rules:second": "3/5", "own_rules.py:second": "3/5", "uniform": "3/10"}
    assert "Did you mean second?" in run(f"analyze {UCB} --policy own_rules:secnd").err


def test_a_file_cannot_name_code(run):
    Path("rules.py").write_text("open('ran', 'w').close()\ndef first(counts):\n    return 0\n")
    Path("problem.toml").write_text('means = [1, 0]\nhorizon = 1\npolicy = "rules.py:first"')
    assert run("analyze problem.toml").status == 2
    assert not Path("ran").exists()


def test_a_policy_takes_a_label(run):
    Path("rules.py").write_text("def second(counts):\n    return 1\n")
    policies = "--policy 'always B: rules.py:second' --policy 'UCB (c=1): UCB1(c=1)'"
    data = json.loads(run(f"analyze {ARMS} --horizon 2 --json {policies}").out)["alternatives"]
    regrets = {each["name"]: each["pseudo_regret"]["mean"] for each in data}
    assert regrets == {"always B": "3/10", "UCB (c=1)": "3/20"}
