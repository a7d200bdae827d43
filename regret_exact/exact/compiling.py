"""The one place where kernels are compiled. Import it lazily, since Numba is slow to load."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from regret_exact.exact.threads import KERNELS

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(**options: object) -> Callable[[_Function], _Function]:
    """Compiles at the first call, to run without the interpreter lock. Options are Numba's."""

    def compile_(function: _Function) -> _Function:
        try:
            compiled = njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Numba found no folder that it may write its cache to.
            compiled = njit(nogil=True, **options)(function)
        KERNELS.append(compiled)
        return cast(_Function, compiled)

    return compile_
