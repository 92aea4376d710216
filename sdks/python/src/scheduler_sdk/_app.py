"""An application's task types, and its way to the service."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from ._client.async_client import AsyncClient
from ._client.client import Client
from ._client.link import Caller, ClientOptions, Link
from ._forms import check_name
from ._handling.async_context import AsyncContext
from ._handling.base_context import BaseContext
from ._handling.context import Context
from ._handling.handler import Handler
from ._task import TypeOptions, check_keys
from ._task_type import TaskType
from ._transport.waiting import YIELDING

if TYPE_CHECKING:
    from typing_extensions import Unpack

P = TypeVar("P")
R = TypeVar("R")
Wrapper = Callable[[BaseContext], AbstractContextManager[object]]


class _Decorator(Protocol):
    @overload
    def __call__(
        self, function: Callable[[AsyncContext, P], Coroutine[Any, Any, R]], /
    ) -> TaskType[P, R]: ...
    @overload
    def __call__(
        self, function: Callable[[AsyncContext], Coroutine[Any, Any, R]], /
    ) -> TaskType[None, R]: ...
    @overload
    def __call__(self, function: Callable[[Context, P], R], /) -> TaskType[P, R]: ...
    @overload
    def __call__(self, function: Callable[[Context], R], /) -> TaskType[None, R]: ...


class App:
    """Declares task types. Making one starts nothing, and connects to nothing.

    `pool` is that of its types which name none. The other arguments are those of `Client`.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None = None,
        *,
        pool: str | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        self.pool = None if pool is None else check_name("pool", pool)
        self._link = Link(url, options)
        self._types: dict[str, TaskType[Any, Any]] = {}
        self._wrappers: list[Wrapper] = []
        self.client = Client._of(self._link)
        self.async_client = AsyncClient._of(Caller(self._link, YIELDING))

    @property
    def types(self) -> Mapping[str, TaskType[Any, Any]]:
        """The types that it has handlers for, by name."""
        return self._types

    @overload
    def task(
        self, function: Callable[[AsyncContext, P], Coroutine[Any, Any, R]], /
    ) -> TaskType[P, R]: ...
    @overload
    def task(
        self, function: Callable[[AsyncContext], Coroutine[Any, Any, R]], /
    ) -> TaskType[None, R]: ...
    @overload
    def task(self, function: Callable[[Context, P], R], /) -> TaskType[P, R]: ...
    @overload
    def task(self, function: Callable[[Context], R], /) -> TaskType[None, R]: ...
    @overload
    def task(
        self, name: str | None = None, *, process: bool = False, **defaults: Unpack[TypeOptions]
    ) -> _Decorator: ...
    def task(self, name: Any = None, *, process: bool = False, **defaults: Any) -> Any:
        """Declares a function `(context, payload)` as a task type, by default under its own name.

        With `process`, each attempt runs in a process of its own, which suits work that needs the
        CPU. The other options are defaults for each task of the type.
        """
        if callable(name):
            return self.task(process=process, **defaults)(name)

        def declare(function: Callable[..., Any]) -> TaskType[Any, Any]:
            type_name = function.__name__ if name is None else name
            if type_name in self._types:
                raise ValueError(f"the type {type_name} already has a handler")
            handler = Handler(function, self._wrappers, in_process=process)
            declared: TaskType[Any, Any] = TaskType(
                self, type_name, self._with_pool(defaults), handler, handler
            )
            self._types[type_name] = declared
            return declared

        return declare

    @overload
    def declare(
        self, name: str, payload: type[P], result: type[R], **defaults: Unpack[TypeOptions]
    ) -> TaskType[P, R]: ...
    @overload
    def declare(
        self, name: str, payload: Any = ..., result: Any = ..., **defaults: Unpack[TypeOptions]
    ) -> TaskType[Any, Any]: ...
    def declare(self, name: str, payload: Any = Any, result: Any = Any, **defaults: Any) -> Any:
        """Declares a type whose handler is elsewhere, perhaps in another language."""
        return TaskType.without_handler(self, name, self._with_pool(defaults), payload, result)

    def around(self, wrapper: Wrapper) -> Wrapper:
        """Runs every handler inside `with wrapper(context)`. The first one added is outermost."""
        self._wrappers.append(wrapper)
        return wrapper

    def _with_pool(self, defaults: dict[str, Any]) -> dict[str, Any]:
        check_keys(defaults, TypeOptions)
        return {"pool": self.pool, **defaults}
