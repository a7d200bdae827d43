import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ARMS = "--means 0.60,0.45"
UCB = f"{ARMS} --policy ucb1 --horizon 4"
COMMAND = [sys.executable, "-m", "regret_exact"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit")
PROGRAM = f"{sys.executable} -m regret_exact"
TREE = f"{PROGRAM} tree --means 0.6,0.45 --policy uniform --horizon 4"


@pytest.fixture
def shell(tmp_path):
    def command(line):
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
        done = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.returncode, done.stdout, done.stderr

    return command


@pytest.mark.parametrize("line", [f"analyze {UCB}", f"simulate {UCB}", "--help"])
def test_a_closed_pipe_ends_quietly(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *line.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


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
    assert json.loads(Path("out.csv").read_text())["horizon"] == 4


def test_redirected_output_is_utf8_whatever_the_locale():
    command = [sys.executable, "-m", "regret_exact", "analyze", *UCB.split()]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert "μ*" in subprocess.run(command, capture_output=True, env=environment).stdout.decode()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (f"ulimit -f 2; PYTHONUNBUFFERED=1 {TREE} > f", "File too large"),
        (f"{PROGRAM} tree --help > /dev/full", "No space left on device"),
        (f"{TREE} >&-", "It is closed"),
    ],
    ids=["short write", "help", "closed"],
)
@on_linux
def test_a_failed_write_is_one_line_and_status_2(shell, line, reason):
    assert shell(line) == (2, "", f"error: Cannot write the output: {reason}.\n")


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
@on_linux
def test_an_error_that_cannot_be_shown_keeps_its_status(shell, redirection):
    assert shell(f"{PROGRAM} tree --means x {redirection}") == (2, "", "")


@on_linux
def test_standard_output_by_name_keeps_what_the_file_held(shell):
    _, text, _ = shell(f"echo before > f; ({TREE} -o /dev/stdout; echo after) >> f; cat f")
    first, *middle, last = text.splitlines()
    assert (first, last) == ("before", "after")
    assert len(middle) > 256


@on_linux
def test_any_open_descriptor_is_written_at_its_position(run, tmp_path):
    line = "tree --means 0.6,0.45 --policy uniform --horizon 1"
    with open("f", "wb", buffering=0) as file:
        file.write(b"before\n")
        assert run(f"{line} -o /dev/fd/{file.fileno()}").status == 0
        file.write(b"after\n")
    assert (tmp_path / "f").read_text() == f"before\n{run(line).out}after\n"


@on_linux
def test_a_long_log_to_a_full_device(run):
    done = run("simulate --means 0.6,0.45 --policy uniform --horizon 3 -o /dev/full")
    assert done == (2, "", "error: Cannot write '/dev/full': No space left on device.\n")
