"""How a task's children or dependencies have ended."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from .._client.link import Pages
from .._errors import FatalError, PayloadError
from .._shapes import Shape
from .._transport.waiting import BLOCKING, YIELDING, Waiter
from .attempt import Attempt

R_co = TypeVar("R_co", covariant=True)


@dataclass(frozen=True)
class Input(Generic[R_co]):
    """One child or dependency."""

    id: str
    state: str | None
    error: str | None
    _value: Any = field(repr=False)
    _shape: Shape = field(repr=False)

    @property
    def succeeded(self) -> bool:
        return self.state == "succeeded"

    @property
    def result(self) -> R_co:
        """Its result in the declared type. Raises `FatalError` if it has none that fits."""
        if not self.succeeded:
            raise FatalError(f"there is no result of {self}")
        try:
            return cast(R_co, self._shape.read(self._value, "result"))
        except PayloadError as error:
            raise FatalError(f"the result of {self.id} does not fit: {error}") from None

    def __str__(self) -> str:
        return f"{self.id}, which is {self.state}" + (f": {self.error}" if self.error else "")


class _Inputs(Generic[R_co]):
    def __init__(
        self, attempt: Attempt, step: str, cause: dict[str, Any], shape_at: Callable[[int], Shape]
    ) -> None:
        self._attempt = attempt
        self._step = step
        self._cause = cause
        self._shape_at = shape_at

    @property
    def timed_out(self) -> bool:
        """Whether the wait ended by its time, which has cancelled the children that were open."""
        return self._cause.get("by") == "time"

    @property
    def all_succeeded(self) -> bool:
        """Whether every one has succeeded in time. It fetches nothing."""
        return not self.timed_out and not self._cause.get("failed")

    def _pages(self, waiter: Waiter) -> Pages[Input[R_co]]:
        attempt = self._attempt
        position = -1

        async def fetch(cursor: str | None) -> dict[str, Any]:
            if not self._cause and self._step not in (attempt.fields.get("inputs") or ()):
                return {"inputs": []}
            return await attempt.calls.inputs(attempt, self._step, cursor, waiter)

        def read(item: dict[str, Any]) -> Input[R_co]:
            nonlocal position
            position += 1
            shape = self._shape_at(position)
            return Input(item["id"], item["state"], item.get("error"), item.get("result"), shape)

        return Pages(fetch, "inputs", read)

    def _failure(self, first: Input[Any] | None) -> FatalError:
        cause = (
            "the time ran out for the children"
            if self.timed_out
            else f"{self._cause['failed']} of the children did not succeed"
        )
        example = f"; the first is {first}" if first else ""
        return FatalError(f'{cause} at step "{self._step}"{example}')


class Inputs(_Inputs[R_co]):
    """The inputs in the order given. They are fetched a page at a time, during the attempt."""

    def __iter__(self) -> Iterator[Input[R_co]]:
        return self._pages(BLOCKING).blocking()

    def results(self) -> Iterator[R_co]:
        """The results. If any did not succeed, this raises `FatalError` at once.

        A retry of the task then runs only those children again.
        """
        if not self.all_succeeded:
            raise self._failure(next((each for each in self if not each.succeeded), None))
        return (each.result for each in self)


class AsyncInputs(_Inputs[R_co]):
    """`Inputs` for `async for`."""

    def __aiter__(self) -> AsyncIterator[Input[R_co]]:
        return self._pages(YIELDING).yielding()

    async def results(self) -> AsyncIterator[R_co]:
        """The results. If any did not succeed, this raises `FatalError` in place of the first."""
        if not self.all_succeeded:
            raise self._failure(await anext((e async for e in self if not e.succeeded), None))
        async for each in self:
            yield each.result
