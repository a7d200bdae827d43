import pytest

from regret_exact.engine import counts_law
from regret_exact.engine.sweeping import sweep
from regret_exact.exact import recycling, threads
from regret_exact.policies import scores


@pytest.fixture
def kernels(monkeypatch):
    """Switches compiled code on or off, and makes small jobs use several threads and chunks."""
    monkeypatch.setattr(threads, "CORES", 3)
    monkeypatch.setattr(threads, "MIN_SHARE", 20)
    monkeypatch.setattr(recycling, "SMALL_BYTES", 1)
    monkeypatch.setattr(counts_law, "CHUNK_STATES", dict.fromkeys(counts_law.CHUNK_STATES, 30))

    def switch(on):
        for module in (sweep, scores):
            monkeypatch.setattr(module, "compiled_is_loaded", lambda: on)

    return switch
