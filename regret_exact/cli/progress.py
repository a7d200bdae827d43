"""A line of progress on standard error, which appears only when work turns out to be long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic

from regret_exact.cli.tables import cell_width
from regret_exact.exact.budget import Progress

QUIET_SECONDS = 0.5
LABEL_WIDTH = 30
"""A line that wraps could not be drawn over."""


@contextmanager
def progress_bar(label: str = "Computing") -> Iterator[Progress]:
    """Gives the `progress=` callback. The bar is drawn only on a terminal, and then erased."""
    share, done, start, terminal = 0.0, Event(), monotonic(), sys.stderr

    def advance(reached: float) -> None:
        nonlocal share
        share = min(reached, 0.99)

    def paint() -> None:
        line = ""
        while terminal and terminal.isatty() and not done.wait(0.1 if line else QUIET_SECONDS):
            bar = "#" * int(20 * share)
            line = f"{label[:LABEL_WIDTH]} [{bar:20}] {share:3.0%} {monotonic() - start:.0f} s"
            print(end=f"\r{line}", file=terminal, flush=True)
        if line:
            print(end=f"\r{' ' * cell_width(line)}\r", file=terminal, flush=True)

    # From a thread, so that the clock also runs during work that reports no share.
    painter = Thread(target=paint, daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        done.set()
        painter.join()
