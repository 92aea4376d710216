"""The pytest plugin, which is found through the package's entry point."""

from collections.abc import Iterator

import pytest

from ._kit import FakeScheduler


@pytest.fixture
def scheduler() -> Iterator[FakeScheduler]:
    """Stands in for the service during the test, for every app and client in the process."""
    with FakeScheduler() as fake:
        yield fake
