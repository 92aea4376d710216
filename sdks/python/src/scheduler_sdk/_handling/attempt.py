"""One run of a task: what the poll said of it, and whether it has been told to stop."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cached_property
from typing import Any

from .._errors import Stopped
from .calls import AttemptCalls
from .step_log import StepLog


class Attempt:
    def __init__(self, fields: dict[str, Any], calls: AttemptCalls) -> None:
        self.fields = fields
        self.token: str = fields["token"]
        self.calls = calls
        self.stopped = False
        self.lock = threading.Lock()
        self.opened_log: StepLog | None = None
        self._on_stop: list[Callable[[], object]] = []

    def __str__(self) -> str:
        return "attempt {attempt} of {type} task {tenant}/{id}".format_map(self.fields)

    @property
    def log(self) -> StepLog:
        """It is made at its first use, so that a task with no steps pays nothing."""
        with self.lock:
            if self.opened_log is None:
                self.opened_log = StepLog(self)
            return self.opened_log

    @cached_property
    def stop_event(self) -> threading.Event:
        event = threading.Event()
        self.on_stop(event.set)
        return event

    def stop(self) -> None:
        """Tells the handler to stop. It does so only once, to leave its clean-up in peace."""
        with self.lock:
            self.stopped = True
            listeners, self._on_stop = self._on_stop, []
        for listener in listeners:
            listener()

    def on_stop(self, listener: Callable[[], object]) -> None:
        """Calls the listener once, from any thread, when the attempt is told to stop."""
        with self.lock:
            if not self.stopped:
                self._on_stop.append(listener)
                return
        listener()

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise Stopped("the attempt was told to stop")
