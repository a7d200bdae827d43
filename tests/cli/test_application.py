import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from regret_exact.cli import application

ARMS = "--means 0.60,0.45"
UCB = f"{ARMS} --policy ucb1 --horizon 4"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze", "Give a problem file"),
        ("analyze absent.toml", "absent.toml: Cannot read it"),
        ("analyze --means 0,6 0,45 --assignments A", "decimal points"),
        ("analyze --means '0,6 0,45' --assignments A", "decimal commas"),
        ("analyze --means 0,6,0,45 --assignments A", "decimal commas"),
        (f"analyze {UCB} --json --csv", "one of --json and --csv"),
        (f"analyze {UCB} --policy ucb1", "twice"),
        (f"analyze {UCB} --policy absent:rule", "Cannot load"),
        (f"analyze {UCB} --arithmetic fast", "exact, bounds"),
        (f"analyze {UCB} --quantiles 2", "between 0 and 1"),
        (f"analyze {UCB} --value T --rounds", "alone"),
        (f"analyze {UCB} --assume 'p > q'", "--maximize"),
        (f"analyze {UCB} --budget 0", "above 0"),
        (f"analyze {ARMS} --assignments A --rounds", "Only the analysis of a policy"),
        (f"tree {ARMS} --assignments A", "needs a policy"),
        (f"tree {ARMS} --policy uniform --horizon 40", "would fit"),
        ("grid --means 0.5,0:1:0.3 --policy ucb1 --horizon 2", "whole number of steps"),
        ("grid --means 0.5,0:1 --policy ucb1 --horizon 2", "FIRST:LAST:STEP"),
        ("grid --means 0.5,0:2:1 --policy ucb1 --horizon 2", "between 0 and 1"),
        ("grid --means 0:1:0.001,0:1:0.0001 --policy ucb1 --horizon 2", "Add --worst"),
    ],
)
def test_bad_input_gets_one_line_and_spares_the_output_file(run, line, message):
    Path("kept").write_text("before")
    done = run(line, "-o", "kept")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert Path("kept").read_text() == "before"


def test_numeric_work_imports_nothing_heavy():
    script = (
        "import sys; from regret_exact.cli import main;"
        f"main('analyze {ARMS} --policy ucb1 --horizon 10'.split()); main(['check', '--examples']);"
        "print(sorted({'sympy', 'numba', 'matplotlib', 'regret_exact.notes'} & {*sys.modules}))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("9 passed\n[]\n")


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
        (f"tree {UCB} -o tree.tex", "For LaTeX use derive"),
        ("--means 0.6,0.4 analyze", "Name a command before"),
        pytest.param(f"analyze {UCB} -o {'x' * 300}", "Cannot write", id="long output name"),
        pytest.param(f"check {'x' * 300} -o report", "Cannot read", id="long input name"),
        (f"analyze {UCB} --value '\x1b[31m: T'", "printable"),
        (f"grid {UCB} --assume 'mu(A) = mu(B)'", "No point of the grid"),
        ("analyze --policy nonsense -o nowhere/result", "its folder does not exist"),
        ("prove --theorems 17", "at most 16"),
        ("prove --theorems ''", "at least one"),
        ("prove --theorems 1 --horizon 2", "takes no problem"),
        ("grid --means 0:1:0.001,0:1:0.001 --policy ucb1 --horizon 9 --memory 1", "Add --worst"),
        ("grid --means 0:1:0.002,0:1:0.002 --policy thompson --horizon 3 --memory 0.2", "--worst"),
        ("analyze --means p,q,r --policy greedy --horizon 16 --json --budget 2", "--no-laws"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    done = run(line)
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


def test_an_interrupt_while_a_command_loads_is_quiet(run, monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(application, "import_module", interrupted)
    assert run(f"analyze {UCB}") == (130, "", "")
