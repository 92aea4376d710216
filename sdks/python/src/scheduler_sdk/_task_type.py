"""A declared task type, which submits its tasks, makes children of them and schedules them."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from ._client.filters import Where
from ._client.handles import AsyncHandle, Handle
from ._client.schedules import Timing
from ._forms import check_text
from ._json import Raw, dumps, loads
from ._shapes import Shape, shape_of
from ._status import ScheduleStatus
from ._task import BatchOptions, Task, TaskOptions, check_keys, write_options
from ._transport import service

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._app import App
    from ._handling.handler import Handler

P = TypeVar("P")
R = TypeVar("R")

# Lets a type with no payload be submitted with no argument. Any other type refuses it.
NO_PAYLOAD: Any = None


class _Shapes(Protocol):
    @property
    def payload_shape(self) -> Shape: ...
    @property
    def result_shape(self) -> Shape: ...


@dataclass(frozen=True)
class _GivenShapes:
    payload_shape: Shape
    result_shape: Shape


class TaskType(Generic[P, R]):
    """What `App.task` and `App.declare` give. A call's options override the declaration's."""

    def __init__(
        self,
        app: App,
        name: str,
        defaults: dict[str, Any],
        shapes: _Shapes,
        handler: Handler | None,
    ) -> None:
        write_options(defaults)  # A mistake shows at the declaration, not at the first submit.
        self.app = app
        self.name = check_text("type", name)
        self.pool: str = defaults.get("pool") or "default"
        self._defaults = defaults
        self._shapes = shapes
        self._handler = handler
        if handler is not None:
            functools.update_wrapper(self, handler.function, updated=())

    @staticmethod
    def without_handler(
        app: App, name: str, defaults: dict[str, Any], payload: Any, result: Any
    ) -> TaskType[Any, Any]:
        shapes = _GivenShapes(shape_of(payload), shape_of(result))
        return TaskType(app, name, defaults, shapes, None)

    def __repr__(self) -> str:
        return f"TaskType({self.name!r})"

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Calls the function here and now, as if it had no decorator."""
        if self._handler is None:
            raise TypeError(f"{self.name} has no handler here; use submit")
        return self._handler.function(*arguments, **keywords)

    def task(self, payload: P = NO_PAYLOAD, **options: Unpack[TaskOptions]) -> Task[R]:
        """Makes a task without sending it: for `Client.submit_many`, children or a schedule."""
        self._introduce()
        json: Raw = dumps(payload, "payload")
        shape = self._shapes.payload_shape
        if not shape.takes_anything:
            # The caller hears of a payload that does not fit, and not only the worker.
            shape.read(loads(json), "payload")
        merged: Any = {**self._defaults, **options}
        task: Task[R] = Task(self.name, json, **merged)
        task.result_shape = self._shapes.result_shape
        return task

    def submit(self, payload: P = NO_PAYLOAD, **options: Unpack[TaskOptions]) -> Handle[R]:
        """Schedules a task, and returns once the service has it for good."""
        return self.app.client.submit(self.task(payload, **options))

    async def submit_async(
        self, payload: P = NO_PAYLOAD, **options: Unpack[TaskOptions]
    ) -> AsyncHandle[R]:
        return await self.app.async_client.submit(self.task(payload, **options))

    def submit_many(
        self, payloads: Iterable[P], **options: Unpack[BatchOptions]
    ) -> list[Handle[R]]:
        """Schedules a task for each payload, in as few requests as the limits allow."""
        return self.app.client.submit_many(list(self._tasks(payloads, options)))

    async def submit_many_async(
        self, payloads: Iterable[P], **options: Unpack[BatchOptions]
    ) -> list[AsyncHandle[R]]:
        return await self.app.async_client.submit_many(list(self._tasks(payloads, options)))

    def handle(self, id: str, **where: Unpack[Where]) -> Handle[R]:
        """A handle of a task of this type that was submitted elsewhere. It makes no call."""
        return Handle(self._handle(self.app.client._calls, id, where))

    def async_handle(self, id: str, **where: Unpack[Where]) -> AsyncHandle[R]:
        return self._handle(self.app.async_client, id, where)

    def schedule(
        self, id: str, payload: P = NO_PAYLOAD, **timing: Unpack[Timing]
    ) -> ScheduleStatus:
        """Saves a recurring schedule of this type. Saving the same again changes nothing."""
        return self.app.client.schedules.put(id, self.task(payload), **timing)

    async def schedule_async(
        self, id: str, payload: P = NO_PAYLOAD, **timing: Unpack[Timing]
    ) -> ScheduleStatus:
        return await self.app.async_client.schedules.put(id, self.task(payload), **timing)

    def _tasks(self, payloads: Iterable[P], options: BatchOptions) -> Iterator[Task[R]]:
        check_keys(options, BatchOptions)
        return (self.task(payload, **options) for payload in payloads)

    def _handle(self, client: Any, id: str, where: Where) -> AsyncHandle[R]:
        self._introduce()
        defaults = {name: self._defaults.get(name) for name in ("tenant", "ordering_key")}
        ref = client.handle(id, **{**defaults, **where})
        return AsyncHandle(client, self._shapes.result_shape, id, ref.tenant, ref.ordering_key)

    def _introduce(self) -> None:
        if service.stand_in is not None:
            service.stand_in.include(self.app)
