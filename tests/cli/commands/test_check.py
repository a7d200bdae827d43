import json
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("right", 0),
        ("rounded right", 0),
        ("rounded --strict", 1),
        ("right wrong silent", 1),
        ("right silent", 3),
        ("right --arithmetic bounds", 3),
        ("rounded --arithmetic bounds", 0),
        ("wrong --arithmetic bounds", 1),
        ("absent wrong", 2),
        ("", 2),
    ],
)
def test_exit_status(run, line, status):
    problem = 'means = [0.6, 0.4]\npolicy = \'Fixed(["2/3", "1/3"])\'\nhorizon = 1\n[claims]\n'
    Path("silent").write_text(problem)
    for name, value in {"right": '"1/15"', "rounded": "0.067", "wrong": "0.066"}.items():
        Path(name).write_text(f"{problem}expected_pseudo_regret = {value}")
    done = run(f"check {line}")
    assert done.status == status
    assert ("claimed 0.066" in done.out) == ("wrong" in line)


def test_json(run):
    done = run(
        "check --means p,q --policy uniform --horizon 1:9 --json --claim 'E(pseudo_regret) < 2'"
    )
    data = json.loads(done.out)
    assert (done.status, data["kind"], data["verdict"]) == (1, "check", "failed")
    assert data["findings"][0]["counterexample"] == {"p": "1", "q": "0", "horizon": 4}


def test_wildcards_and_documents(run):
    for name, value in {"a": "0.30", "b": "0.3"}.items():
        text = f'means = [0.6, 0.45]\nassignments = "B,B"\n[claims]\npseudo_regret = {value}'
        Path(f"{name}.toml").write_text(text)
    Path("empty.md").write_text("No mathematics.")
    Path("sum.md").write_text("$1+1=3$")
    assert run("check *.toml empty.md").out.endswith("3 files: 2 passed, 1 with nothing to check\n")
    lines = ("*.toml empty.md", "empty.md", "empty.md --allow-empty", "*.md", "*.tex")
    assert [run(f"check {line}").status for line in lines] == [0, 3, 0, 1, 2]
    found = json.loads(run("check a.toml sum.md --json").out)["findings"]
    assert [(x["file"], x.get("line")) for x in found] == [("a.toml", None), ("sum.md", 1)]
    assert run("check sum.md -o sum.md").status == 2
    assert Path("sum.md").read_text() == "$1+1=3$"
