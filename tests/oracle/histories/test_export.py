import json
from fractions import Fraction
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from regret_exact import Bandit, InputError, TooLarge, tree
from regret_exact import policies as p
from regret_exact.cli import main
from regret_exact.oracle import vectors, vectors_schema
from regret_exact.oracle.histories import export
from tests.oracle import float_agents

STORED = Path(__file__).parent / "vectors-format-1.json"
BANDIT = Bandit.bernoulli([0.6, 0.45])
VALIDATOR = Draft202012Validator(vectors_schema())
ARGUMENTS = ["vectors", "--means", "0.6,0.45", "--policy", "Greedy(ties='first')", "--horizon", "5"]


def numbers(node):
    if isinstance(node, dict) and "double" in node:
        yield node
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from numbers(child)


def steps(decision):
    return tuple(
        ("AB".index(s["arm"]), Fraction(s["reward"]["exact"])) for s in decision["history"]
    )


def test_format_1_stays_as_stored(tmp_path):
    assert main([*ARGUMENTS, "-o", str(tmp_path / "new.json")]) == 0
    stored = json.loads(STORED.read_bytes())
    assert json.loads((tmp_path / "new.json").read_bytes()) == stored
    assert vectors(BANDIT, p.Greedy(ties="first"), 5) == stored
    VALIDATOR.validate(stored)


def test_the_schema_ships_and_can_reject(capsys):
    assert main(["vectors", "--schema"]) == 0
    Draft202012Validator.check_schema(json.loads(capsys.readouterr().out))
    good = vectors(BANDIT, "uniform", 1)
    assert VALIDATOR.is_valid(good)
    for change in (
        {"format": 2},
        {"means": [0.6, 0.45]},
        {"means": [{"exact": "0.6", "double": 0.6}]},
        {"means": [{"lower": "0.6", "double": 0.6}]},
        {"decisions": [{"history": [], "probabilities": good["means"]}]},
    ):
        assert not VALIDATOR.is_valid(good | change)


@pytest.mark.parametrize("policy", [p.Thompson(), p.PlayTheWinner(), p.BayesOptimal()], ids=repr)
def test_histories_and_laws_are_those_of_the_tree(policy):
    document, paths = vectors(BANDIT, policy, 5, depth=3), tree(BANDIT, policy, 5)
    assert {
        steps(decision): tuple(Fraction(x["exact"]) for x in decision["probabilities"])
        for decision in document["decisions"]
    } == {node.history: node.arm_probabilities for level in paths.levels[:3] for node in level}
    for name in ("pseudo_regret", "realized_regret"):
        pmf = [(x["value"]["exact"], x["probability"]["exact"]) for x in document[name]["pmf"]]
        assert [tuple(map(Fraction, pair)) for pair in pmf] == [*getattr(paths, name).pmf.items()]
    assert all(x["double"] == float(Fraction(x["exact"])) for x in numbers(document))


def test_enclosures_and_other_rewards():
    bandit = Bandit.finite([-1, 0.5], [[0.5, 0.5], [0, 1]], arms=["old", "new"])
    document = json.loads(json.dumps(vectors(bandit, p.Softmax(0.01), 4), allow_nan=False))
    VALIDATOR.validate(document)
    enclosed = [x for x in numbers(document) if "lower" in x]
    assert any("e-" in x["lower"] for x in enclosed)
    assert all(float(x["lower"]) <= x["double"] <= float(x["upper"]) for x in enclosed)


def test_floats_stray_only_at_marked_ties():
    strays = 0
    bandit = Bandit.finite([0.1, 0.7], [[0.5, 0.5]] * 2)
    for decision in vectors(bandit, p.EpsilonGreedy(0.5, ties="first"), 6, depth=6)["decisions"]:
        if len(decision["history"]) >= 2:
            agent = float_agents.Agent(2, 0, ties="first")
            for step in decision["history"]:
                agent.update("AB".index(step["arm"]), step["reward"]["double"])
            if decision["probabilities"][agent.best(agent.means)]["exact"] != "3/4":
                strays += 1
                assert decision["float_tie"] == {"lower": [0.25, 0.25], "upper": [0.75, 0.75]}
    assert strays


def test_the_default_depth_keeps_the_file_small():
    document = vectors(BANDIT, "thompson", 20)
    assert 4 <= document["depth"] < 20
    assert len(json.dumps(document)) < 1_500_000


def test_refusals(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(export, "MAX_SIZE", 100)
    with pytest.raises(TooLarge, match="3 would fit"):
        vectors(BANDIT, "uniform", 20, depth=20)
    with pytest.raises(InputError, match="depth must be at most 3"):
        vectors(BANDIT, "uniform", 3, depth=4)
    for means in (["p", "q"], ["Beta(1,1)", "Beta(1,1)"]):
        with pytest.raises(InputError, match="Give fixed means"):
            vectors(Bandit.bernoulli(means), "uniform", 3)
    with pytest.raises(InputError, match="symbolic"):
        vectors(BANDIT, "EpsilonGreedy(x)", 3)
    (kept := tmp_path / "kept.json").write_text("old")
    assert main([*ARGUMENTS, "--policy", "ucb1", "-o", str(kept)]) == 2
    assert "one policy" in capsys.readouterr().err
    assert main(["vectors", "--means", "0.6,0.45"]) == 2
    assert "Give --means, --policy and --horizon" in capsys.readouterr().err
    assert kept.read_text() == "old"
