"""Runs compiled kernels, which release the interpreter lock, on several cores."""

from __future__ import annotations

import gc
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np

from regret_exact.exact.numbers import Integers

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

CORES = min(os.cpu_count() or 1, 8)
MIN_SHARE = 100_000
"""Array entries below which handing work to another thread costs more than it saves."""


COMPILATIONS: list[object] = []
"""Gains entries whenever Numba compiles a kernel or reads one from disk."""


def compiled_is_loaded() -> bool:
    """Once Numba has been loaded, its kernels pay even on small arrays."""
    return bool(COMPILATIONS)


@contextmanager
def without_collections() -> Iterator[None]:
    """For loading a library, which makes no garbage. Looking for some only slows that down."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # The pair makes all objects old, with no search.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


class Workers(ThreadPoolExecutor):
    """A pool for one job. Unlike Numba's own threads, it is safe beside forks and other threads."""

    def __init__(self) -> None:
        super().__init__(max(CORES - 1, 1))

    def in_batches(
        self, work: Callable[[list[_Item]], _Result], items: Iterator[_Item], size: int
    ) -> Iterator[_Result]:
        """The results for batches of the items, in order. The caller helps when it gets ahead."""
        pending: deque[Future[_Result]] = deque()
        while batch := list(islice(items, size)):
            if sum(not future.done() for future in pending) < 2 * (CORES - 1):
                pending.append(self.submit(work, batch))
            else:
                pending.append(Future())
                pending[-1].set_result(work(batch))
            while pending and pending[0].done():
                yield pending.popleft().result()
        yield from (future.result() for future in pending)

    def start(
        self, kernel: Callable[..., _Result], starts: Integers, size: int, *arguments: object
    ) -> Callable[[], list[_Result]]:
        """Starts kernel(first, stop, starts, *arguments) on similar shares of the pieces.

        The caller keeps one core for its own work. The function that it is given back does the
        shares that no worker has begun, and then gives all the results.
        """
        shares = max(min(2 * CORES, size // MIN_SHARE), 1)
        cuts = np.searchsorted(starts, [size * share // shares for share in range(shares)])
        parts = pairwise(sorted({*cuts.tolist(), len(starts)}))
        calls = [partial(kernel, *part, starts, *arguments) for part in parts]
        if size < MIN_SHARE:
            return [calls[0]()].copy
        futures = list(map(self.submit, calls))

        @cache
        def finish() -> list[_Result]:
            own = {i: calls[i]() for i in reversed(range(len(calls))) if futures[i].cancel()}
            return [own[i] if i in own else future.result() for i, future in enumerate(futures)]

        return finish
