"""Times the oracle: python -m benchmarks.oracle [agents] [share] [commands]

`agents` is the default check of agents that take 50 µs a step. `share` is the oracle's own CPU time
in that check: the agent's choices are recorded, and the same check then meets a replay of them.
`commands` includes start-up.
"""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from regret_exact.oracle import check_policy
from tests.oracle import float_agents

STEP_SECONDS = 50e-6
AGENTS = {
    "UCB1": float_agents.UCB1,
    "Greedy": float_agents.Greedy,
    "EpsilonGreedy(0.1)": partial(float_agents.EpsilonGreedy, epsilon=0.1),
    "Thompson": float_agents.Thompson,
}
EXAMPLES = Path(__file__).parents[1] / "examples"
TEN_ARMS = "--means 0.6,0.55,0.5,0.45,0.4,0.35,0.3,0.25,0.2,0.15 --policy thompson"
COMMANDS = [
    "check-policy --policy UCB1(ties=first) -- node {examples}/agent.js",
    "check-policy --policy UCB1(c=1,clock=round) -- node {examples}/agent.js",
    "check-policy -- node {examples}/agent.js",
    "check-policy --policy thompson -- Rscript {examples}/agent.R",
    f"simulate {TEN_ARMS} --horizon 100 --runs 10000 -o {{folder}}/runs.csv",
    f"audit {{folder}}/runs.csv {TEN_ARMS}",
]


class Recorded:
    """An agent that takes at least so long to choose, and adds its choices to a list."""

    def __init__(self, factory, seconds, choices, arms, seed):
        self.agent, self.seconds, self.choices = factory(arms, seed), seconds, choices
        self.update = self.agent.update

    def choose(self):
        done = time.perf_counter() + self.seconds
        self.choices.append(self.agent.choose())
        while time.perf_counter() < done:
            pass
        return self.choices[-1]


class Replay:
    """Its own factory, and an agent that costs next to nothing."""

    def __init__(self, choices):
        self.choose = iter(choices).__next__

    def __call__(self, arms, seed):
        return self

    def update(self, arm, reward):
        pass


def agents():
    print("| policy | verdict | seconds |\n|---|---|--:|")
    for policy, factory in AGENTS.items():
        start = time.perf_counter()
        report = check_policy(partial(Recorded, factory, STEP_SECONDS, []), policy)
        print(f"| {policy} | {report.verdict} | {time.perf_counter() - start:.1f} |", flush=True)


def share():
    print("| policy | verdict | choices | own CPU seconds, least of 5 |\n|---|---|--:|--:|")
    for policy, factory in AGENTS.items():
        choices, seconds = [], []
        check_policy(partial(Recorded, factory, 0, choices), policy)
        for _ in range(5):
            start = time.process_time()
            report = check_policy(Replay(choices), policy)
            seconds.append(time.process_time() - start)
        print(
            f"| {policy} | {report.verdict} | {len(choices):,} | {min(seconds):.3f} |", flush=True
        )


def commands():
    print("| `regret-exact ...` | exit status | seconds |\n|---|--:|--:|")
    with TemporaryDirectory() as folder:
        for line in COMMANDS:
            words = [word.format(examples=EXAMPLES, folder=folder) for word in line.split()]
            start = time.perf_counter()
            done = subprocess.run(
                [sys.executable, "-m", "regret_exact", *words], capture_output=True
            )
            shown, seconds = (
                line.format(examples="examples", folder="."),
                time.perf_counter() - start,
            )
            print(f"| `{shown}` | {done.returncode} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    for table in (agents, share, commands):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
            print()
