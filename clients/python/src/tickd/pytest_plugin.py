"""Fixtures for tests that simulate. pytest finds them by itself once the package is installed."""

from collections.abc import Iterator

import pytest

import tickd


@pytest.fixture
def tickd_sim() -> Iterator[tickd.Client]:
    """A client of a private daemon that ends with the test. Its world "default" is paused, so it takes no CPU."""
    with tickd.launch(paused=True) as sim:
        yield sim
