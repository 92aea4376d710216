"""Tests tasks and flows with no service. With pytest, ask for the fixture `scheduler`."""

from ._kit import FakeScheduler, Submitted

__all__ = ["FakeScheduler", "Submitted"]
