"""The worker's threads, and those that run `def` handlers."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar

from .held import Execution

log = logging.getLogger("scheduler_sdk")

holds_up_drain: ContextVar[bool] = ContextVar("holds_up_drain", default=False)
"""Whether this is code that a drain waits for, and that so must not wait for the drain."""


def start_thread(name: str, work: Callable[[], object]) -> bool:
    """Gives False if the system has no thread to spare, or the interpreter is shutting down."""
    try:
        threading.Thread(target=work, name=f"scheduler-{name}", daemon=True).start()
    except RuntimeError as error:
        log.warning("No further thread can start: %s", error)
        return False
    return True


class HandlerThreads:
    """Runs executions on up to `most` threads, and wakes as few as it can.

    Waking a thread costs more than a short handler does, and an executor would wake one for each
    task. Here at most one thread is on its way at a time. It gets the interpreter's lock only when
    the others block or have had their turn, and if it then finds a queue, it calls the next.
    """

    def __init__(self, most: int, run: Callable[[Execution], Iterable[Execution]]) -> None:
        """`run` gives the executions that take over the slot which it has freed."""
        self._most = most
        self._run = run
        self._lock = threading.Lock()
        self._queue: deque[Execution] = deque()
        # Each idle thread waits for a lock of its own. It is a stack, so that few stay in use.
        self._idle: list[threading.Lock] = []
        self._threads = 0
        self._one_is_coming = False
        self._closed = False

    def add(self, executions: Iterable[Execution]) -> None:
        with self._lock:
            self._queue.extend(executions)
            needs_new = self._call_one()
        if needs_new:
            self._start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().release()

    def _call_one(self) -> bool:
        """Gives True if the caller must start a thread, which it does outside the lock."""
        if not self._queue or self._one_is_coming:
            return False
        if self._idle:
            self._one_is_coming = True
            self._idle.pop().release()
        elif self._threads < self._most:
            self._one_is_coming = True
            self._threads += 1
            return True
        return False

    def _start(self) -> None:
        if not start_thread(f"handler-{self._threads}", self._work):
            with self._lock:
                self._threads -= 1
                self._one_is_coming = False
                if self._threads == 0:
                    raise RuntimeError("no thread can start for the handlers")

    def _work(self) -> None:
        bell = threading.Lock()
        bell.acquire()
        was_called = True
        successors: Iterable[Execution] = ()
        while True:
            with self._lock:
                if self._closed:
                    return
                if was_called:
                    self._one_is_coming = was_called = False
                self._queue.extend(successors)
                execution = self._queue.popleft() if self._queue else None
                needs_new = self._call_one()
                if execution is None:
                    self._idle.append(bell)
            if needs_new:
                self._start()
            if execution is None:
                successors = ()
                was_called = bell.acquire()
            else:
                successors = self._run(execution)
