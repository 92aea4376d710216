from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from .._forms import Duration, to_seconds
from .._task import BatchOptions, Task, TaskOptions
from .._task_type import NO_PAYLOAD, TaskType
from .._transport.waiting import YIELDING
from .base_context import BaseContext, Signal
from .inputs import AsyncInputs

if TYPE_CHECKING:
    from builtins import type as Type  # noqa: N812 - the property `type` hides the builtin

    from typing_extensions import Unpack

A = ParamSpec("A")
P = TypeVar("P")
R = TypeVar("R")


class AsyncContext(BaseContext):
    """What an `async def` handler is given first: `Context`, with steps and waits to await."""

    @overload
    async def step(
        self, name: str, work: Callable[..., object], /, *args: Any, returns: Type[R], **kwargs: Any
    ) -> R: ...
    @overload
    async def step(
        self, name: str, work: Callable[A, Awaitable[R]], /, *args: A.args, **kwargs: A.kwargs
    ) -> R: ...
    @overload
    async def step(
        self, name: str, work: Callable[A, R], /, *args: A.args, **kwargs: A.kwargs
    ) -> R: ...
    async def step(
        self, name: str, work: Any, /, *args: Any, returns: Any = None, **kwargs: Any
    ) -> Any:
        """As `Context.step`. `work` is called on the event loop, and awaited if it is async."""
        log = self._attempt.log
        shape = self._step_shape(work, returns)
        value = log.reach(name)
        if value is None:
            outcome = work(*args, **kwargs)
            if inspect.isawaitable(outcome):
                outcome = await outcome
            value = self._write_step(name, outcome)
            await log.store(name, value, YIELDING)
        return self._read_step(name, shape, value)

    async def sleep(self, name: str, length: Duration) -> None:
        self._wait(name, length, dict)

    async def sleep_until(self, name: str, time: datetime) -> None:
        self._sleep_until(name, time)

    async def pause(self, length: Duration) -> None:
        """`asyncio.sleep`, except that the test kit skips it."""
        attempt = self._attempt
        await attempt.calls.pause(attempt, max(0, to_seconds("length", length)), YIELDING)
        attempt.raise_if_stopped()

    @overload
    async def wait_for_signal(self, name: str, *signals: str, payload: Type[R]) -> Signal[R]: ...
    @overload
    async def wait_for_signal(
        self, name: str, *signals: str, payload: Any = ...
    ) -> Signal[Any]: ...
    @overload
    async def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None, payload: Type[R]
    ) -> Signal[R] | None: ...
    @overload
    async def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None, payload: Any = ...
    ) -> Signal[Any] | None: ...
    async def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None = None, payload: Any = Any
    ) -> Signal[Any] | None:
        return self._signal(name, signals, timeout, payload)

    async def map(
        self,
        name: str,
        task_type: TaskType[P, R],
        payloads: Iterable[P],
        *,
        within: Duration | None = None,
        **options: Unpack[BatchOptions],
    ) -> AsyncInputs[R]:
        return AsyncInputs(self._attempt, *self._map(name, task_type, payloads, within, options))

    async def children(
        self, name: str, tasks: Iterable[Task[R]], *, within: Duration | None = None
    ) -> AsyncInputs[R]:
        return AsyncInputs(self._attempt, *self._children(name, tasks, within))

    async def child(
        self,
        name: str,
        task_type: TaskType[P, R],
        payload: P = NO_PAYLOAD,
        **options: Unpack[TaskOptions],
    ) -> R:
        inputs = await self.children(name, [task_type.task(payload, **options)])
        [result] = [each async for each in inputs.results()]
        return result

    @overload
    def dependencies(self, returns: Type[R] | TaskType[Any, R]) -> AsyncInputs[R]: ...
    @overload
    def dependencies(self, returns: Any = ...) -> AsyncInputs[Any]: ...
    def dependencies(self, returns: Any = Any) -> AsyncInputs[Any]:
        return AsyncInputs(self._attempt, *self._dependencies(returns))
