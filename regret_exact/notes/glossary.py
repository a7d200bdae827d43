"""The definitions. A part asks for all that it uses, and a document prints each once."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache

from regret_exact.notes.blocks import Block, Gloss, Items, Piece
from regret_exact.problems.notation import Notation, product

_USE_ROUNDS = ("count", "pseudo_regret", "realized_regret", "reward_noise")
_BASIC = ("mean", "gap", "round", "count", "pseudo_regret", "realized_regret")


def defined(n: Notation, *terms: str) -> Iterator[Gloss]:
    """These terms, after the rounds if they use them. A problem states its own means."""
    sentences = _sentences(n)
    for term in terms:
        if term in _USE_ROUNDS:
            yield Gloss(sentences["round"])
        yield Gloss(sentences[term])


def in_order(n: Notation, blocks: Collection[Block]) -> list[Gloss]:
    """The definitions among some blocks, as the glossary lists them."""
    return [x for x in map(Gloss, _sentences(n).values()) if x in blocks]


def definitions(n: Notation) -> Piece:
    """The terms that every part uses, for a document that gives them first."""
    sentences = _sentences(n)
    items = [
        f"There are ${n.arms}$ arms and ${n.horizon}$ rounds.",
        *(sentences[x] for x in _BASIC),
    ]
    return Piece("definitions", [Items(items)], shown=False)


def benchmark(n: Notation) -> str:
    return product(n.horizon, n.best_mean)


def total_reward(n: Notation) -> str:
    return n.over_time() + n.reward_at()


def reward_noise(n: Notation) -> str:
    return f"{n.over_time()}({n.mean_of(n.assignment_at())}-{n.reward_at()})"


@lru_cache(maxsize=16)
def _sentences(n: Notation) -> dict[str, str]:
    arm, now, played = f"arm ${n.arm}$", f"round ${n.round}$", n.assignment_at()
    pseudo = f"{n.pseudo()}={n.over_time()}({n.best_mean}-{n.mean_of(played)})"
    expected = f" Its expectation is the *regret* ${n.expected_pseudo()}={n.expected(n.pseudo())}$."
    return {
        "mean": f"Arm ${n.arm}$ has mean reward ${n.mean_of()}$, and ${n.best_mean}$ is the "
        "largest mean.",
        "gap": f"The *gap* ${n.gap_of()}={n.best_mean}-{n.mean_of()}$ is what one round on {arm} "
        "loses in expectation.",
        "round": f"Round ${n.round}$ assigns arm ${played}$ and yields the reward "
        f"${n.reward_at()}$.",
        "count": f"The *count* ${n.count_of()}={n.over_time()}{n.whether(f'{played}={n.arm}')}$ "
        f"is the number of rounds that go to {arm}.",
        "pseudo_regret": f"The *pseudo-regret* ${pseudo}$ adds up the gaps of the assigned arms."
        + expected * bool(n.expected_regret),
        "realized_regret": f"The *realized regret* ${n.realized()}={benchmark(n)}-"
        f"{total_reward(n)}$ compares the rewards received with what a best arm earns in "
        "expectation.",
        "reward_noise": f"The *reward noise* ${reward_noise(n)}$ is how far the rewards fall "
        "short of their means.",
        "history": f"The history before {now} is ${n.history_at()}$.",
        "record": f"Before {now}, {arm} has the count ${n.count_of(None, n.past)}$ and the "
        f"estimate ${n.estimate_of()}$ of its mean.",
        "reward_sum": f"The rewards of {arm} before {now} add to ${n.tally(n.reward_sum)}$.",
        "variance": f"The rewards of {arm} before {now} have the variance "
        f"${n.tally(n.variance)}$, with the count as divisor.",
    }
