"""What the service says about tasks and schedules."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias

from ._forms import read_optional_time, read_time

State: TypeAlias = Literal[
    "scheduled",
    "ready",
    "running",
    "retrying",
    "suspended",
    "succeeded",
    "dead",
    "cancelled",
    "expired",
]

FINAL_STATES = frozenset({"succeeded", "dead", "cancelled", "expired"})


@dataclass(frozen=True)
class TaskStatus:
    """A task as it was when asked for. Values are plain JSON, and a list leaves them out."""

    id: str
    tenant: str
    type: str | None
    state: State
    attempts: int
    error: str | None
    pool: str | None = field(repr=False)
    ordering_key: str | None = field(repr=False)
    run_at: datetime = field(repr=False)
    ended_at: datetime | None = field(repr=False)
    payload: Any = field(repr=False)
    result: Any = field(repr=False)
    progress: Any = field(repr=False)
    steps: dict[str, Any] = field(repr=False)
    json: dict[str, Any] = field(repr=False)
    """The whole reply, which also has `history`, `children`, `waiting` and more."""

    @property
    def is_final(self) -> bool:
        return self.state in FINAL_STATES

    @staticmethod
    def from_json(json: dict[str, Any]) -> TaskStatus:
        return TaskStatus(
            id=json["id"],
            tenant=json["tenant"],
            type=json.get("type"),
            state=json["state"],
            attempts=json.get("attempts", 0),
            error=json.get("error"),
            pool=json.get("pool"),
            ordering_key=json.get("orderingKey"),
            run_at=read_time(json["runAt"]),
            ended_at=read_optional_time(json.get("endedAt")),
            payload=json.get("payload"),
            result=json.get("result"),
            progress=json.get("progress"),
            steps=json.get("steps") or {},
            json=json,
        )


@dataclass(frozen=True)
class ScheduleStatus:
    """A schedule as it was when asked for."""

    id: str
    tenant: str
    cron: str | None
    every: str | None
    paused: bool
    next: datetime | None
    json: dict[str, Any] = field(repr=False)
    """The whole reply, which also has `task`, `upcoming`, `runs` and more."""

    @staticmethod
    def from_json(json: dict[str, Any]) -> ScheduleStatus:
        return ScheduleStatus(
            id=json["id"],
            tenant=json["tenant"],
            cron=json.get("cron"),
            every=json.get("every"),
            paused=json["paused"],
            next=read_optional_time(json.get("next")),
            json=json,
        )
