import pytest

from regret_exact import analyze
from regret_exact.engine.routes import choice
from regret_exact.engine.routes.result import Routed


@pytest.fixture
def routed(monkeypatch):
    """`analyze` by a route whatever the size, with no sweep to fall back on."""

    def run(*problem, **options):
        with monkeypatch.context() as patch:
            patch.setattr(choice, "INDEPENDENCE_FROM", 1)
            patch.setattr(choice, "LEVELS_FROM", 1)
            result = analyze(*problem, **options)
        assert isinstance(result, Routed)
        monkeypatch.setattr(Routed, "_by_sweep", None)
        return result

    return run
