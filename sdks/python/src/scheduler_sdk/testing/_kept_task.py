"""A task as the test kit keeps it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any, NamedTuple

from .._forms import read_time, to_seconds, write_time
from .._handling.attempt import Attempt
from .._status import FINAL_STATES


class Identity(NamedTuple):
    tenant: str
    ordering_key: str | None
    id: str

    @staticmethod
    def of(record: dict[str, Any], tenant: str | None = None) -> Identity:
        owner = tenant or record.get("tenant") or "default"
        return Identity(owner, record.get("orderingKey") or None, record["id"])


@dataclass
class Wait:
    step: str
    signals: list[str] = field(default_factory=list)
    until: float = math.inf
    open_tasks: set[Identity] | None = None
    """Of its children or dependencies, those that have not ended. None if it waits for neither."""


@dataclass(eq=False)
class KeptTask:
    identity: Identity
    record: dict[str, Any]
    arrival: int
    run_at: float
    due_at: float = 0
    state: str = "scheduled"
    """As the service has it, except that `scheduled` also stands for `ready`."""
    attempts: int = 0
    started: bool = False
    expires_at: float = math.inf
    ended_at: float | None = None
    result: Any = None
    error: str | None = None
    raised: BaseException | None = None
    progress: Any = None
    steps: dict[str, Any] = field(default_factory=dict)
    wait: Wait | None = None
    inputs: dict[str, list[Identity]] = field(default_factory=dict)
    parent: KeptTask | None = None
    made: list[KeptTask] = field(default_factory=list)
    generation: int = 0
    """Part of its children's ids, so that a fresh start has fresh children."""
    attempt: Attempt | None = None
    cancel_asked: bool = False
    replacement: dict[str, Any] | None = None

    @property
    def is_final(self) -> bool:
        return self.state in FINAL_STATES

    @property
    def is_waiting_to_start(self) -> bool:
        return self.state in ("scheduled", "retrying")

    def seconds(self, name: str, default: float = math.inf) -> float:
        return to_seconds(name, self.record.get(name, 0)) or default

    def pause_after_failure(self) -> float | None:
        """The backoff, without jitter. None if that was its last attempt."""
        retry = self.record.get("retry", {})
        if self.attempts >= retry.get("maxAttempts", 10):
            return None
        first = to_seconds("backoff", retry.get("backoff", 1))
        longest = to_seconds("maxBackoff", retry.get("maxBackoff", max(3_600, first)))
        return min(longest, first * (1 << min(self.attempts - 1, 60)))

    def json(self, now: float) -> dict[str, Any]:
        ready = self.state == "scheduled" and self.due_at <= now
        return {
            "type": None,
            "pool": "default",
            "priority": 0,
            **self.record,
            "id": self.identity.id,
            "tenant": self.identity.tenant,
            "orderingKey": self.identity.ordering_key,
            "state": "ready" if ready else self.state,
            "attempts": self.attempts,
            "runAt": time_text(self.run_at),
            "endedAt": None if self.ended_at is None else time_text(self.ended_at),
            "result": self.result,
            "error": self.error,
            "progress": self.progress,
            "steps": self.steps,
        }


def due_time(record: dict[str, Any], now: float) -> float:
    if "runAt" in record:
        return read_time(record["runAt"]).timestamp()
    return later(now, to_seconds("delay", record.get("delay", 0)))


def later(time: float, seconds: float) -> float:
    """Rounded to the millisecond, so that two ways to add up the same time agree."""
    return round(time + seconds, 3)


def time_text(time: float) -> str:
    return write_time("time", datetime.fromtimestamp(time, timezone.utc))
