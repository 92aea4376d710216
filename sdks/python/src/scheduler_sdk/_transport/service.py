"""What clients and attempts need of the service. The test kit stands in for it here."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from .messages import Reply, Request
from .waiting import Waiter

if TYPE_CHECKING:
    from .._app import App


class Service(Protocol):
    longest_hold_seconds: float
    """How long one call may wait for a task's end."""

    def clock(self) -> float:
        """Seconds on the clock that such waits go by."""

    async def call(self, request: Request, waiter: Waiter, patience_seconds: float = 0) -> Reply:
        """Repeats a call until its answer is a lasting one, or the patience is spent."""


class StandIn(Service, Protocol):
    def include(self, app: App) -> None:
        """Hears of an app whose tasks are in use, and so learns of its handlers."""


stand_in: StandIn | None = None
"""While this is set, every client in the process calls it in place of the service."""
