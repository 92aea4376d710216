"""Recurring schedules."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from .._forms import Duration, check_text, write_duration, write_time
from .._shapes import shape_of
from .._status import ScheduleStatus
from .._task import Task, check_keys
from .._transport.messages import Request, json_body, target
from .._transport.waiting import finish
from .handles import AsyncHandle, Handle
from .link import Caller, Pages

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BACKFILL_SILENCE_SECONDS = 120


class Timing(TypedDict, total=False):
    """When a schedule makes its tasks. Give `cron` or `every`."""

    cron: str
    every: Duration
    zone: str
    overlap: Literal["skip", "queue", "allow"]
    missed: Literal["latest", "all", "skip"]
    jitter: Duration
    start_at: datetime
    end_at: datetime


class AsyncSchedules:
    """`Schedules` for async code."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def put(self, id: str, task: Task[Any], **timing: Unpack[Timing]) -> ScheduleStatus:
        record = dict(task.record)
        route = self._target(id, record.pop("tenant", None))
        body = json_body({**_write_timing(timing), "task": record})
        return await self._status(Request("PUT", route, body, silence_seconds=15))

    async def get(self, id: str, *, tenant: str | None = None) -> ScheduleStatus | None:
        reply = await self._caller.call(Request("GET", self._target(id, tenant)))
        return None if reply.status == 404 else ScheduleStatus.from_json(reply.json())

    def list(self, *, tenant: str | None = None) -> AsyncIterator[ScheduleStatus]:
        return self._pages(tenant).yielding()

    async def pause(self, id: str, *, tenant: str | None = None) -> ScheduleStatus:
        return await self._status(Request("POST", self._target(id, tenant, "pause")))

    async def resume(self, id: str, *, tenant: str | None = None) -> ScheduleStatus:
        return await self._status(Request("POST", self._target(id, tenant, "resume")))

    async def run(self, id: str, *, tenant: str | None = None) -> AsyncHandle[Any]:
        from .async_client import AsyncClient

        # With its time named, the run is made once, however often the call is repeated.
        at = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        reply = await self._caller.json(Request("POST", self._target(id, tenant, "run", at=at)))
        key = reply["task"].get("orderingKey") or ""
        client = AsyncClient._of(self._caller)
        return AsyncHandle(client, shape_of(Any), reply["run"], reply["tenant"], key)

    async def backfill(
        self,
        id: str,
        first: datetime,
        last: datetime,
        *,
        dry_run: bool = False,
        tenant: str | None = None,
    ) -> int:
        span = {"from": write_time("first", first), "to": write_time("last", last)}
        body = json_body({**span, "dryRun": dry_run})
        route = self._target(id, tenant, "backfill")
        reply = await self._caller.json(Request("POST", route, body, _BACKFILL_SILENCE_SECONDS))
        return int(reply["count"])

    async def delete(self, id: str, *, tenant: str | None = None) -> None:
        reply = await self._caller.call(Request("DELETE", self._target(id, tenant)))
        if not reply.ok and reply.status != 404:
            raise reply.error()

    def _pages(self, tenant: str | None) -> Pages[ScheduleStatus]:
        query = {"tenant": self._caller.tenant(tenant), "limit": 1000}
        return self._caller.pages(
            lambda cursor: Request("GET", target("schedules", **query, cursor=cursor)),
            "schedules",
            ScheduleStatus.from_json,
        )

    async def _status(self, request: Request) -> ScheduleStatus:
        return ScheduleStatus.from_json(await self._caller.json(request))

    def _target(self, id: str, tenant: str | None, *more: str, **query: object) -> str:
        owner = self._caller.tenant(tenant)
        return target("schedules", check_text("id", id), *more, tenant=owner, **query)


class Schedules:
    """The recurring schedules, as `client.schedules`. `tenant` is by default the client's."""

    def __init__(self, calls: AsyncSchedules) -> None:
        self._calls = calls

    def put(self, id: str, task: Task[Any], **timing: Unpack[Timing]) -> ScheduleStatus:
        """Saves a schedule in its task's tenant. Saving the same again changes nothing."""
        return finish(self._calls.put(id, task, **timing))

    def get(self, id: str, *, tenant: str | None = None) -> ScheduleStatus | None:
        return finish(self._calls.get(id, tenant=tenant))

    def list(self, *, tenant: str | None = None) -> Iterator[ScheduleStatus]:
        return self._calls._pages(tenant).blocking()

    def pause(self, id: str, *, tenant: str | None = None) -> ScheduleStatus:
        return finish(self._calls.pause(id, tenant=tenant))

    def resume(self, id: str, *, tenant: str | None = None) -> ScheduleStatus:
        """Goes on from now. The times of the pause are not made up."""
        return finish(self._calls.resume(id, tenant=tenant))

    def run(self, id: str, *, tenant: str | None = None) -> Handle[Any]:
        """Makes one more run now."""
        return Handle(finish(self._calls.run(id, tenant=tenant)))

    def backfill(
        self,
        id: str,
        first: datetime,
        last: datetime,
        *,
        dry_run: bool = False,
        tenant: str | None = None,
    ) -> int:
        """Makes the missing runs of past times, both ends included, and gives their number."""
        return finish(self._calls.backfill(id, first, last, dry_run=dry_run, tenant=tenant))

    def delete(self, id: str, *, tenant: str | None = None) -> None:
        """Deletes a schedule, if there is one. Tasks that it has made stay."""
        finish(self._calls.delete(id, tenant=tenant))


def _write_timing(timing: Timing) -> dict[str, Any]:
    check_keys(timing, Timing)
    fields: dict[str, Any] = {name: value for name, value in timing.items() if value is not None}
    if ("cron" in fields) == ("every" in fields):
        raise ValueError("give a schedule either cron or every")
    for name in fields.keys() & {"every", "jitter"}:
        fields[name] = write_duration(name, fields[name])
    for name, field in (("start_at", "startAt"), ("end_at", "endAt")):
        if name in fields:
            fields[field] = write_time(name, fields.pop(name))
    return fields
