"""An attempt's steps, and what of them and of its progress the service does not have yet."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from .._errors import FatalError, Suspended
from .._forms import check_text
from .._json import Raw, byte_length, dumps
from .._transport.waiting import BLOCKING, Waiter, finish
from .result import Result

if TYPE_CHECKING:
    from .attempt import Attempt

_MOST_STEPS = 1_000
_STEP_BYTES = 64 * 1024
_ALL_BYTES = 256 * 1024
_PROGRESS_BYTES = 1024


class StepLog:
    """What is unsent goes with the next report, so a handler works on while the service is away.

    Safe for many threads. Its lock is never held during a call.
    """

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._lock = threading.Lock()
        stored = attempt.fields.get("steps") or {}
        self._steps = {name: dumps(value) for name, value in stored.items()}
        self._bytes = sum(map(byte_length, self._steps.values()))
        self._passed: set[str] = set()
        self._unsent: dict[str, Raw] = {}
        self._unsent_progress: Raw | None = None
        self._wait: Raw | None = None
        self._sending_soon = False
        self._call_off: Callable[[], None] | None = None
        self._over = False

    def reach(self, name: str) -> Raw | None:
        """The handler has come to a step. Gives its value if that is stored."""
        check_text("a step's name", name)
        with self._lock:
            self._require_going_on()
            if name in self._passed:
                raise _named_twice(name)
            stored = self._steps.get(name)
            if stored is not None:
                self._passed.add(name)
        self._attempt.raise_if_stopped()
        return stored

    async def store(self, name: str, value: Raw, waiter: Waiter) -> None:
        """Stores a step that `reach` did not find, and waits for the service to have it."""
        size = byte_length(value)
        with self._lock:
            # Work that is done is kept, even if another thread has begun a wait meanwhile.
            if name in self._steps:
                raise _named_twice(name)
            _require_at_most(f'step "{name}"', size, _STEP_BYTES)
            _require_at_most("all steps together", self._bytes + size, _ALL_BYTES)
            if len(self._steps) >= _MOST_STEPS:
                raise FatalError("a task may have 1,000 steps at most")
            self._bytes += size
            self._passed.add(name)
            self._steps[name] = self._unsent[name] = value
            # Progress is left to the timer, so that an older one never overtakes a newer.
            news = Result("running", steps=dict(self._unsent))
        receipt = await self._send(news, waiter)
        if receipt == "refused":
            raise FatalError(
                f'step "{name}" is refused by the service or a proxy;'
                " the worker's log has the cause"
            )
        if receipt == "stale":
            self._attempt.raise_if_stopped()
        if receipt == "unavailable":
            self._send_soon()

    def progress(self, value: Raw) -> None:
        _require_at_most("progress", byte_length(value), _PROGRESS_BYTES)
        with self._lock:
            self._unsent_progress = value
        self._send_soon()

    def suspend(self, wait: Raw) -> Suspended:
        """Notes the wait, which then counts whatever the handler does with the error."""
        with self._lock:
            self._require_going_on()
            self._wait = wait
        return Suspended("the task is being suspended; let this pass")

    @property
    def suspended(self) -> bool:
        return self._wait is not None

    def close(self, result: Result) -> Result:
        """The handler has ended. Adds what its result must carry."""
        with self._lock:
            self._over = True
            if self._call_off is not None:
                self._call_off()
            steps = dict(self._unsent)
            return replace(result, steps=steps, progress=self._unsent_progress, wait=self._wait)

    def _require_going_on(self) -> None:
        if self._wait is not None:
            raise Suspended("the task is being suspended, so no further step runs")

    def _send_soon(self) -> None:
        with self._lock:
            if self._sending_soon or self._over:
                return
            self._sending_soon = True
        self._call_off = self._attempt.calls.soon(self._send_late)

    def _send_late(self) -> None:
        with self._lock:
            news = Result("running", steps=dict(self._unsent), progress=self._unsent_progress)
            wanted = not self._over and bool(news.steps or news.progress)
        receipt = finish(self._send(news, BLOCKING)) if wanted else "accepted"
        with self._lock:
            self._sending_soon = False
            more = bool(self._unsent or self._unsent_progress)
        if more and receipt in ("accepted", "unavailable"):
            self._send_soon()

    async def _send(self, news: Result, waiter: Waiter) -> str:
        receipt = await self._attempt.calls.report(self._attempt, news, waiter)
        if receipt == "stale":
            self._attempt.stop()
        with self._lock:
            if receipt == "accepted":
                for name in news.steps or ():
                    self._unsent.pop(name, None)
            if receipt != "unavailable" and self._unsent_progress is news.progress:
                self._unsent_progress = None
        return receipt


def _named_twice(name: str) -> FatalError:
    return FatalError(f'two steps have the name "{name}"; in a loop, put the round\'s number in it')


def _require_at_most(what: str, size: int, most: int) -> None:
    if size > most:
        raise FatalError(f"{what} would take {size} bytes, and the limit is {most // 1024} KiB")
