"""The two ways to wait: by blocking the thread, or by yielding to the event loop.

Every call to the service is written once, as a coroutine that does all of its waiting through a
`Waiter`. Given `BLOCKING`, such a coroutine never yields, and `finish` runs it with no event loop.
"""

from __future__ import annotations

import asyncio
import select
import socket
import time
from collections.abc import Coroutine, Sequence
from typing import Any, Protocol, TypeVar, cast

T = TypeVar("T")


class Waiter(Protocol):
    async def ready(self, sock: socket.socket, to_write: bool, seconds: float) -> bool:
        """Waits until the socket can be used. Gives False if the time ran out."""

    async def sleep(self, seconds: float) -> None: ...

    async def resolve(self, host: str, port: int) -> Sequence[tuple[Any, ...]]: ...


def finish(call: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose waiter is `BLOCKING`."""
    try:
        call.send(None)
    except StopIteration as end:
        return cast(T, end.value)
    call.close()
    raise RuntimeError("a blocking call tried to wait on an event loop")


def _block_until_ready(sock: socket.socket, to_write: bool, seconds: float) -> bool:
    # `select` fails on descriptors above 1,023, so it serves only where there is no `poll`.
    if hasattr(select, "poll"):
        poll = select.poll()
        poll.register(sock, select.POLLOUT if to_write else select.POLLIN)
        return bool(poll.poll(seconds * 1000))
    readers, writers = ([], [sock]) if to_write else ([sock], [])
    return any(select.select(readers, writers, [sock], seconds))


class _Blocking:
    async def ready(self, sock: socket.socket, to_write: bool, seconds: float) -> bool:
        return _block_until_ready(sock, to_write, seconds)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)  # noqa: ASYNC251

    async def resolve(self, host: str, port: int) -> Sequence[tuple[Any, ...]]:
        return socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)


class _Yielding:
    async def ready(self, sock: socket.socket, to_write: bool, seconds: float) -> bool:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[bool] = loop.create_future()

        def settle(is_ready: bool) -> None:
            if not outcome.done():
                outcome.set_result(is_ready)

        descriptor = sock.fileno()
        try:
            (loop.add_writer if to_write else loop.add_reader)(descriptor, settle, True)
        except NotImplementedError:
            # The default loop on Windows cannot watch a socket.
            return await asyncio.to_thread(_block_until_ready, sock, to_write, seconds)
        timer = loop.call_later(seconds, settle, False)
        try:
            return await outcome
        finally:
            timer.cancel()
            (loop.remove_writer if to_write else loop.remove_reader)(descriptor)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def resolve(self, host: str, port: int) -> Sequence[tuple[Any, ...]]:
        return await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)


BLOCKING: Waiter = _Blocking()
YIELDING: Waiter = _Yielding()
