import csv
import io
from fractions import Fraction as F

from regret_exact.problems import example_files, from_json

ARMS = "--means 0.60,0.45"


def rows(done):
    return list(csv.DictReader(io.StringIO(done.out)))


def test_tree(run):
    paths = rows(run("tree --csv", example_files()[2]))
    assert [(x["assignments"], x["rewards"], x["probability_decimal"]) for x in paths] == [
        ("A", "1", "0.45"),
        ("A", "0", "0.3"),
        ("B", "1", "0.1"),
        ("B", "0", "0.15"),
    ]
    for path in from_json(run(f"tree {ARMS} --policy uniform --horizon 3 --json").out)["paths"]:
        assert path["pseudo_regret"] == F("0.15") * path["assignments"].count("B")
        assert path["realized_regret"] == F("1.8") - sum(path["rewards"])
        assert path["realized_regret"] == path["pseudo_regret"] + path["reward_noise"]
