"""Runs the test kit's tasks one at a time, through the code that a worker uses."""

from __future__ import annotations

import asyncio
import contextvars
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._errors import Stopped, Suspended
from .._forms import read_time
from .._handling.attempt import Attempt
from .._handling.calls import Receipt
from .._handling.handler import Handler
from .._handling.result import Result
from .._json import dumps, loads
from .._transport.waiting import BLOCKING, Waiter
from .._worker.event_loop import run_cancellably
from ._kept_task import KeptTask, later, time_text
from ._rules import Rules

_MOST_ATTEMPTS = 100_000
_INPUTS_PER_PAGE = 1_000

_in_handler: contextvars.ContextVar[bool] = contextvars.ContextVar("in_handler", default=False)


class Runner:
    """It also serves the calls that its attempts make."""

    def __init__(self, rules: Rules, find_handler: Callable[[str], Handler | None]) -> None:
        self._rules = rules
        self._find_handler = find_handler
        self._running: dict[str, KeptTask] = {}
        self._tokens = 0
        self._loop: asyncio.AbstractEventLoop | None = None

    def close(self) -> None:
        if self._loop is not None:
            self._loop.close()
            self._loop = None

    def can_run(self, task: KeptTask) -> bool:
        return self._find_handler(task.record["type"]) is not None

    async def run(
        self, waiter: Waiter, until: float, is_done: Callable[[], bool] = lambda: False
    ) -> None:
        """Runs tasks and skips the clock until `is_done`, a time, or the end of all work."""
        rules = self._rules
        attempts = 0
        while not is_done():
            if task := rules.next_to_run(self.can_run):
                attempts += 1
                if attempts > _MOST_ATTEMPTS:
                    raise AssertionError(
                        f"the tasks do not end: task {task.identity.id} of the type"
                        f" {task.record['type']} is still due after {_MOST_ATTEMPTS:,} attempts"
                    )
                await self._run_attempt(task, waiter)
            elif is_done():
                return
            elif self._running and waiter is not BLOCKING and not _in_handler.get():
                await waiter.sleep(0.001)  # Another coroutine of the test is running a handler.
            elif (alarm := rules.next_alarm()) <= until and alarm < math.inf:
                rules.now = max(rules.now, alarm)
            else:
                if until < math.inf:
                    rules.now = max(rules.now, until)
                return

    async def _run_attempt(self, task: KeptTask, waiter: Waiter) -> None:
        handler = self._find_handler(task.record["type"])
        assert handler is not None
        self._rules.begin_attempt(task)
        attempt = task.attempt = Attempt(self._assignment(task), self)
        self._running[attempt.token] = task
        try:
            result, raised = await self._call(handler, attempt, waiter)
        finally:
            del self._running[attempt.token]
        entry = loads(result.write(attempt.token))
        if attempt.stopped and not task.cancel_asked:
            entry = {"outcome": "failed", "error": "the attempt timed out"}
        task.raised = raised if isinstance(raised, Exception) else None
        self._rules.report(task, entry)
        # Ctrl-C, and a test framework's own ways to end a test, are not the task's to keep.
        kept = Exception | Stopped | Suspended | SystemExit | asyncio.CancelledError
        if raised is not None and not isinstance(raised, kept):
            raise raised

    async def _call(
        self, handler: Handler, attempt: Attempt, waiter: Waiter
    ) -> tuple[Result, BaseException | None]:
        context = contextvars.copy_context()
        context.run(_in_handler.set, True)
        if not handler.is_async:
            return context.run(handler.run, attempt)
        work = run_cancellably(handler, attempt)
        if waiter is not BLOCKING:
            return await context.run(asyncio.create_task, work)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            # This thread's loop is blocked by the caller, and a thread can run only one.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(lambda: context.run(asyncio.run, work)).result()
        self._loop = loop = self._loop or asyncio.new_event_loop()
        return loop.run_until_complete(context.run(loop.create_task, work))

    def _assignment(self, task: KeptTask) -> dict[str, Any]:
        self._tokens += 1
        fields = {
            **task.json(self._rules.now),
            "token": str(self._tokens),
            "attempt": task.attempts,
            "deadline": time_text(later(self._rules.now, task.seconds("timeout", 3_600))),
            "inputs": list(task.inputs),
        }
        # A copy, so that a handler which changes its payload does not change the task.
        copy: dict[str, Any] = loads(dumps(fields))
        return copy

    async def report(self, attempt: Attempt, news: Result, waiter: Waiter) -> Receipt:
        task = self._running.get(attempt.token)
        if task is None:
            return "stale"
        self._rules.report(task, loads(news.write(attempt.token)))
        return "accepted"

    async def inputs(
        self, attempt: Attempt, step: str, cursor: str | None, waiter: Waiter
    ) -> dict[str, Any]:
        identities = self._running[attempt.token].inputs[step]
        start = int(cursor or 0)
        end = start + _INPUTS_PER_PAGE
        page = [self._rules.tasks[each].json(self._rules.now) for each in identities[start:end]]
        return {"inputs": loads(dumps(page)), "cursor": str(end) if end < len(identities) else None}

    async def pause(self, attempt: Attempt, seconds: float, waiter: Waiter) -> None:
        if attempt.stopped:
            return
        end, deadline = later(self._rules.now, seconds), _deadline_of(attempt)
        self._rules.now = min(end, deadline)
        if end > deadline:
            attempt.stop()

    def soon(self, work: Callable[[], None]) -> Callable[[], None]:
        # Progress goes with the attempt's result, and no test can look before that.
        return lambda: None


def _deadline_of(attempt: Attempt) -> float:
    return read_time(attempt.fields["deadline"]).timestamp()
