"""Where `async def` handlers run."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import threading
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from .._handling.attempt import Attempt
from .._handling.handler import Handler
from .._handling.result import Result


class HandlerLoop:
    """The application's event loop, or else one of the worker's own on a thread of its own."""

    def __init__(self, given: asyncio.AbstractEventLoop | None) -> None:
        self.loop = given or asyncio.new_event_loop()
        self._owned = given is None
        self._queue: deque[Callable[[], Coroutine[Any, Any, None]]] = deque()
        self._called = False
        # The loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()
        # Each handler starts from a copy of this, and so sees nothing that another has set.
        self._context = contextvars.copy_context()
        if self._owned:
            threading.Thread(target=self._run, name="scheduler-event-loop", daemon=True).start()

    def add(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """May be called from any thread. The loop is woken once for a whole batch."""
        self._queue.append(work)
        if not self._called:
            self._called = True
            call_in(self.loop, self._start_queued, self._context)

    def close(self) -> None:
        if self._owned:
            call_in(self.loop, self.loop.stop)

    def _start_queued(self) -> None:
        self._called = False
        while self._queue:
            task = self.loop.create_task(self._queue.popleft()())
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    def _run(self) -> None:
        with contextlib.closing(self.loop):
            self.loop.run_forever()
            self.loop.run_until_complete(self.loop.shutdown_asyncgens())


async def run_cancellably(
    handler: Handler, attempt: Attempt
) -> tuple[Result, BaseException | None]:
    """Runs a handler in the current asyncio task, which a stop cancels."""
    task = asyncio.current_task()
    assert task is not None
    attempt.on_stop(lambda: call_in(task.get_loop(), task.cancel))
    return await handler.run_async(attempt)


def call_in(
    loop: asyncio.AbstractEventLoop,
    callback: Callable[[], object],
    context: contextvars.Context | None = None,
) -> None:
    # A loop that is closed refuses the call. The worker's lifecycle notices that, and ends.
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, context=context)
