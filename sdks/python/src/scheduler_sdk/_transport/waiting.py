"""The two ways to wait: by blocking the thread, or by yielding to the event loop.

Every call to the service is written once, as a coroutine that does all of its waiting through a
`Waiter`. Given `BLOCKING`, such a coroutine never yields, and `finish` runs it with no event loop.
"""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar, cast

T = TypeVar("T")


class Waiter(Protocol):
    async def run(self, work: Callable[[], T], abort: Callable[[], None]) -> T:
        """Does work that blocks. `abort` makes it end soon, if the caller is cancelled."""

    async def sleep(self, seconds: float) -> None: ...


def finish(call: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose waiter is `BLOCKING`."""
    try:
        call.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    call.close()
    raise RuntimeError("a blocking call tried to wait on an event loop")


class _Blocking:
    async def run(self, work: Callable[[], T], abort: Callable[[], None]) -> T:
        return work()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251


class _Yielding:
    async def run(self, work: Callable[[], T], abort: Callable[[], None]) -> T:
        # An executor will not do. A few waits for results would fill it and hold up every other
        # call, and it refuses work while a worker drains at the program's exit.
        outcome: Future[T] = Future()

        def settle() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(work())
                except BaseException as error:
                    outcome.set_exception(error)

        try:
            threading.Thread(target=settle, name="scheduler-call", daemon=True).start()
        except RuntimeError:
            return work()  # With no thread to be had, holding up the loop beats failing.
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            abort()
            raise

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


BLOCKING: Waiter = _Blocking()
YIELDING: Waiter = _Yielding()
