import forked_probe
import pytest

from gradfix.runtime import child


@pytest.fixture
def quick_runs(monkeypatch):
    """For the tests that are not about how a process starts, ends or is contained."""
    monkeypatch.setattr(child, "start_probe", forked_probe.start_probe)
