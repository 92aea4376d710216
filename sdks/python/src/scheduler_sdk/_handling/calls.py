"""The calls that an attempt makes while it runs."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

from .._errors import SchedulerError
from .._json import to_bytes
from .._transport.messages import Request, target
from .._transport.transport import Transport
from .._transport.waiting import BLOCKING, Waiter
from .result import Result

if TYPE_CHECKING:
    from .attempt import Attempt

log = logging.getLogger("scheduler_sdk")

Receipt: TypeAlias = Literal["accepted", "stale", "unavailable", "refused"]

# Outlasts the restart of an instance. After that the attempt fails, and is retried.
_INPUTS_PATIENCE_SECONDS = 300
# Progress is sent this long after a change, so a loop may report it at every turn.
_SOON_SECONDS = 0.25


class AttemptCalls(Protocol):
    async def report(self, attempt: Attempt, news: Result, waiter: Waiter) -> Receipt:
        """Tries once to store steps and progress."""

    async def inputs(
        self, attempt: Attempt, step: str, cursor: str | None, waiter: Waiter
    ) -> dict[str, Any]:
        """Fetches one page."""

    async def pause(self, attempt: Attempt, seconds: float, waiter: Waiter) -> None:
        """Waits so long, or until the attempt is told to stop."""

    def soon(self, work: Callable[[], None]) -> Callable[[], None]:
        """Does the work shortly, on another thread. Gives a function that calls it off."""


class ServiceCalls:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def report(self, attempt: Attempt, news: Result, waiter: Waiter) -> Receipt:
        body = to_bytes(f'{{"results":[{news.write(attempt.token)}]}}')
        try:
            reply = await self._transport.call_once(Request("POST", "/v1/results", body), waiter)
            if reply.status in (400, 413):
                log.warning("The steps or progress of %s are refused: %s", attempt, reply.error())
                return "refused"
            status = reply.json()["results"][0]["status"]
        except (SchedulerError, LookupError):
            return "unavailable"
        if status == "accepted":
            return "accepted"
        return "stale" if status == "stale" else "unavailable"

    async def inputs(
        self, attempt: Attempt, step: str, cursor: str | None, waiter: Waiter
    ) -> dict[str, Any]:
        attempt.raise_if_stopped()
        route = target(
            "tasks", attempt.fields["id"], "inputs", step=step, limit=1000, cursor=cursor
        )
        request = Request("GET", route, attempt_token=attempt.token)
        return (await self._transport.call(request, waiter, _INPUTS_PATIENCE_SECONDS)).json()

    async def pause(self, attempt: Attempt, seconds: float, waiter: Waiter) -> None:
        if waiter is BLOCKING:
            attempt.stop_event.wait(seconds)
        else:
            await waiter.sleep(seconds)  # A stop cancels the handler's asyncio task.

    def soon(self, work: Callable[[], None]) -> Callable[[], None]:
        timer = threading.Timer(_SOON_SECONDS, work)
        timer.name = "scheduler-progress"
        timer.daemon = True
        timer.start()
        return timer.cancel
