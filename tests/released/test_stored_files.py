"""Files that release 0.1.0 read or wrote keep their meaning. Never write them afresh.

Each JSON file in files/ is what that release made of the problem file of the same name.
"""

import json
from pathlib import Path

import pytest

from regret_exact.problems import check, from_json, load_result

FILES = Path(__file__).with_name("files")


def known_part(new, old):
    """`new` without the keys that were added since `old`, as a format allows."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: known_part(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(known_part, new, old))
    return new


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("symbols", "--no-laws"),
        ("spellings", "--no-laws"),
        ("keys", ""),
        ("names", ""),
        ("events", "--joint --counts --quantiles 0.5"),
        ("prior", "--rounds"),
    ],
)
def test_a_problem_gives_the_result_that_was_stored(run, name, options):
    stored = load_result(FILES / f"{name}.json")
    written = json.loads((FILES / f"{name}.json").read_text(encoding="utf-8"))
    assert stored.keys() == written.keys()
    today = from_json(run(f"analyze --json {options}", FILES / f"{name}.toml").out)
    assert known_part(today, stored) == stored


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("keys", ["exact"] * 3 + ["holds"] * 4),
        ("names", ["exact"] * 4),
        ("events", ["exact", "exact", "rounded"] + ["exact"] * 6),
    ],
)
def test_claims_keep_their_verdicts(name, verdicts):
    assert [finding.verdict for finding in check(FILES / f"{name}.toml").findings] == verdicts


def test_vectors_are_the_ones_that_were_stored(run):
    stored = json.loads((FILES / "events.vectors.json").read_text(encoding="utf-8"))
    today = run(f"vectors --tolerance {stored['tolerance']}", FILES / "events.toml").out
    assert known_part(json.loads(today), stored) == stored
