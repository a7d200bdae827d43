"""FLINT, loaded at the first use of a name, since it is slow to load and many jobs need none."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import RLock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flint import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return globals().setdefault(name, getattr(import_module("flint"), name))


_PRECISION = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Of the balls inside. FLINT has one precision for the process, so threads take turns."""
    with _PRECISION, import_module("flint").ctx.workprec(bits):
        yield
