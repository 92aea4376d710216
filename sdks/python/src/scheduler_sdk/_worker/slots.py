"""Gives each attempt a slot, and a thread, process or event loop to run on."""

from __future__ import annotations

import contextvars
import functools
import logging
import threading
import time
from collections import deque

from .._handling.handler import Handler
from .._handling.result import Result
from .event_loop import HandlerLoop, run_cancellably
from .held import STOPPED, Execution
from .processes import Processes
from .result_sender import ResultSender
from .settings import Settings
from .tempo import Tempo
from .threads import HandlerThreads, holds_up_drain

log = logging.getLogger("scheduler_sdk")

_LONGEST_AHEAD_SECONDS = 0.05
_LONGEST_IN_A_MOVING_LINE_SECONDS = 0.25


class Slots:
    """Runs at most `slots` attempts at once. Those that were taken ahead wait in line."""

    def __init__(
        self, settings: Settings, loop: HandlerLoop | None, results: ResultSender, tempo: Tempo
    ) -> None:
        self._handlers = settings.handlers
        self._loop = loop
        self._results = results
        self._tempo = tempo
        self._threads = HandlerThreads(settings.slots, self._run_on_thread)
        self._processes = Processes(settings.transport.access)
        self._on_loop = {
            name for name, each in self._handlers.items() if each.is_async and not each.in_process
        }
        self._lock = threading.Lock()
        self._waiting: deque[Execution] = deque()
        self._free = settings.slots
        self._freed_at = 0.0

    def start(self, executions: list[Execution]) -> None:
        with self._lock:
            count = min(self._free, len(executions))
            self._free -= count
            self._waiting.extend(executions[count:])
        if for_threads := self._place(executions[:count]):
            self._threads.add(for_threads)

    def take_stuck(self, now: float) -> list[Execution]:
        """Takes out the attempts that have waited too long for a slot."""
        stuck = []
        with self._lock:
            # While slots keep coming free, a busy machine is the cause, and not a slow handler.
            moving = now - self._freed_at < _LONGEST_AHEAD_SECONDS / 2
            longest = _LONGEST_IN_A_MOVING_LINE_SECONDS if moving else _LONGEST_AHEAD_SECONDS
            while self._waiting and now - self._waiting[0].received_at > longest:
                stuck.append(self._waiting.popleft())
        return stuck

    def close(self) -> None:
        self._threads.close()
        self._processes.close()

    def _place(self, executions: list[Execution]) -> list[Execution]:
        """Starts those that run on the event loop, and gives the rest."""
        if self._loop is None:
            return executions
        for_threads = []
        for execution in executions:
            if execution.attempt.fields["type"] in self._on_loop:
                self._loop.add(functools.partial(self._run_on_loop, execution))
            else:
                for_threads.append(execution)
        return for_threads

    def _run_on_thread(self, execution: Execution) -> list[Execution]:
        began = time.monotonic()
        attempt = execution.attempt
        handler = self._handlers.get(attempt.fields["type"])
        try:
            if attempt.stopped:
                result = STOPPED
            elif handler is None:
                result = Result("failed", error="the worker has no handler for this type")
            elif handler.in_process:
                result = self._processes.run(handler, attempt)
            else:
                result = contextvars.copy_context().run(_run_here, handler, execution)
        except BaseException as error:
            result = _could_not_run(execution, error)
        return self._end(execution, result, began)

    async def _run_on_loop(self, execution: Execution) -> None:
        began = time.monotonic()
        attempt = execution.attempt
        holds_up_drain.set(True)
        try:
            handler = self._handlers[attempt.fields["type"]]
            result = STOPPED if attempt.stopped else (await run_cancellably(handler, attempt))[0]
        except BaseException as error:
            result = _could_not_run(execution, error)
        if for_threads := self._end(execution, result, began):
            self._threads.add(for_threads)

    def _end(self, execution: Execution, result: Result, began: float) -> list[Execution]:
        now = time.monotonic()
        execution.seconds = now - began
        self._results.add(execution, result)
        with self._lock:
            self._tempo.ran(execution.seconds)
            self._freed_at = now
            if not self._waiting:
                self._free += 1
                return []
            successor = self._waiting.popleft()
        return self._place([successor])


def _run_here(handler: Handler, execution: Execution) -> Result:
    holds_up_drain.set(True)
    return handler.run(execution.attempt)[0]


def _could_not_run(execution: Execution, error: BaseException) -> Result:
    """Keeps a slot from being lost, as when no process can start."""
    log.error("The worker could not run %s", execution.attempt, exc_info=error)
    return Result("failed", error=f"the worker could not run it: {type(error).__name__}")
