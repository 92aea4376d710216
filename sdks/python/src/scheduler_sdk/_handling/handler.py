"""Calls a user's function for an attempt. Whatever it does becomes a result."""

from __future__ import annotations

import inspect
import logging
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from typing import Any

from .._errors import FatalError, HoldError, PayloadError, ReleaseError, RetryError
from .._json import dumps
from .._shapes import Shape, annotation_of, shape_of, signature_of
from .._tracing import attempt_span, attempt_traceparent, uses_opentelemetry
from .async_context import AsyncContext
from .attempt import Attempt
from .base_context import BaseContext
from .context import Context
from .result import Result

log = logging.getLogger("scheduler_sdk")

_NO_WRAPPERS = nullcontext()


class Handler:
    """Call `run` and `run_async` in a `contextvars` context that belongs to the attempt alone."""

    def __init__(
        self,
        function: Callable[..., Any],
        wrappers: Sequence[Callable[[BaseContext], AbstractContextManager[object]]],
        in_process: bool = False,
    ) -> None:
        self.function = function
        self.in_process = in_process
        self.is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
            inspect.unwrap(function)
        )
        self._wrappers = wrappers
        self._payload_name = _payload_parameter(function)

    # Annotations are resolved at their first use, so they may name classes that come further down.
    @cached_property
    def payload_shape(self) -> Shape:
        name = self._payload_name
        return shape_of(Any if name is None else annotation_of(self.function, name))

    @cached_property
    def result_shape(self) -> Shape:
        return shape_of(annotation_of(self.function, "return"))

    def run(self, attempt: Attempt) -> tuple[Result, BaseException | None]:
        """Gives the result, and what the function raised."""
        context = Context(attempt)
        value = None
        try:
            with self._surroundings(context, attempt):
                value = self.function(context, *self._payload(attempt))
        except BaseException as error:
            return _conclude(attempt, None, error), error
        return _conclude(attempt, value, None), None

    async def run_async(self, attempt: Attempt) -> tuple[Result, BaseException | None]:
        context = AsyncContext(attempt)
        value = None
        try:
            with self._surroundings(context, attempt):
                value = await self.function(context, *self._payload(attempt))
        except BaseException as error:
            return _conclude(attempt, None, error), error
        return _conclude(attempt, value, None), None

    def _payload(self, attempt: Attempt) -> tuple[Any, ...]:
        if self._payload_name is None:
            return ()
        try:
            return (self.payload_shape.read(attempt.fields.get("payload"), "payload"),)
        except PayloadError as error:
            raise FatalError(str(error)) from None

    def _surroundings(self, context: BaseContext, attempt: Attempt) -> AbstractContextManager[Any]:
        traceparent = attempt.fields.get("traceparent")
        attempt_traceparent.set(traceparent)
        traced = uses_opentelemetry()
        if not traced and not self._wrappers:
            return _NO_WRAPPERS
        with ExitStack() as stack:
            if traced:
                attributes = {
                    "scheduler.task.id": context.id,
                    "scheduler.task.tenant": context.tenant,
                    "scheduler.task.attempt": context.attempt,
                }
                stack.enter_context(attempt_span(context.type, traceparent, attributes))
            for wrapper in self._wrappers:
                stack.enter_context(wrapper(context))
            return stack.pop_all()


def _payload_parameter(function: Callable[..., Any]) -> str | None:
    signature = signature_of(function)
    name = getattr(function, "__name__", "a handler")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(f"{name} must return its result, not yield it")
    for count in (2, 1):
        try:
            bound = signature.bind(*[None] * count)
        except TypeError:
            continue
        return list(bound.arguments)[-1] if count == 2 else None
    raise TypeError(
        f"{name} must take (context) or (context, payload); put several values in a dataclass"
    )


def _conclude(attempt: Attempt, value: object, error: BaseException | None) -> Result:
    steps = attempt.opened_log
    if steps is not None and steps.suspended:
        return steps.close(Result("suspended"))
    result = _success(attempt, value) if error is None else _failure(attempt, error)
    return result.within_limit() if steps is None else steps.close(result.within_limit())


def _success(attempt: Attempt, value: object) -> Result:
    if value is None:
        return Result("succeeded")
    if inspect.iscoroutine(value):
        value.close()
        return Result("fatal", error="the handler returned a coroutine without awaiting it")
    try:
        return Result("succeeded", dumps(value, "result"))
    except Exception as error:
        # The attempt still succeeds, because a failure would have the work done again.
        log.warning("The result of %s is left out: %s", attempt, error)
        return Result("succeeded", dumps(f"[left out: {error}]"))


def _failure(attempt: Attempt, error: BaseException) -> Result:
    # An `asyncio.TaskGroup` wraps even a single error in a group.
    while len(group := _members(error)) == 1:
        error = group[0]
    if not isinstance(error, FatalError | RetryError | ReleaseError):
        if not attempt.stopped:
            log.warning("%s failed", attempt, exc_info=error)
        return Result("failed", error=_describe_unexpected(error))
    message = str(error) or type(error).__name__
    if error.__cause__ is not None:
        message += f"\nCaused by: {_headline(error.__cause__)}"
    if isinstance(error, FatalError):
        log.warning("%s gave up: %s", attempt, message)
        return Result("fatal", error=message)
    if isinstance(error, RetryError):
        return Result("failed", error=message, retry_after_seconds=error.after)
    if isinstance(error, HoldError):
        return Result("released", error=message, retry_after_seconds=error.pause, hold=error.scope)
    return Result("released", error=message)


def _members(error: Any) -> Sequence[BaseException]:
    is_group = type(error).__name__ in ("ExceptionGroup", "BaseExceptionGroup")
    return error.exceptions if is_group else ()


def _headline(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def _describe_unexpected(error: BaseException) -> str:
    """The cause comes first, since lists show an error's start. This module's frame is left out."""
    frames = error.__traceback__.tb_next if error.__traceback__ else None
    details = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return f"{_headline(error)}\n{details}" if frames else details
