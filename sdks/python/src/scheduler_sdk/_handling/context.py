from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from .._forms import Duration, to_seconds
from .._task import BatchOptions, Task, TaskOptions
from .._task_type import NO_PAYLOAD, TaskType
from .._transport.waiting import BLOCKING, finish
from .base_context import BaseContext, Signal
from .inputs import Inputs

if TYPE_CHECKING:
    from builtins import type as Type  # noqa: N812 - the property `type` hides the builtin

    from typing_extensions import Unpack

A = ParamSpec("A")
P = TypeVar("P")
R = TypeVar("R")


class Context(BaseContext):
    """What a `def` handler is given first: its attempt, and the steps and waits of a flow.

    A wait ends the attempt and frees its slot. Afterwards, and after a failure, the handler runs
    again from its top, and each step that is stored gives its value at once. So put whatever must
    not be repeated in a step, and give each step and wait a name of its own.
    """

    @overload
    def step(
        self, name: str, work: Callable[..., object], /, *args: Any, returns: Type[R], **kwargs: Any
    ) -> R: ...
    @overload
    def step(self, name: str, work: Callable[A, R], /, *args: A.args, **kwargs: A.kwargs) -> R: ...
    def step(self, name: str, work: Any, /, *args: Any, returns: Any = None, **kwargs: Any) -> Any:
        """Calls `work(*args, **kwargs)` and stores its value, unless an earlier attempt has.

        The value passes through JSON, also on the first run. It comes back as the type `returns`,
        or else as `work`'s annotation says, or else as plain JSON.
        """
        log = self._attempt.log
        shape = self._step_shape(work, returns)
        value = log.reach(name)
        if value is None:
            outcome = work(*args, **kwargs)
            if inspect.iscoroutine(outcome):
                outcome.close()
                raise TypeError(f'step "{name}" is async, so its handler must be `async def`')
            value = self._write_step(name, outcome)
            finish(log.store(name, value, BLOCKING))
        return self._read_step(name, shape, value)

    def sleep(self, name: str, length: Duration) -> None:
        """Goes on so long after the first attempt that came here. It holds no slot meanwhile."""
        self._wait(name, length, dict)

    def sleep_until(self, name: str, time: datetime) -> None:
        self._sleep_until(name, time)

    def pause(self, length: Duration) -> None:
        """`time.sleep`, except that it raises `Stopped` as soon as the handler should stop."""
        attempt = self._attempt
        finish(attempt.calls.pause(attempt, max(0, to_seconds("length", length)), BLOCKING))
        attempt.raise_if_stopped()

    @overload
    def wait_for_signal(self, name: str, *signals: str, payload: Type[R]) -> Signal[R]: ...
    @overload
    def wait_for_signal(self, name: str, *signals: str, payload: Any = ...) -> Signal[Any]: ...
    @overload
    def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None, payload: Type[R]
    ) -> Signal[R] | None: ...
    @overload
    def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None, payload: Any = ...
    ) -> Signal[Any] | None: ...
    def wait_for_signal(
        self, name: str, *signals: str, timeout: Duration | None = None, payload: Any = Any
    ) -> Signal[Any] | None:
        """Waits for the first of `signals`, by default the one called `name`.

        It may have come already. Gives None if the time ran out. `payload` is its payload's type.
        """
        return self._signal(name, signals, timeout, payload)

    def map(
        self,
        name: str,
        task_type: TaskType[P, R],
        payloads: Iterable[P],
        *,
        within: Duration | None = None,
        **options: Unpack[BatchOptions],
    ) -> Inputs[R]:
        """Makes a child for each payload, up to 10,000, and waits until all are final.

        They have this task's tenant, and by default its pool, priority and trace. Those that are
        still open after `within` are cancelled.
        """
        return Inputs(self._attempt, *self._map(name, task_type, payloads, within, options))

    def children(
        self, name: str, tasks: Iterable[Task[R]], *, within: Duration | None = None
    ) -> Inputs[R]:
        """As `map`, for tasks that differ in their type or options."""
        return Inputs(self._attempt, *self._children(name, tasks, within))

    def child(
        self,
        name: str,
        task_type: TaskType[P, R],
        payload: P = NO_PAYLOAD,
        **options: Unpack[TaskOptions],
    ) -> R:
        """Makes one child, and gives its result. Raises `FatalError` if it does not succeed."""
        return next(self.children(name, [task_type.task(payload, **options)]).results())

    @overload
    def dependencies(self, returns: Type[R] | TaskType[Any, R]) -> Inputs[R]: ...
    @overload
    def dependencies(self, returns: Any = ...) -> Inputs[Any]: ...
    def dependencies(self, returns: Any = Any) -> Inputs[Any]:
        """The tasks in this one's `after`. `returns` is their results' type, or their task type."""
        return Inputs(self._attempt, *self._dependencies(returns))
