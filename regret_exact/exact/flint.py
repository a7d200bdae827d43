"""FLINT, loaded at the first use of a name, since it is slow to load and many jobs need none."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flint import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return globals().setdefault(name, getattr(import_module("flint"), name))
