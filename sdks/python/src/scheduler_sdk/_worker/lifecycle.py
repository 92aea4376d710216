"""A worker's own thread: it starts the others, keeps their time, and ends them in order."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Mapping

from .._errors import SchedulerError
from .._handling.calls import ServiceCalls
from .._handling.result import Result
from .event_loop import HandlerLoop
from .held import Held
from .poll_loop import PollLoop
from .result_calls import ResultCalls
from .result_sender import ResultSender
from .settings import Settings
from .slots import Slots
from .tempo import Tempo
from .threads import start_thread

log = logging.getLogger("scheduler_sdk")

_TICK_SECONDS = 0.025
_IDLE_TICK_SECONDS = 0.1
# How long handlers have to stop in, once a drain's time is up. It outlasts a process's own grace.
STOP_GRACE_SECONDS = 3.0
_OUT_OF_TIME = Result("released", error="the worker shut down before the attempt ended")


class PoolParts:
    """All that serves one pool."""

    def __init__(self, settings: Settings, pool: str, name: str, loop: HandlerLoop | None) -> None:
        tempo = Tempo(settings.slots, time.monotonic())
        self.held = Held(ServiceCalls(settings.transport))
        self.results = ResultSender(ResultCalls(settings, tempo))
        self.slots = Slots(settings, loop, self.results, tempo)
        self.polls = PollLoop(settings, pool, name, self.held, self.slots, self.results, tempo)


class Lifecycle:
    def __init__(
        self, settings: Settings, names: Mapping[str, str], loop: asyncio.AbstractEventLoop | None
    ) -> None:
        """`names` has the worker's name in each pool."""
        self._settings = settings
        on_loop = any(each.is_async and not each.in_process for each in settings.handlers.values())
        self._loop = HandlerLoop(loop) if on_loop else None
        self.pools = [PoolParts(settings, pool, name, self._loop) for pool, name in names.items()]
        # Unlike an Event, this may be used from a signal handler.
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._stop_handlers_at = math.inf
        self.draining = False
        self.failure: BaseException | None = None
        self.ended = threading.Event()

    def drain(self, seconds: float | None = None) -> None:
        """Begins the drain, or shortens it. `seconds` overrides the setting."""
        limit = self._settings.drain_seconds if seconds is None else seconds
        if limit is not None:
            self._stop_handlers_at = min(self._stop_handlers_at, time.monotonic() + limit)
        self.draining = True
        self._wake.put(None)

    def is_on_handlers_loop(self) -> bool:
        """Whether the caller runs on the event loop that a drain needs."""
        try:
            return self._loop is not None and self._loop.loop is asyncio.get_running_loop()
        except RuntimeError:
            return False

    def run(self) -> None:
        try:
            for pool in self.pools:
                self._start("results", pool.results.run)
                self._start("poll", pool.polls.run)
            while not self.draining:
                self._tick()
                if any(pool.polls.draining for pool in self.pools):
                    self.drain()
            self._finish_held_attempts()
        except BaseException as error:
            self._fail(error)
        try:
            for pool in self.pools:
                for execution in pool.held.unfinished():
                    execution.stop(_OUT_OF_TIME)
                pool.slots.close()
                pool.results.close()
                pool.polls.leave()
            if self._loop is not None:
                self._loop.close()
        finally:
            self.ended.set()

    def _start(self, name: str, work: Callable[[], None]) -> None:
        if not start_thread(name, functools.partial(self._run_or_fail, work)):
            raise RuntimeError("the worker's threads cannot start")

    def _run_or_fail(self, work: Callable[[], None]) -> None:
        try:
            work()
        except BaseException as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        """A worker that has lost one of its parts must end, not linger and look healthy."""
        if self.failure is None:
            self.failure = error
            refused = isinstance(error, SchedulerError)
            log.error("The worker cannot go on: %s", error, exc_info=None if refused else error)
        self.drain(0)

    def _tick(self) -> None:
        now = time.monotonic()
        if self._loop is not None and self._loop.loop.is_closed() and self.failure is None:
            self._fail(RuntimeError("the event loop of its handlers is closed"))
        for pool in self.pools:
            pool.polls.tick(now)
            pool.results.tick(now)
        busy = self.draining or any(pool.held.in_use for pool in self.pools)
        with contextlib.suppress(queue.Empty):
            self._wake.get(timeout=_TICK_SECONDS if busy else _IDLE_TICK_SECONDS)

    def _finish_held_attempts(self) -> None:
        for pool in self.pools:
            pool.polls.drain()
        if count := sum(len(pool.held.unfinished()) for pool in self.pools):
            log.info("The worker takes no more tasks, and finishes the %d that it holds", count)
        busy_at = time.monotonic()
        while any(pool.polls.asking_for_work or pool.held.unanswered() for pool in self.pools):
            now = time.monotonic()
            for pool in self.pools:
                if self._hurry_handlers(pool, now):
                    busy_at = now
            if now - busy_at > self._settings.report_seconds:
                if count := sum(len(pool.held.unanswered()) for pool in self.pools):
                    log.warning("Leaving %d attempts unreported; their tasks may run again", count)
                return
            self._tick()

    def _hurry_handlers(self, pool: PoolParts, now: float) -> bool:
        """Stops them once the drain's time is up. Gives whether any was still running."""
        unfinished = pool.held.unfinished()
        if now >= self._stop_handlers_at:
            for execution in unfinished:
                execution.stop(_OUT_OF_TIME)
                if now >= self._stop_handlers_at + STOP_GRACE_SECONDS:
                    # A thread cannot be killed. It ends with the process, which is about to exit.
                    log.warning("%s does not stop, and is handed back anyway", execution.attempt)
                    pool.results.add(execution, _OUT_OF_TIME)
        return bool(unfinished)
