"""What people type, and what they expect of it."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from regret_exact import TooLarge
from regret_exact.cli import application
from regret_exact.problems import check, from_json, to_json

UCB = "--means 0.6,0.45 --policy ucb1 --horizon 3"
PATH = {"means": "0.6,0.45", "assignments": "A,B"}


def test_version(run):
    assert run("--version") == (0, f"regret-exact {version('regret-exact')}\n", "")


@pytest.mark.parametrize("command", ["", *application.COMMANDS])
def test_help_has_an_example_and_no_placeholder_for_a_flag(run, command):
    done = run(f"{command} -h")
    assert (done.status, "Example" in done.out, "<bool>" in done.out) == (0, True, False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyse", "Did you mean 'analyze'? See regret-exact --help."),
        ("analyze -T 3", "'-T'. See regret-exact analyze --help."),
        ("analyze --means 0.6 0.45 0.3", "A list is one word"),
        ("analyze --means 0.6,0.4 --horizon 2 --policy ucb1,greedy", "Repeat --policy"),
        ("tree --means 0.6,0.4 --horizon 2", "This needs a policy"),
        (f"derive {UCB} -o notes.pdf", "pdflatex"),
        ("analyze --policy nonsense -o nowhere/result", "its folder does not exist"),
        ("prove --theorems 17", "at most 16"),
        ("prove --theorems ''", "at least one"),
        ("prove --theorems 1 --horizon 2", "takes no problem"),
        ("grid --means 0:1:0.001,0:1:0.001 --policy ucb1 --horizon 9 --memory 1", "Add --worst"),
        ("grid --means 0:1:0.002,0:1:0.002 --policy thompson --horizon 3 --memory 0.2", "--worst"),
        ("analyze --means p,q,r --policy greedy --horizon 16 --json --budget 5", "--no-laws"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    done = run(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_the_worst_case_needs_no_room_for_the_points(run):
    line = "grid --means 0:1:0.002,0:1:0.002 --policy thompson --horizon 3 --memory 0.2 --worst"
    assert run(line).status == 0


def test_a_problem_file_is_not_written_over(run):
    text = 'means = [2, 1]\nassignments = ["A"]\n'
    Path("mine.toml").write_text(text)
    assert run("derive mine.toml -o mine.toml").status == 2
    assert Path("mine.toml").read_text() == text


@pytest.mark.parametrize(
    ("line", "name", "option"),
    [
        (f"analyze {UCB}", "out.json", "--json"),
        (f"tree {UCB}", "OUT.CSV", "--csv"),
        (f"derive {UCB}", "out.md", "--format markdown"),
        ("exercises --count 1", "out.qmd", "--format md"),
        ("prove", "out.tex", "--format latex"),
    ],
)
def test_the_ending_chooses_the_format(run, line, name, option):
    run(line, "-o", name)
    assert Path(name).read_text(encoding="utf-8") == run(f"{line} {option}").out != run(line).out


def test_an_option_outranks_the_ending(run):
    run(f"analyze {UCB} --json -o out.csv")
    assert json.loads(Path("out.csv").read_text())["horizon"] == 3


def test_assignments_may_be_separated_by_spaces(run):
    line = "analyze --means 2,1 --assignments"
    assert run(line, "A B B") == run(line, "A,B,B")
    assert "Horizon:  1" in run(line, "A A", "--arms", "A,A A").out


def test_a_key_below_the_claims_is_named(run):
    Path("late.toml").write_text('means = [0.5, 0.3]\npolicy = "ucb1"\n[claims]\nhorizon = 4\n')
    assert "horizon stands below the line [claims]" in run("check late.toml").err


def test_a_report_is_true_only_if_it_passed():
    assert check(PATH | {"claims": {"pseudo_regret": "0.15"}})
    assert not check(PATH | {"claims": {"pseudo_regret": "0.25"}})
    assert not check(PATH)


def test_path_probabilities_keep_to_the_budget():
    keys = {"means": "0.6,0.4", "policy": "uniform", "horizon": 9}
    with pytest.raises(TooLarge, match="budget is 2 s"):
        check(keys | {"claims": {"path_probabilities": [1]}}, budget=2)


@pytest.mark.parametrize(
    ("asked", "given"), [("3,6", "1 2 3 5 6"), ("10", "9 10"), ("8", "2 5 6 8"), ("4,4", "4")]
)
def test_chosen_theorems_come_with_those_that_they_cite(run, asked, given):
    page = run("prove --format markdown --theorems", asked).out
    assert re.findall(r"\*\*Theorem (\d+)", page) == given.split()
    assert set(re.findall(r"Theorem (\d+)", page)) == set(given.split())
    assert re.findall(r"^(\d+)\. ", run("prove --theorems", asked).out, re.M) == given.split()


def test_a_stored_format_may_be_spelled_otherwise(run):
    text = run(f"analyze {UCB} --json").out
    assert to_json(from_json(text.replace('"format": 1', '"format": 1.0'))) == text


def test_redirected_output_is_utf8_whatever_the_locale():
    command = [sys.executable, "-m", "regret_exact", "analyze", *UCB.split()]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert "μ*" in subprocess.run(command, capture_output=True, env=environment).stdout.decode()


def test_an_interrupt_while_a_command_loads_is_quiet(run, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(application, "import_module", interrupted)
    assert run(f"analyze {UCB}") == (130, "", "")
