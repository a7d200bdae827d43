import re
import subprocess
import sys

import pytest

from regret_exact.problems import example_files
from regret_exact.proof import instances, theorems


def prove(run, arguments):
    done = run(f"prove {arguments}")
    return done.status, done.out + done.err


def test_plain_prove_lists_every_theorem_without_sympy():
    script = (
        "import sys; from regret_exact.cli import main; "
        "sys.exit(main(['prove']) or 'sympy' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-O", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.count("hypotheses:") == done.stdout.count("rules:") == len(theorems.ALL)


@pytest.mark.parametrize("format", ["text", "latex", "markdown"])
def test_the_three_labels_are_kept_apart(run, tmp_path, format):
    file = tmp_path / "one.toml"
    file.write_text('means = [0.60, 0.40]\npolicy = "Fixed([0.75, 0.25])"\nhorizon = 1\n')
    status, text = prove(run, f"{file} --format {format}")
    assert status == 0
    assert re.search(
        r"General theorem.*Identity for this.*Value for these numbers.*0\.05", text, re.S
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--arms 3 --horizon 2", "K = 3, T = 2"),
        ("--outcomes 0,1,3 --horizon 2", "36 paths"),
        ("--horizon 3 --policy ucb1 --policy greedy", "Greedy("),
        ("--means p,q --horizon 2", "every policy"),
        ("--means p,p-d --best A --policy roundrobin --horizon 4", "pseudo-regret: 2*d"),
        ("--counterexamples", "-9/50"),
        ("--counterexamples --standalone", r"\end{document}"),
        ("--reasons", "(swap_sums, linear_sum)"),
    ],
)
def test_requests(run, arguments, words):
    status, text = prove(run, arguments)
    assert status == 0
    assert words in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--arms 2", "needs a horizon"),
        ("--arms x,y --horizon 2", "arms is their number"),
        ("--arms 2 --horizon 50", "would fit"),
        ("--arms 0 --horizon 2", "1 or more"),
        ("--counterexamples --horizon 2", "takes no problem"),
        ("--format pdf", "text, latex, markdown"),
        ("--format text --standalone", "need --format"),
        ("--notation round", "bar, script"),
        ("missing.toml", "missing.toml"),
    ],
)
def test_bad_requests(run, arguments, words):
    status, text = prove(run, arguments)
    assert (status, text.count("\n")) == (2, 1)
    assert words in text


@pytest.mark.parametrize("format", ["text", "markdown"])
@pytest.mark.parametrize("file", example_files(), ids=lambda file: file.stem)
def test_each_worked_example(run, file, format):
    done = run(f"prove --format {format}", file)
    assert done.status == 0
    assert re.search("General theorem.*Value for these numbers", done.out, re.S)


def test_a_failed_identity_exits_1(run, monkeypatch):
    expand = instances.expand
    monkeypatch.setattr(instances, "expand", lambda x, means, *rest: expand(x, means[::-1], *rest))
    status, text = prove(run, "--horizon 2")
    assert status == 1
    assert "FAILS  E[R_T] = E[R̄_T]" in text


@pytest.mark.parametrize(
    ("asked", "given"), [("3,6", "1 2 3 5 6"), ("10", "9 10"), ("8", "2 5 6 8"), ("4,4", "4")]
)
def test_chosen_theorems_come_with_those_that_they_cite(run, asked, given):
    page = run("prove --format markdown --theorems", asked).out
    assert re.findall(r"\*\*Theorem (\d+)", page) == given.split()
    assert set(re.findall(r"Theorem (\d+)", page)) == set(given.split())
    assert re.findall(r"^(\d+)\. ", run("prove --theorems", asked).out, re.M) == given.split()
