from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from .._app import App
from .._client.client import Client
from .._errors import TaskFailedError
from .._forms import Duration, read_time, to_seconds, write_time
from .._handling.handler import Handler
from .._status import TaskStatus
from .._task import TaskOptions
from .._task_type import NO_PAYLOAD, TaskType
from .._transport import service
from .._transport.messages import Reply, Request
from .._transport.waiting import BLOCKING, Waiter, finish
from ._kept_task import Identity, due_time, later
from ._routes import FOREVER_SECONDS, Routes
from ._rules import Rules
from ._runner import Runner

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = TypeVar("P")
R = TypeVar("R")


@dataclass(frozen=True)
class Submitted(Generic[P]):
    """A task as the code under test submitted it."""

    type: str
    id: str
    payload: P
    tenant: str
    pool: str
    ordering_key: str | None
    priority: int
    run_at: datetime
    json: dict[str, Any] = field(repr=False)
    """The whole record."""


class FakeScheduler:
    """Inside its `with` block, every app and client in the process calls it, not the service.

    Tasks run only when the test waits for one or moves the clock. They run one at a time on the
    test's thread, and the clock skips delays, backoffs, sleeps and timeouts. It finds handlers in
    the apps that are given, and in any app whose task type the test uses.
    """

    def __init__(self, *apps: App, now: datetime | None = None) -> None:
        start = int(time.time()) if now is None else read_time(write_time("now", now)).timestamp()
        self._apps = list(apps)
        self._stubs: dict[str, Handler] = {}
        self._rules = Rules(start)
        self._runner = Runner(self._rules, self._find_handler)
        self._routes = Routes(self._rules, self._runner)
        self._outer: service.StandIn | None = None
        self.client = Client()

    def __enter__(self) -> FakeScheduler:
        self._outer, service.stand_in = service.stand_in, _StandIn(self)
        return self

    def __exit__(self, *_: object) -> None:
        service.stand_in = self._outer
        self._runner.close()

    @property
    def now(self) -> datetime:
        return datetime.fromtimestamp(self._rules.now, timezone.utc)

    def include(self, app: App) -> None:
        """Makes an app's handlers known."""
        if app not in self._apps:
            self._apps.append(app)

    def stub(self, type: TaskType[Any, Any] | str, function: Callable[..., Any]) -> None:
        """Handles a type with this function `(context, payload)`, in place of any handler."""
        stub = Handler(function, ())
        if isinstance(type, TaskType):
            stub.payload_shape = type._shapes.payload_shape
        self._stubs[_name_of(type)] = stub

    @overload
    def submitted(self, type: TaskType[P, Any]) -> list[Submitted[P]]: ...
    @overload
    def submitted(self, type: str | None = None) -> list[Submitted[Any]]: ...
    def submitted(self, type: TaskType[Any, Any] | str | None = None) -> list[Submitted[Any]]:
        """What was submitted, in order, with repeats of an id and without children."""
        found = []
        for at, record in self._routes.submitted:
            if type is None or record["type"] == _name_of(type):
                payload = record.get("payload")
                if isinstance(type, TaskType):
                    payload = type._shapes.payload_shape.read(payload, "payload")
                found.append(_submitted(record, payload, at))
        return found

    def payloads(self, type: TaskType[P, Any]) -> list[P]:
        """The payloads of what was submitted of one type."""
        return [each.payload for each in self.submitted(type)]

    def tasks(self, type: TaskType[Any, Any] | str | None = None) -> list[TaskStatus]:
        """The tasks as they are now, children too, in the order that they came."""
        kept = (task.json(self._rules.now) for task in self._rules.tasks.values())
        name = None if type is None else _name_of(type)
        return [TaskStatus.from_json(task) for task in kept if name in (None, task["type"])]

    def run(
        self, type: TaskType[P, R], payload: P = NO_PAYLOAD, **options: Unpack[TaskOptions]
    ) -> R:
        """Submits a task, and gives its result.

        If it does not succeed, the `TaskFailedError` has what the handler raised as its cause.
        """
        self._require_entered()
        handle = type.submit(payload, **options)
        try:
            return handle.result()
        except TaskFailedError as failure:
            raise failure from self._rules.tasks[Identity.of(failure.task.json)].raised

    def advance(self, duration: Duration = 0) -> None:
        """Moves the clock on by so much, and runs all that is due by then, each at its time."""
        self._require_entered()
        until = later(self._rules.now, to_seconds("duration", duration))
        finish(self._runner.run(BLOCKING, until))

    def run_all(self) -> None:
        """Runs tasks and skips the clock until nothing more would happen by itself."""
        self._require_entered()
        finish(self._runner.run(BLOCKING, math.inf))

    def _require_entered(self) -> None:
        current = service.stand_in
        if not isinstance(current, _StandIn) or current.kit is not self:
            raise RuntimeError("use it as `with FakeScheduler() as scheduler:`")

    def _find_handler(self, type: str) -> Handler | None:
        declared = (app.types[type]._handler for app in self._apps if type in app.types)
        return self._stubs.get(type) or next(declared, None)


class _StandIn:
    longest_hold_seconds = FOREVER_SECONDS

    def __init__(self, kit: FakeScheduler) -> None:
        self.kit = kit

    def include(self, app: App) -> None:
        self.kit.include(app)

    def clock(self) -> float:
        return self.kit._rules.now

    async def call(self, request: Request, waiter: Waiter, patience_seconds: float = 0) -> Reply:
        return await self.kit._routes.answer(request, waiter)


def _name_of(type: TaskType[Any, Any] | str) -> str:
    return type if isinstance(type, str) else type.name


def _submitted(record: dict[str, Any], payload: Any, at: float) -> Submitted[Any]:
    return Submitted(
        type=record["type"],
        id=record["id"],
        payload=payload,
        tenant=record["tenant"],
        pool=record.get("pool", "default"),
        ordering_key=record.get("orderingKey"),
        priority=record.get("priority", 0),
        run_at=datetime.fromtimestamp(due_time(record, at), timezone.utc),
        json=record,
    )
