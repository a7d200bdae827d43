"""Large arrays for work that repeats, since mapping fresh memory can cost more than the work."""

from __future__ import annotations

from collections import defaultdict
from math import prod
from typing import TypeVar
from weakref import finalize, ref

import numpy as np
from numpy.typing import NDArray

_Scalar = TypeVar("_Scalar", bound=np.generic)

SMALL_BYTES = 1 << 20
"""The system's allocator reuses such blocks by itself."""
HEAP_BYTES = 32_000_000

# glibc maps a block afresh unless it has freed a larger one, up to about this size (mallopt(3),
# M_MMAP_THRESHOLD). Layers only grow, so without this each round would map all its arrays.
np.empty(HEAP_BYTES, np.uint8)


class Recycler:
    """Hands an array's memory out again, for the same purpose, once nothing refers to it."""

    def __init__(self) -> None:
        self._unused: dict[str, list[NDArray[np.uint8]]] = defaultdict(list)

    def empty(self, purpose: str, shape: tuple[int, ...], kind: type[_Scalar]) -> NDArray[_Scalar]:
        size, unused = prod(shape) * np.dtype(kind).itemsize, self._unused[purpose]
        if size < SMALL_BYTES:
            return np.empty(shape, kind)
        while unused:
            if len(block := unused.pop()) >= size:
                break
        else:
            # Pages that are never touched cost nothing, so room to grow is free.
            block = np.empty(2 * size + HEAP_BYTES, np.uint8)
        # Views of this array refer to it and not to the block, because a memoryview lies between.
        array = np.frombuffer(block.data, kind, prod(shape))
        finalize(array, Recycler._take_back, ref(self), purpose, block)
        return array.reshape(shape)

    @staticmethod
    def _take_back(owner: ref[Recycler], purpose: str, block: NDArray[np.uint8]) -> None:
        if recycler := owner():
            recycler._unused[purpose].append(block)
