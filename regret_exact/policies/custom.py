"""Users' own policies: plain functions of the history, of the counts, or of their own memory."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Hashable
from fractions import Fraction

from regret_exact.exact.errors import InputError, quoted, users_code
from regret_exact.exact.gated import gated
from regret_exact.model.history import Counts, History
from regret_exact.model.lattice import Layer
from regret_exact.policies.answers import PURE, contents
from regret_exact.policies.decisions import Decision
from regret_exact.policies.nudging import by_nudging
from regret_exact.policies.parameters import Parameter, as_given
from regret_exact.policies.points import Chances, Points
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import SINGLE_PRECISION, Setting, Traits


def _read_function(given: object, name: str) -> Callable[..., object]:
    if not callable(given):
        raise InputError(f"{name} must be a Python function, not {quoted(given)}.")
    return given


class _Function(Policy):
    function = Parameter(_read_function)
    """Gives a probability for each arm, or one arm."""
    declared = Traits(tolerance=SINGLE_PRECISION)

    def decide(self, layer: Layer, setting: Setting) -> Decision:
        decision = super().decide(layer, setting)
        if isinstance(layer, Points) and setting.leeway.tolerance:
            return by_nudging(self, Chances.of(decision).weights, layer, setting)
        return decision


class FromHistory(_Function):
    """`function(history)`. No paths are merged."""

    declared = Traits(reads="round", reads_history=True, tolerance=SINGLE_PRECISION)

    def initial_memory(self, setting: Setting) -> History:
        return History((), setting.arms)

    def remember(self, memory: History, arm: int, reward: Fraction) -> History:
        return memory.after(arm, gated(reward))

    def rule(self, counts: Counts, memory: History, setting: Setting) -> object:
        return self.function(memory)


class FromCounts(_Function):
    """`function(counts)`."""

    def rule(self, counts: Counts, memory: None, setting: Setting) -> object:
        return self.function(counts)


class WithMemory(_Function):
    """`function(counts, memory)` chooses; `update(memory, arm, reward)` gives a hashable memory."""

    update = Parameter(_read_function)
    initial = Parameter(as_given, None)

    def initial_memory(self, setting: Setting) -> Hashable:
        return _hashable(self.initial)

    def remember(self, memory: Hashable, arm: int, reward: Fraction) -> Hashable:
        reward = gated(reward)
        with users_code("The policy's update of its memory"):
            before, after = contents(memory), _hashable(self.update(memory, arm, reward))
            if contents(memory) != before:
                raise InputError(f"it changed the memory in place, and must give a new one. {PURE}")
            if contents(self.update(memory, arm, reward)) != contents(after):
                raise InputError(f"asked again, it gave another memory. {PURE}")
        return after

    def rule(self, counts: Counts, memory: Hashable, setting: Setting) -> object:
        return self.function(counts, memory)


def from_function(function: Callable[..., object]) -> Policy:
    """A function of the counts or of the history, by its parameter's annotation or name."""
    try:
        signature = inspect.signature(function)
        name = next(iter(signature.bind(None).arguments))
    except (TypeError, ValueError):
        raise InputError("A policy function takes one argument, history or counts.") from None
    annotation = str(signature.parameters[name].annotation)
    if name == "counts" or "Counts" in annotation:
        return FromCounts(function)
    if re.fullmatch(r"h|_\w*|\w*hist\w*", name, re.IGNORECASE) or "History" in annotation:
        return FromHistory(function)
    raise InputError(
        f"A policy function's parameter, {name}, does not say what it takes. Name it counts, for "
        "each arm's pulls and reward sum, or history, for the (arm, reward) pairs so far; or use "
        "FromCounts or FromHistory."
    )


def _hashable(memory: object) -> Hashable:
    try:
        hash(memory)
    except TypeError:
        raise InputError("A policy's memory must be hashable. Use tuples, not lists.") from None
    return memory
