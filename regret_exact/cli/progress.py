"""A progress bar on standard error, which appears only when work turns out to be long."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from regret_exact.exact.budget import Progress

QUIET_SECONDS = 0.5


@contextmanager
def progress_bar(label: str = "Computing") -> Iterator[Progress]:
    """Gives the `progress=` callback. The bar is drawn only on a terminal, and then erased."""
    share, done = 0.0, Event()

    def advance(reached: float) -> None:
        nonlocal share
        share = reached

    # From a thread, so that the clock also runs during work that reports no share.
    painter = Thread(target=_paint, args=(label, lambda: share, done), daemon=True)
    painter.start()
    try:
        yield advance
    finally:
        done.set()
        painter.join()


def _paint(label: str, share: Callable[[], float], done: Event) -> None:
    if not (sys.stderr and sys.stderr.isatty()) or done.wait(QUIET_SECONDS):
        return
    from rich import console, progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(label, total=1)
        while not done.wait(0.1):
            bar.update(task, completed=min(share(), 0.99), refresh=True)
