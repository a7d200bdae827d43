"""`check-policy` on programs that speak the line protocol, well or badly."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from regret_exact import InputError
from regret_exact.oracle import check_policy

EXAMPLES = Path(__file__).parents[3] / "examples"
QUICK = "--arms 2 --horizon 4 --samples 50 --long-run 20"
PROGRAM = """
import os, subprocess, sys, time
def say(text): print(text, flush=True)
for line in sys.stdin:
    word, *values = line.split()
    if word == "new":
        arms, played, reward = int(values[0]), 0, 0
    elif word == "update":
        played, reward = played + 1, float(values[1])
        {update}
    else:
        {choose}
"""
HELPER = (
    "helper = subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(60)']); "
    "open('pids', 'a').write(f'{os.getpid()} {helper.pid} ')"
)


def program(choose="say(played % arms)", update="pass"):
    return [sys.executable, "-S", "-E", "-c", PROGRAM.format(choose=choose, update=update)]


def checked(run, options="", **parts):
    done = run(f"check-policy --policy RoundRobin {QUICK} {options} --", *program(**parts))
    return done.status, " ".join((done.out + done.err).split())


def assert_all_gone():
    pids, deadline = list(map(int, Path("pids").read_text().split())), time.monotonic() + 10
    assert pids
    for pid in pids:
        while True:
            try:
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    break
            except psutil.NoSuchProcess:
                break
            assert time.monotonic() < deadline


@pytest.mark.parametrize("answer", ["played % arms", r"f' {played % arms}.0\r'"])
def test_a_correct_program_passes(run, answer):
    assert checked(run, choose=f"say({answer})")[0] == 0


def test_a_wrong_choice_gets_the_shortest_history(run):
    status, text = checked(run, choose="say(0 if played == 3 and reward else played % arms)")
    assert (status, "[(0, 0), (1, 0), (0, 1)] as (arm, reward) expected arm 1" in text) == (1, True)


def test_a_crash_shows_the_last_exchange_and_standard_error(run):
    status, text = checked(run, update=f"if reward: {HELPER}; sys.exit('no \\x1b[31mway')")
    assert status == 1
    assert "history [(0, 1)]" in text
    assert "ended with status 1" in text
    assert "sent 'update 0 1', then 'choose' received nothing stderr no [31mway" in text
    assert_all_gone()


def test_a_crash_on_other_rewards_declines_them(run):
    status, text = checked(run, update="assert reward >= 0")
    assert (status, "declined rewards of -3, -2 and 2: the program ended" in text) == (0, True)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"choose": "print(played % arms)"}, "answered only once its input was closed"),
        ({"choose": f"{HELPER}; time.sleep(60)"}, "gave no answer in 2 s"),
    ],
    ids=["no flush", "hang"],
)
def test_a_program_that_does_not_answer(run, parts, message):
    status, text = checked(run, "--timeout 2", **parts)
    assert (status, message in text, "sent 'new 2 " in text) == (2, True, True), text
    if "sleep" in parts["choose"]:
        assert_all_gone()


@pytest.mark.parametrize("answer", ["'[1] 0'", "arms", "-1", "'0 0.5 0.5'", "''", "'x' * 10**6"])
def test_an_answer_that_is_no_arm(run, answer):
    status, text = checked(run, choose=f"say({answer})")
    assert (status, "an arm from 0 to 1" in text, len(text) < 600) == (2, True, True)


def test_a_surplus_answer_is_not_taken_for_a_wrong_choice(run):
    status, text = checked(run, update="say(0)")
    assert (status, "more arms than asked for" in text) == (2, True)


def test_a_program_may_report_its_probabilities(run):
    certain = "say(f'{played % 2} {1 - played % 2} {played % 2}')"
    status, text = checked(run, "--compare probabilities", choose=certain)
    assert (status, "compared its own probabilities" in text) == (0, True)
    assert checked(run, "--compare probabilities", choose="say(f'{played % 2} .5 .5')")[0] == 1
    assert checked(run, "--compare probabilities")[0] == 3


def test_a_python_factory(run):
    Path("mine.py").write_text(
        "from tests.oracle.float_agents import RoundRobin\nprint('loaded')\nnumber = 3"
    )
    done = run(f"check-policy {QUICK} --policy RoundRobin --agent mine:RoundRobin")
    assert (done.status, done.out.startswith("passed")) == (0, True)
    assert run(f"check-policy {QUICK} --policy greedy --agent mine.py:RoundRobin").status == 1
    for bad, message in {
        "": "Give one agent",
        "--agent mine": "module:name",
        "--agent mine:number": "factory must be",
        "-- ./no-such-program": "Cannot run",
    }.items():
        done = run(f"check-policy --policy greedy {bad}")
        assert (done.status, message in done.err) == (2, True)


def test_from_python():
    assert check_policy(program(), "RoundRobin", 2, horizon=3, samples=0, long_run=10)
    with pytest.raises(InputError, match="ended with status 0"):
        check_policy([sys.executable, "-S", "-c", ""], "RoundRobin")


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_check_that_is_stopped_leaves_nothing_behind(tmp_path, monkeypatch, number):
    monkeypatch.chdir(tmp_path)
    command = [sys.executable, "-m", "regret_exact", "check-policy", "--policy", "greedy", "--"]
    with subprocess.Popen([*command, *program(f"{HELPER}; time.sleep(60)")]) as check:
        while check.poll() is None and not (Path("pids").exists() and Path("pids").read_text()):
            time.sleep(0.05)
        check.send_signal(number)
    assert_all_gone()


@pytest.mark.external
@pytest.mark.parametrize(
    ("runner", "file", "policy", "other"),
    [
        ("node", "agent.js", "UCB1(ties=first)", "UCB1(ties=last)"),
        ("Rscript", "agent.R", "Thompson", "Thompson(2,1)"),
    ],
)
def test_the_examples(run, runner, file, policy, other):
    assert shutil.which(runner)
    for stated, status in ((policy, 0), (other, 1)):
        done = run(f"check-policy --samples 10000 --policy {stated} --", runner, EXAMPLES / file)
        assert done.status == status, done
