"""The merged sweep: paths that the policy cannot tell apart become one state.

For arms with two outcomes, the probability of a state is a weight that depends on the policy alone
times the chance of one reward sequence with those counts. So the means need not enter until the
end, and one sweep serves numbers, symbols, priors and grids. This is the path induction of Hardwick
and Stout (SIAM J. Sci. Comput. 21, 1999).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from time import thread_time

from regret_exact.engine.sweeping.dropping import Dropper
from regret_exact.engine.sweeping.forecast import (
    MEMORY_PILOT_SECONDS,
    PILOT_SECONDS,
    Forecast,
    log_states,
)
from regret_exact.engine.sweeping.mass import ExactMass, FloatMass, Mass
from regret_exact.engine.sweeping.step import Step
from regret_exact.exact.budget import Budget, Progress, advising, checkpoint, remaining
from regret_exact.exact.numbers import Number
from regret_exact.exact.recycling import Recycler
from regret_exact.exact.threads import Workers, compiled_is_loaded
from regret_exact.model.lattice import Lattice, Layer
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting

NUMBA_SECONDS, NUMBA_BYTES = 0.22, 1.5e8
"""What it costs to load compiled code."""
COMPILING_SECONDS = 10
"""What it may cost once, after an install. A job that fits its budget anyway does not risk that."""
MEMORY_BYTES = 400
"""About what one of a policy's memories takes."""


def sweep(
    lattice: Lattice,
    moves: Sequence[Sequence[tuple[Fraction, Number]]],
    policy: Policy,
    setting: Setting,
    budget: Budget,
    progress: Progress | None = None,
    may_drop: bool = False,
    averaged: bool = False,
) -> Iterator[tuple[Layer, Mass, Step | None]]:
    """Each layer from round 0 on, with the step that follows it, if any.

    `moves` has each arm's rewards, each with its factor. With `may_drop`, the factors are the
    rewards' chances, and a large sweep in floats leaves out its least likely states.
    For `averaged`, see `Weights`.
    """
    horizon = setting.horizon or 0
    mass = (FloatMass if setting.floats else ExactMass)([p for arm in moves for _, p in arm])
    layer = lattice.origin(policy.initial_memory(setting))
    dropper = Dropper(mass, horizon) if may_drop and isinstance(mass, FloatMass) else None
    advice = _advice(policy, setting)
    pilot = MEMORY_PILOT_SECONDS if policy.traits.has_memory else PILOT_SECONDS
    guide = log_states(lattice, horizon)
    forecast = Forecast(budget, guide, advice, progress, pilot, dropper is not None)
    slowest, recycler = 0.0, Recycler()
    with Workers() as workers:
        for played in range(horizon):
            reached = f"A horizon of about {played * 9 // 10} would fit. {advice}"
            with advising(reached):
                kept, sources = dropper.thinned(layer) if dropper else (layer, layer.starts)
                if compiled_is_loaded():
                    mass.workers = workers
                memory = recycler if mass.workers else None
                step = Step.of(kept, sources, policy, setting, averaged, memory)
            # The last round's kernel has run while this one was planned.
            yield layer, mass, step
            with advising(reached):
                size = step.target.size * mass.bytes_per_state()
                checkpoint(allocating=mass.bytes_to_advance(step))
                started = thread_time()
                mass.advance(step)
                seconds = thread_time() - started
                memories = len(layer.memories)
                layer = step.target
            size += step.bytes + (len(layer.memories) - 1) * (MEMORY_BYTES + 16 * played)
            # A memory that has stopped growing, like a full window, only multiplies the counts.
            forecast.round_done(size, len(layer.memories) > 1.15 * memories)
            # A policy that is asked state by state takes far longer than the arithmetic.
            compiles = mass.workers is None and mass.compiles and policy.traits.on_arrays
            if compiles and seconds > max(1.2 * slowest, 6e-4):
                slowest = seconds
                if _compiling_pays(seconds * forecast.rounds_ahead()):
                    mass.workers = workers
            del step, kept, sources  # They are as large as the next ones.
        if progress is not None:
            progress(1)
        yield layer, mass, None


def _compiling_pays(seconds: float) -> bool:
    time_left, room_left = remaining()
    if 2 * seconds < time_left < COMPILING_SECONDS:
        return False
    return min(seconds, time_left / 2) > NUMBA_SECONDS and room_left > 2 * NUMBA_BYTES


def _advice(policy: Policy, setting: Setting) -> str:
    if policy.traits.reads_history:
        return "A policy written as a function of the counts reaches much further. "
    if not (setting.floats or setting.symbols or policy.symbolic_parameters):
        return 'Certified enclosures reach further: --arithmetic bounds, or arithmetic="bounds". '
    return ""
