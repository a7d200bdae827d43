"""The runs for one number of arms, and what they have shown so far."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from regret_exact.exact.numbers import Integers, Mask
from regret_exact.oracle.agents.batch import Batch, Moment
from regret_exact.oracle.agents.driver import Breakdown, Episode, Factory, drive
from regret_exact.oracle.agents.plan import RARE_CHANCES, Plan
from regret_exact.oracle.agents.scripts import Scripts
from regret_exact.oracle.evidence.actions import ActionTest, Departure
from regret_exact.oracle.reference.runs import Decisions, Reference

SEEDS = 2**31
"""R and Java take no larger seed."""
FIRST_BATCH = 600
LARGEST_BATCH = 10_000
"""Choices between two looks at the evidence."""
LEADS = 8
SUSPICION = 0.6
"""Evidence that would refute the policy at this rate is worth following up."""


class Trial:
    def __init__(
        self, factory: Factory, reference: Reference, plan: Plan, rate: float, seed: int
    ) -> None:
        setting = reference.setting
        self.factory, self.reference, self.plan, self.rate = factory, reference, plan, rate
        self.rng = np.random.default_rng([seed, setting.arms])
        self.scripts = Scripts(setting.arms, len(setting.outcomes), self.rng)
        self.rewards = [int(x) if x.denominator == 1 else float(x) for x in setting.outcomes]
        self.test = ActionTest(range(setting.arms))
        self.batches: list[list[Episode]] = []
        """Every batch that was examined."""
        self.choices = self.near_ties = self.compared = self.longest = 0
        self.arms_played = set[int]()
        self.declined: Breakdown | None = None
        self._latest: Batch | None = None

    @property
    def is_randomized(self) -> bool:
        return (self.test.decisions > 0 or not self.batches) and not self.plan.chance_only_in_ties

    @property
    def effort(self) -> int:
        """About how many choices the whole trial takes."""
        plan, randomized = self.plan, self.is_randomized
        sequences = self.scripts.sequences(plan.depth) * plan.depth
        rest = 0 if plan.is_brief else plan.long_run(randomized) + RARE_CHANCES
        return max(sequences + plan.samples(randomized) + rest, self.choices)

    def judged(self, runs: Sequence[Episode]) -> Batch:
        return Batch(runs, self.reference, self.plan.compare)

    def violation(self, scripts: Iterable[Integers], seed: int | None = None) -> Moment | None:
        """The earliest in new runs, which are not added to the evidence."""
        return self.judged(self.play(scripts, seed)).violation(self.plan.is_brief)

    def play(self, scripts: Iterable[Integers], seed: int | None = None) -> list[Episode]:
        """Each script with a new agent and, unless one is given, a new seed."""
        scripts = list(scripts)
        seeds = self.rng.integers(SEEDS, size=len(scripts)).tolist()
        runs = []
        for script, fresh in zip(scripts, seeds):
            used = fresh if seed is None else seed
            runs.append(drive(self.factory, used, script, self.rewards, self.plan.compare))
            if runs[-1].breakdown:
                break
        return runs

    def examine(self, scripts: Iterable[Integers]) -> Moment | Departure | None:
        """Plays the scripts and adds them to the evidence. Gives the fault, if there is one."""
        batch = self._latest = self.judged(self.play(scripts))
        self.batches.append(list(batch.runs))
        self.longest = max(self.longest, *(len(run.arms) for run in batch.runs))
        for rows, decisions in batch.pieces:
            self.choices += len(rows)
            self.near_ties += int((~decisions.settled).sum())
            self.compared += int((~np.isnan(batch.excess(rows, decisions))).sum())
            self.arms_played.update(np.flatnonzero(np.bincount(decisions.chosen)).tolist())
            self.test.add(decisions)
        if self.plan.is_brief:
            self.declined = batch.runs[-1].breakdown
        return batch.violation(self.plan.is_brief) or self.test.departure(self.rate)

    def schedule(self) -> Iterator[Iterable[Integers]]:
        """Batches of scripts, cheap and short ones first.

        A batch may depend on the evidence so far: the test of actions stays valid.
        """
        plan = self.plan
        yield from self._all_sequences()
        start, most = self.choices, plan.samples(randomized=True)
        if plan.is_brief:
            yield from self._sampled(start + plan.samples(randomized=False))
            yield from self._sampled(start + plan.samples(self.is_randomized))
            return
        yield from self._sampled(start + min(plan.samples(randomized=False), most // 2))
        if rounds := plan.long_run(self.is_randomized):
            yield self.scripts.long(rounds)
        start += rounds
        if self.is_randomized:
            yield from self._sampled(start + most - min(RARE_CHANCES, most // 2))
        yield from self._rare_chances(self.choices + RARE_CHANCES, start + most)
        if self.is_randomized and plan.chosen_samples is None:
            yield from self._follow_up(self.choices + most)

    def mixture(self, choices: int) -> list[Integers]:
        """Sampled scripts with about this many rounds, shared equally between the lengths."""
        lengths = self.plan.lengths()
        runs = (-(-choices // (len(lengths) * rounds)) for rounds in lengths)
        return [script for shape in zip(runs, lengths) for script in self.scripts.sampled(*shape)]

    def first_chance(self, where: Callable[[Decisions], Mask]) -> Moment | None:
        """A short history among the marked decisions that are left to chance: the shortest in the
        first batch that has any, since the early batches vary the early rounds."""
        found = (self.judged(x).earliest(lambda _, d: d.random & where(d)) for x in self.batches)
        return next(filter(None, found), None)

    def _all_sequences(self) -> Iterator[Integers]:
        depth, done = self.plan.depth, 0
        while (left := self.scripts.sequences(depth) - done) > 0:
            size = min(max(3 * done, FIRST_BATCH // depth), LARGEST_BATCH // depth, left)
            yield self.scripts.numbered(np.arange(done, done + size), depth)
            done += size

    def _sampled(self, until: int) -> Iterator[list[Integers]]:
        while self.choices < until:
            size = min(max(FIRST_BATCH, self.choices // 4), LARGEST_BATCH, until - self.choices)
            leads = self._leads(size // 3)
            yield leads + self.mixture(size - sum(map(len, leads)))

    def _follow_up(self, until: int) -> Iterator[list[Integers]]:
        """A suspicion that is left at the end gets more runs, until it is confirmed or fades."""
        while self.choices < until and self.test.departure(SUSPICION):
            yield self._leads(LARGEST_BATCH * 2 // 3) + self.mixture(LARGEST_BATCH // 3)

    def _leads(self, choices: int) -> list[Integers]:
        """Scripts that met the most suspicious kind of state most often, to be run again."""
        if not (self._latest and self.is_randomized):
            return []
        runs = self._latest.densest(self.test.suspect().cell.rows)
        scripts = [run.script for run in runs[:LEADS]]
        return scripts * (choices // sum(map(len, scripts))) if scripts else []

    def _rare_chances(self, least: int, most: int) -> Iterator[list[Integers]]:
        """Where chance comes into few decisions, as in ties, the earliest of those are repeated."""

        @cache
        def script(arm: int) -> Integers:
            moment = self.first_chance(lambda decisions: decisions.probabilities[arm] > 0)
            assert moment
            return moment.run.script[: moment.played + 1]

        while self.test.decisions and self.choices < most:
            if self.test.is_enough(self.rate) and (self.is_randomized or self.choices >= least):
                return
            repeated = script(self.test.least_tested())
            yield [repeated] * (min(FIRST_BATCH, most - self.choices) // len(repeated) + 1)
