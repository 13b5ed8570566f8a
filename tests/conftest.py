import os

import pytest

# A rule that fails must fail its test, and not become a GF002 finding.
os.environ["GRADFIX_DEBUG"] = "1"
# Tests fork after importing torch, and a thread pool does not survive that.
os.environ["OMP_NUM_THREADS"] = "1"


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite after/ and findings.txt of the golden cases")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty checkout as the working directory."""
    from support import Checkout

    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return Checkout(tmp_path)
