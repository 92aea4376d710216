"""A client's settings, and its way to the service."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import Any, Generic, TypedDict, TypeVar

from .._forms import Duration, check_name, to_seconds
from .._task import check_keys
from .._transport import service
from .._transport.address import find_access
from .._transport.messages import Reply, Request
from .._transport.transport import Transport
from .._transport.waiting import Waiter, finish

T = TypeVar("T")


class ClientOptions(TypedDict, total=False):
    token: str | None
    """The bearer token. The default is `SCHEDULER_TOKEN`."""
    ca_file: str | os.PathLike[str] | None
    """A PEM file with the only authorities to trust. The default is `SCHEDULER_CA_FILE`."""
    tenant: str | None
    """The tenant of calls that name none."""
    retry_for: Duration
    """How long a call is repeated while the service is away. The default is 30 s."""


class Link:
    """Shared by the blocking and the async client of an app, and by its workers."""

    def __init__(self, url: str | Sequence[str] | None, options: ClientOptions) -> None:
        check_keys(options, ClientOptions)
        tenant = options.get("tenant")
        self.tenant = None if tenant is None else check_name("tenant", tenant)
        self.patience_seconds = to_seconds("retry_for", options.get("retry_for", 30))
        self._settings = (url, options.get("token"), options.get("ca_file"))
        self._transport: Transport | None = None
        if url is not None:
            find_access(*self._settings)  # A mistake shows where it was made.

    @property
    def transport(self) -> Transport:
        """Made at the first call, since many programs load their environment after imports."""
        # Before Python 3.12, `cached_property` has a lock that a fork could leave held for ever.
        if self._transport is None:
            self._transport = Transport(find_access(*self._settings))
        return self._transport


class Caller:
    """Makes a link's calls with one waiter."""

    def __init__(self, link: Link, waiter: Waiter) -> None:
        self.link = link
        self.waiter = waiter

    @property
    def service(self) -> service.Service:
        return service.stand_in or self.link.transport

    def tenant(self, given: str | None) -> str:
        return given or self.link.tenant or "default"

    async def call(self, request: Request) -> Reply:
        return await self.service.call(request, self.waiter, self.link.patience_seconds)

    async def json(self, request: Request) -> dict[str, Any]:
        return (await self.call(request)).json()

    def pages(
        self, request: Callable[[str | None], Request], plural: str, read: Callable[[Any], T]
    ) -> Pages[T]:
        return Pages(lambda cursor: self.json(request(cursor)), plural, read)


class Pages(Generic[T]):
    """A list that is fetched as it is gone through. A page may be empty before the end."""

    def __init__(
        self, fetch: Callable[[str | None], Any], plural: str, read: Callable[[Any], T]
    ) -> None:
        self._fetch = fetch
        self._plural = plural
        self._read = read

    def blocking(self) -> Iterator[T]:
        cursor = None
        while True:
            page = finish(self._fetch(cursor))
            yield from map(self._read, page[self._plural])
            if (cursor := page.get("cursor")) is None:
                return

    async def yielding(self) -> AsyncIterator[T]:
        cursor = None
        while True:
            page = await self._fetch(cursor)
            for item in page[self._plural]:
                yield self._read(item)
            if (cursor := page.get("cursor")) is None:
                return
