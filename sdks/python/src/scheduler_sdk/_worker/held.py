"""The attempts that a worker holds."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .._handling.attempt import Attempt
from .._handling.calls import AttemptCalls
from .._handling.result import Result

STOPPED = Result("failed", error="stopped at the service's request")


class Execution:
    """An attempt's way through a worker: waiting, running, finished, and at last answered."""

    __slots__ = ("answered", "attempt", "if_stopped", "received_at", "result", "seconds")

    def __init__(self, attempt: Attempt, received_at: float) -> None:
        self.attempt = attempt
        self.received_at = received_at
        self.seconds = 0.0
        self.if_stopped: Result | None = None
        self.result: Result | None = None
        self.answered = False

    def stop(self, unless_it_succeeds: Result) -> None:
        if self.if_stopped is None and self.result is None:
            self.if_stopped = unless_it_succeeds
            self.attempt.stop()

    def finish(self, own: Result) -> bool:
        """Gives False if it has a result already, as when the worker gave up waiting for it."""
        # Work that got done counts. Any other end is put down to the stop.
        if self.if_stopped is not None and own.outcome not in ("succeeded", "suspended"):
            own = replace(self.if_stopped, steps=own.steps, progress=own.progress)
        with self.attempt.lock:
            first = self.result is None
            if first:
                self.result = own
        return first


class Held:
    """Executions by token. Handlers never take its lock, so they wait for no poll."""

    def __init__(self, calls: AttemptCalls) -> None:
        self._calls = calls
        self._lock = threading.Lock()
        self._by_token: dict[str, Execution] = {}
        # Answered attempts that the last poll left out. The pool may not have heard of their end
        # yet, and would hand out again one that no poll ever listed, so they are known a while.
        self._just_answered: list[str] = []

    @property
    def in_use(self) -> bool:
        """Whether it holds any attempt, or did a moment ago."""
        return bool(self._by_token)

    def admit(self, assignments: Iterable[dict[str, Any]]) -> list[Execution]:
        """Takes in the attempts of a reply, and gives those that are new."""
        now = time.monotonic()
        admitted = []
        with self._lock:
            for fields in assignments:
                if fields["token"] not in self._by_token:
                    execution = Execution(Attempt(fields, self._calls), now)
                    self._by_token[fields["token"]] = execution
                    admitted.append(execution)
        return admitted

    def tokens_for_poll(self, another_is_open: bool) -> list[str]:
        """Nothing is forgotten while another poll is open, whose reply may hand it out again."""
        running: list[str] = []
        with self._lock:
            for token in () if another_is_open else self._just_answered:
                del self._by_token[token]
            self._just_answered = []
            for token, execution in self._by_token.items():
                (self._just_answered if execution.answered else running).append(token)
        return running

    def stop(self, tokens: Iterable[str], result: Result) -> None:
        for token in tokens:
            if execution := self._by_token.get(token):
                execution.stop(result)

    def unanswered(self) -> list[Execution]:
        """The oldest come first."""
        with self._lock:
            return [each for each in self._by_token.values() if not each.answered]

    def unfinished(self) -> list[Execution]:
        with self._lock:
            return [each for each in self._by_token.values() if each.result is None]
