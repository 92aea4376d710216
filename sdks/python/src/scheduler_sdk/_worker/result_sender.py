from __future__ import annotations

import threading
import time
from collections import deque

from .._handling.result import Result
from .held import Execution
from .result_calls import Report, ResultCalls
from .threads import start_thread

_MOST_RESULTS = 5_000
_MOST_BYTES = 4 * 1024 * 1024
_RESEND_SECONDS = 0.2
_STALLED_SECONDS = 0.25
_MOST_OVERTAKERS = 3


class ResultSender:
    """Reports results until each is answered.

    It sends at once when idle, and otherwise in batches that gather while a request is in flight.
    The attempts that the worker may hold bound how many wait here.
    """

    def __init__(self, calls: ResultCalls) -> None:
        self._calls = calls
        self._overtakers = threading.Semaphore(_MOST_OVERTAKERS)
        self._wake = threading.Event()
        # Handlers append without the lock, so that none waits while a batch is put together.
        self._pending: deque[tuple[Execution, Result]] = deque()
        self._lock = threading.Lock()
        self._deferred: list[tuple[Execution, Result]] = []
        self._resend_at = 0.0
        self._sending_since: float | None = None
        # A moving average of how long a request takes. A single slow one changes it little.
        self._usual_seconds = 0.0
        self._closed = False

    def add(self, execution: Execution, result: Result) -> None:
        """Finishes an execution with this result, unless it has one."""
        if execution.finish(result):
            self._pending.append((execution, execution.result or result))
            if not self._wake.is_set():
                self._wake.set()

    def run(self) -> None:
        while not self._closed:
            self._wake.wait()
            self._wake.clear()
            while not self._closed and (batch := self._take_batch()):
                began = self._sending_since = time.monotonic()
                self._send(batch)
                self._sending_since = None
                took = min(time.monotonic() - began, self._usual_seconds + _STALLED_SECONDS)
                self._usual_seconds += (took - self._usual_seconds) / 4

    def tick(self, now: float) -> None:
        """Resends what is due, and gets results past a request that waits on a moving partition."""
        with self._lock:
            if self._deferred and now >= self._resend_at:
                self._pending.extend(self._deferred)
                self._deferred = []
                self._wake.set()
        # A service that is slow for all requests would only be slowed further by more of them.
        since = self._sending_since
        if since is None or now - since < max(_STALLED_SECONDS, 3 * self._usual_seconds):
            return
        if self._pending and self._overtakers.acquire(blocking=False):
            self._sending_since = now
            if not start_thread("results-overtaking", self._overtake):
                self._overtakers.release()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def _overtake(self) -> None:
        try:
            if batch := self._take_batch():
                self._send(batch)
        finally:
            self._overtakers.release()

    def _take_batch(self) -> list[Report]:
        batch: list[Report] = []
        size = 0
        with self._lock:
            while self._pending and len(batch) < _MOST_RESULTS:
                report = Report.of(*self._pending[0])
                size += len(report.json)
                if batch and size > _MOST_BYTES:
                    break
                self._pending.popleft()
                batch.append(report)
        return batch

    def _send(self, batch: list[Report]) -> None:
        try:
            self._calls.deliver(batch)
        finally:
            unanswered = [(r.execution, r.result) for r in batch if not r.execution.answered]
            if unanswered:
                with self._lock:
                    if not self._deferred:
                        self._resend_at = time.monotonic() + _RESEND_SECONDS
                    self._deferred += unanswered
