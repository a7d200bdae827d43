"""The one place where Numba is loaded. Import it lazily, since that is slow."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from regret_exact.exact.threads import COMPILATIONS, without_collections

with without_collections():
    from numba import njit, types, uint64
    from numba.core.event import Event, Listener, register
    from numba.extending import overload

__all__ = ["kernel", "overload", "types", "uint64"]

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def kernel(
    **options: object,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Compiles at the first call, to run without the interpreter lock. Options are Numba's."""

    def compile_(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        compiled: Callable[_Arguments, _Result]
        try:
            compiled = njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # Numba found no folder that it may write its cache to.
            compiled = njit(nogil=True, **options)(function)
        return compiled

    return compile_


class _Noting(Listener):  # type: ignore[misc]
    def on_start(self, event: Event) -> None:
        COMPILATIONS.append(None)

    on_end = on_start


register("numba:compiler_lock", _Noting())


@kernel()
def _nothing() -> None:
    """The first call of any kernel loads the other half of Numba."""


with without_collections():
    _nothing()
