"""Handles: a task's identity, together with the type of its result and a client to call with."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar, cast

from .._errors import SchedulerError, TaskFailedError
from .._forms import Duration
from .._shapes import Shape
from .._status import TaskStatus
from .._task import TaskRef
from .._transport.waiting import finish
from .filters import Where

if TYPE_CHECKING:
    from .async_client import AsyncClient

R_co = TypeVar("R_co", covariant=True)


class AsyncHandle(TaskRef, Generic[R_co]):
    """`Handle` for async code."""

    def __init__(
        self, client: AsyncClient, shape: Shape, id: str, tenant: str, ordering_key: str | None
    ) -> None:
        super().__init__(id, tenant, ordering_key)
        self._client = client
        self._shape = shape

    @property
    def _where(self) -> Where:
        return {"tenant": self.tenant, "ordering_key": self.ordering_key}

    async def result(self, timeout: Duration | None = None) -> R_co:
        task = await self.wait(timeout)
        if not task.is_final:
            raise TimeoutError(f"task {self.id} is still {task.state}")
        if task.state != "succeeded":
            raise TaskFailedError(task)
        if task.json.get("redacted"):
            raise SchedulerError(403, "this token may not read results")
        return cast(R_co, self._shape.read(task.result, "result"))

    async def wait(self, timeout: Duration | None = None) -> TaskStatus:
        return await self._client.wait(self.id, timeout, **self._where)

    async def status(self) -> TaskStatus:
        return await self.wait(0)

    async def why(self) -> str:
        return await self._client.why(self.id, **self._where)

    async def cancel(self) -> TaskStatus:
        return await self._client.cancel(self.id, **self._where)

    async def retry(self, *, fresh: bool = False) -> TaskStatus:
        return await self._client.retry(self.id, fresh=fresh, **self._where)

    async def signal(self, name: str, payload: object = None) -> None:
        await self._client.signal(self.id, name, payload, **self._where)


class Handle(TaskRef, Generic[R_co]):
    """A task that was submitted. Its calls are those of `Client`."""

    def __init__(self, calls: AsyncHandle[R_co]) -> None:
        super().__init__(calls.id, calls.tenant, calls.ordering_key)
        self._calls = calls

    def result(self, timeout: Duration | None = None) -> R_co:
        """Waits for the task's end, and gives its result in the declared type.

        Raises `TaskFailedError` if it did not succeed, and `TimeoutError` if it is still open.
        """
        return finish(self._calls.result(timeout))

    def wait(self, timeout: Duration | None = None) -> TaskStatus:
        """Gives the task as soon as it is final, or as it is when the time is up."""
        return finish(self._calls.wait(timeout))

    def status(self) -> TaskStatus:
        """Gives the task as it is now."""
        return finish(self._calls.status())

    def why(self) -> str:
        return finish(self._calls.why())

    def cancel(self) -> TaskStatus:
        return finish(self._calls.cancel())

    def retry(self, *, fresh: bool = False) -> TaskStatus:
        return finish(self._calls.retry(fresh=fresh))

    def signal(self, name: str, payload: object = None) -> None:
        finish(self._calls.signal(name, payload))
