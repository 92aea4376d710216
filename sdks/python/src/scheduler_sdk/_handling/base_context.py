"""What the contexts of `def` and `async def` handlers share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic

from .._errors import FatalError, PayloadError
from .._forms import (
    Duration,
    check_text,
    read_optional_time,
    read_time,
    to_seconds,
    write_duration,
    write_time,
)
from .._json import Raw, byte_length, dumps, loads
from .._shapes import Shape, annotation_of, shape_of
from .._task import BatchOptions, R_co, Task, check_keys
from .._task_type import TaskType
from .._tracing import current_traceparent
from .attempt import Attempt

if TYPE_CHECKING:
    from typing import TypeAlias

    # The step, the cause of the wait's end, and the shape of the result at each position.
    Ended: TypeAlias = tuple[str, dict[str, Any], Callable[[int], Shape]]

_MOST_CHILDREN = 10_000
# A request's limit, less room for the steps that may go with it.
_WAIT_BYTES = (16 << 20) - (320 << 10)


@dataclass(frozen=True)
class Signal(Generic[R_co]):
    name: str
    payload: R_co


class BaseContext:
    """The attempt that a handler runs in."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt

    def __repr__(self) -> str:
        return f"<{self._attempt}>"

    @property
    def id(self) -> str:
        """The task's id, which is the same in each attempt and so serves as an idempotency key."""
        return str(self._attempt.fields["id"])

    @property
    def tenant(self) -> str:
        return str(self._attempt.fields["tenant"])

    @property
    def type(self) -> str:
        return str(self._attempt.fields["type"])

    @property
    def ordering_key(self) -> str | None:
        return self._attempt.fields.get("orderingKey")

    @property
    def attempt(self) -> int:
        """Which attempt this is. It counts from 1, and anew after each wait."""
        return int(self._attempt.fields["attempt"])

    @property
    def run_at(self) -> datetime:
        """When the task fell due."""
        return read_time(self._attempt.fields["runAt"])

    @property
    def deadline(self) -> datetime:
        """When this attempt times out."""
        return read_time(self._attempt.fields["deadline"])

    @property
    def scheduled_for(self) -> datetime | None:
        """For a schedule's run, the time that it stands for, whatever jitter and retries did."""
        return read_optional_time(self._attempt.fields.get("scheduledFor"))

    @property
    def traceparent(self) -> str | None:
        """The producer's W3C trace context."""
        return self._attempt.fields.get("traceparent")

    @property
    def stopped(self) -> bool:
        """Whether the handler should stop: on a cancel, a timeout, or the worker's end."""
        return self._attempt.stopped

    def raise_if_stopped(self) -> None:
        """Raises `Stopped` if the handler should stop. Call it now and then in a long loop."""
        self._attempt.raise_if_stopped()

    def progress(self, value: object) -> None:
        """Shows how far the task is, as up to 1 KiB of JSON. It returns at once."""
        self._attempt.log.progress(dumps(value, "progress"))

    def _step_shape(self, work: Callable[..., Any], returns: Any) -> Shape:
        return shape_of(annotation_of(work, "return") if returns is None else returns)

    def _write_step(self, name: str, value: object) -> Raw:
        try:
            return dumps(value)
        except PayloadError as error:
            # Another attempt would do the work again, and could not store it either.
            raise FatalError(f'step "{name}" cannot be stored: {error}') from None

    def _read_step(self, name: str, shape: Shape, value: Raw) -> Any:
        try:
            return shape.read(loads(value), "value")
        except PayloadError as error:
            raise FatalError(f'step "{name}" does not fit its type: {error}') from None

    def _sleep_until(self, name: str, time: datetime) -> None:
        self._wait(name, None, lambda: {"until": write_time("time", time)})

    def _signal(
        self, name: str, signals: tuple[str, ...], timeout: Duration | None, payload: Any
    ) -> Signal[Any] | None:
        names = [check_text("a signal's name", each) for each in signals or (name,)]
        shape = shape_of(payload)
        cause = self._wait(name, timeout, lambda: {"signals": names})
        if "signal" not in cause:
            return None
        try:
            return Signal(cause["signal"], shape.read(cause.get("payload"), "payload"))
        except PayloadError as error:
            raise FatalError(f'the signal "{cause["signal"]}" does not fit: {error}') from None

    def _map(
        self,
        name: str,
        task_type: TaskType[Any, Any],
        payloads: Iterable[Any],
        within: Duration | None,
        options: BatchOptions,
    ) -> Ended:
        check_keys(options, BatchOptions)
        children = task_type._tasks(payloads, options)
        cause = self._wait(name, within, lambda: _write_children(name, children, self.traceparent))
        return name, cause, lambda _: task_type._shapes.result_shape

    def _children(self, name: str, tasks: Iterable[Task[Any]], within: Duration | None) -> Ended:
        children = list(tasks)
        cause = self._wait(name, within, lambda: _write_children(name, children, self.traceparent))
        shapes = [child.result_shape for child in children]
        if len(set(shapes)) == 1:
            return name, cause, lambda _: shapes[0]
        return name, cause, lambda at: shapes[at] if at < len(shapes) else shape_of(Any)

    def _dependencies(self, returns: Any) -> Ended:
        shape = returns._shapes.result_shape if isinstance(returns, TaskType) else shape_of(returns)
        return "after", {}, lambda _: shape

    def _wait(
        self, step: str, longest: Duration | None, awaited: Callable[[], dict[str, Any]]
    ) -> dict[str, Any]:
        """Gives the cause of a wait's end, or leaves the handler if the wait is yet to begin."""
        log = self._attempt.log
        stored = log.reach(step)
        if stored is None:
            wait = {"step": step, **awaited()}
            if longest is not None:
                wait["for"] = write_duration("the wait", max(0, to_seconds("the wait", longest)))
            json = dumps(wait)
            if byte_length(json) > _WAIT_BYTES:
                raise FatalError(
                    f'the children of step "{step}" take more than a request\'s 16 MiB;'
                    " give them references in place of data"
                )
            raise log.suspend(json)
        cause = loads(stored)
        if not isinstance(cause, dict) or "by" not in cause:
            raise FatalError(f'a step and a wait have the name "{step}"')
        return cause


def _write_children(step: str, tasks: Iterable[Task[Any]], inherited: str | None) -> dict[str, Any]:
    # A child has its parent's trace context anyway, so only a span of the handler's is written.
    traceparent = current_traceparent()
    shared = {"traceparent": traceparent} if traceparent and traceparent != inherited else {}
    children: list[dict[str, Any]] = []
    for task in tasks:
        if len(children) == _MOST_CHILDREN:
            raise FatalError(
                f'step "{step}" has more than 10,000 children; let some have children of their own'
            )
        children.append({**shared, **task.record})
    return {"children": children}
