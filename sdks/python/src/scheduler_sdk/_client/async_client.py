from __future__ import annotations

import builtins
import math
import uuid
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .._forms import Duration, check_text, to_seconds, write_duration
from .._json import dumps
from .._shapes import shape_of
from .._status import TaskStatus
from .._task import Task, check_keys
from .._tracing import current_traceparent
from .._transport.messages import Request, json_body, target
from .._transport.waiting import YIELDING
from .filters import Filter, Where, write_filter
from .handles import AsyncHandle
from .link import Caller, ClientOptions, Link, Pages
from .records import RecordSender
from .schedules import AsyncSchedules

if TYPE_CHECKING:
    from typing_extensions import Unpack

R = TypeVar("R")

_BULK_SILENCE_SECONDS = 120


class AsyncClient:
    """`Client` for async code: the same calls, which never block the event loop."""

    def __init__(
        self, url: str | Sequence[str] | None = None, **options: Unpack[ClientOptions]
    ) -> None:
        self._caller = Caller(Link(url, options), YIELDING)

    @classmethod
    def _of(cls, caller: Caller) -> AsyncClient:
        client = cls.__new__(cls)
        client._caller = caller
        return client

    @property
    def schedules(self) -> AsyncSchedules:
        return AsyncSchedules(self._caller)

    async def submit(self, task: Task[R]) -> AsyncHandle[R]:
        return (await self.submit_many([task]))[0]

    async def submit_many(self, tasks: Iterable[Task[R]]) -> builtins.list[AsyncHandle[R]]:
        sender = RecordSender(self._caller)
        shared = {"tenant": self._caller.tenant(None)}
        if traceparent := current_traceparent():
            shared["traceparent"] = traceparent
        handles: builtins.list[AsyncHandle[R]] = []
        for task in tasks:
            record = {"id": task.id, **shared, **task.record}
            await sender.add(record)
            key = record.get("orderingKey", "")
            handles.append(AsyncHandle(self, task.result_shape, task.id, record["tenant"], key))
        await sender.flush()
        return handles

    def handle(self, id: str, **where: Unpack[Where]) -> AsyncHandle[Any]:
        check_keys(where, Where)
        tenant = self._caller.tenant(where.get("tenant"))
        key = where.get("ordering_key")
        return AsyncHandle(self, shape_of(Any), check_text("id", id), tenant, key)

    async def get(self, id: str, **where: Unpack[Where]) -> TaskStatus | None:
        reply = await self._caller.call(Request("GET", self._target(id, where)))
        return None if reply.status == 404 else TaskStatus.from_json(reply.json())

    async def wait(
        self, id: str, timeout: Duration | None = None, **where: Unpack[Where]
    ) -> TaskStatus:
        service = self._caller.service
        left = math.inf if timeout is None else max(0, to_seconds("timeout", timeout))
        deadline = service.clock() + left
        while True:
            hold = min(left, service.longest_hold_seconds)
            held = self._target(id, where, wait=write_duration("timeout", hold))
            task = await self._task(Request("GET", held, silence_seconds=hold + 10))
            left = deadline - service.clock()
            if task.is_final or left < 0.001:
                return task

    async def why(self, id: str, **where: Unpack[Where]) -> str:
        reply = await self._caller.json(Request("GET", self._target(id, where, "why")))
        return str(reply["message"])

    async def cancel(self, id: str, **where: Unpack[Where]) -> TaskStatus:
        return await self._task(Request("DELETE", self._target(id, where)))

    async def retry(self, id: str, *, fresh: bool = False, **where: Unpack[Where]) -> TaskStatus:
        route = self._target(id, where, "retry", fresh="true" if fresh else None)
        return await self._task(Request("POST", route))

    async def signal(
        self, id: str, name: str, payload: object = None, **where: Unpack[Where]
    ) -> None:
        signal = check_text("a signal's name", name)
        await self._send(id, where, op="signal", signal=signal, payload=dumps(payload, "payload"))

    async def send_cancel(self, id: str, **where: Unpack[Where]) -> None:
        await self._send(id, where, op="cancel")

    async def cancel_all(self, ordering_key: str, *, tenant: str | None = None) -> None:
        where = Where(tenant=tenant, ordering_key=check_text("ordering_key", ordering_key))
        # With an id, a record that is sent twice does not cancel what came in between.
        await self._send(str(uuid.uuid4()), where, op="cancel-all")

    def list(self, **filter: Unpack[Filter]) -> AsyncIterator[TaskStatus]:
        return self._pages(filter).yielding()

    async def bulk(
        self, action: Literal["cancel", "retry"], *, dry_run: bool = False, **filter: Unpack[Filter]
    ) -> int:
        if not filter:
            raise ValueError('give a filter; tenant="*" selects every task')
        if action == "retry" and "state" not in filter:
            raise ValueError("give a state, or the retry would make future tasks due now as well")
        selected = write_filter(filter, self._caller.link.tenant)
        body: dict[str, Any] = {"action": action, "filter": selected, "dryRun": dry_run}
        count = 0
        while True:
            request = Request("POST", "/v1/bulk", json_body(body), _BULK_SILENCE_SECONDS)
            reply = await self._caller.json(request)
            count += int(reply["count"])
            if reply.get("cursor") is None:
                return count
            body["cursor"] = reply["cursor"]

    def _pages(self, filter: Filter) -> Pages[TaskStatus]:
        selected = write_filter(filter, self._caller.link.tenant)
        return self._caller.pages(
            lambda cursor: Request("GET", target("tasks", **selected, limit=1000, cursor=cursor)),
            "tasks",
            TaskStatus.from_json,
        )

    async def _task(self, request: Request) -> TaskStatus:
        return TaskStatus.from_json(await self._caller.json(request))

    async def _send(self, id: str, where: Where, **fields: Any) -> None:
        task = self.handle(id, **where)
        sender = RecordSender(self._caller)
        key = task.ordering_key or None
        await sender.add({"id": id, "tenant": task.tenant, "orderingKey": key, **fields})
        await sender.flush()

    def _target(self, id: str, where: Where, *more: str, **query: object) -> str:
        task = self.handle(id, **where)
        identity = {"tenant": task.tenant, "orderingKey": task.ordering_key}
        return target("tasks", id, *more, **identity, **query)
