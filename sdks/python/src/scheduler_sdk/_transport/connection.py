"""One HTTP/1.1 connection.

`http.client` can only block. This one has a non-blocking socket and waits through a `Waiter`, so
threads and event loops share the same code and the same kept connections.
"""

from __future__ import annotations

import os
import socket
import ssl
from collections.abc import Callable
from typing import Any, TypeVar

from .address import Address
from .messages import Reply
from .waiting import Waiter

T = TypeVar("T")

_CONNECT_SECONDS = 2
_EARLY_REPLY_SECONDS = 0.2
_READ_BYTES = 64 * 1024
_MOST_HEAD_BYTES = 64 * 1024


class Connection:
    """Serves one call at a time. Every failure is an `OSError`."""

    def __init__(self, sock: socket.socket, waiter: Waiter) -> None:
        self._sock = sock
        self._waiter = waiter
        self._silence_seconds: float = _CONNECT_SECONDS
        self._buffer = bytearray()
        self.reusable = False
        """Whether the last call left it fit for another."""
        self.heard = False
        """Whether any byte of a reply came in the last call."""

    @staticmethod
    async def open(address: Address, tls: ssl.SSLContext | None, waiter: Waiter) -> Connection:
        failure = OSError(f"{address.host} has no address")
        for family, kind, protocol, _, peer in await waiter.resolve(address.host, address.port):
            connection = None
            try:
                connection = Connection(socket.socket(family, kind, protocol), waiter)
                await connection._connect(peer, address.host, tls)
                return connection
            except BaseException as error:
                if connection is not None:
                    connection.close()
                if not isinstance(error, OSError) or isinstance(error, ssl.SSLError):
                    raise
                failure = error
        raise failure

    def close(self) -> None:
        self._sock.close()

    # A client needs no closing: its kept connections go quietly when it does.
    __del__ = close

    async def exchange(self, message: bytes, waiter: Waiter, silence_seconds: float) -> Reply:
        self._waiter = waiter
        self._silence_seconds = silence_seconds
        self.reusable = self.heard = False
        try:
            unsent = memoryview(message)
            while unsent:
                unsent = unsent[await self._when_ready(True, self._sock.send, unsent) :]
        except OSError as failure:
            # A proxy may refuse a large body before it has read all of it.
            self._silence_seconds = _EARLY_REPLY_SECONDS
            try:
                return await self._read_reply()
            except OSError:
                raise failure from None
            finally:
                self.reusable = False
        return await self._read_reply()

    async def _connect(self, peer: Any, host: str, tls: ssl.SSLContext | None) -> None:
        self._sock.setblocking(False)
        self._sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            self._sock.connect(peer)
        except BlockingIOError:
            await self._wait(to_write=True)
        if code := self._sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(code, os.strerror(code))
        if tls is not None:
            self._sock = secure = tls.wrap_socket(
                self._sock, server_hostname=host, do_handshake_on_connect=False
            )
            await self._when_ready(False, secure.do_handshake)

    async def _read_reply(self) -> Reply:
        try:
            version, status, headers = await self._read_head()
            while status < 200:
                version, status, headers = await self._read_head()
            kept = version == "HTTP/1.1" and "close" not in headers.get("connection", "").lower()
            if status in (204, 304):
                body = b""
            elif "chunked" in headers.get("transfer-encoding", "").lower():
                body = await self._read_chunks()
            elif "content-length" in headers:
                body = await self._read_exactly(int(headers["content-length"]))
            else:
                while await self._fill():
                    pass
                body, kept = bytes(self._buffer), False
        except ValueError:
            raise ConnectionError("the reply is not HTTP") from None
        self.reusable = kept and not self._buffer
        return Reply(status, body, headers)

    async def _read_head(self) -> tuple[str, int, dict[str, str]]:
        first, *lines = (await self._read_until(b"\r\n\r\n")).decode("latin-1").split("\r\n")
        version, status, *_ = first.split(" ")
        fields = (line.partition(":") for line in lines)
        return version, int(status), {name.lower(): value.strip() for name, _, value in fields}

    async def _read_chunks(self) -> bytes:
        chunks = []
        while size := int((await self._read_until(b"\r\n")).partition(b";")[0], 16):
            chunks.append(await self._read_exactly(size))
            await self._read_until(b"\r\n")
        while await self._read_until(b"\r\n"):
            pass  # Trailers end with an empty line.
        return b"".join(chunks)

    async def _read_until(self, end: bytes) -> bytes:
        while (length := self._buffer.find(end)) < 0:
            if len(self._buffer) > _MOST_HEAD_BYTES:
                raise ValueError
            await self._require_more()
        return (await self._read_exactly(length + len(end)))[:length]

    async def _read_exactly(self, length: int) -> bytes:
        while len(self._buffer) < length:
            await self._require_more()
        taken = bytes(self._buffer[:length])
        del self._buffer[:length]
        return taken

    async def _require_more(self) -> None:
        if not await self._fill():
            raise ConnectionError("the reply was cut short" if self.heard else "it hung up")

    async def _fill(self) -> bool:
        data = await self._when_ready(False, self._sock.recv, _READ_BYTES)
        self._buffer += data
        self.heard |= bool(data)
        return bool(data)

    async def _when_ready(self, to_write: bool, operation: Callable[..., T], *arguments: Any) -> T:
        while True:
            try:
                return operation(*arguments)
            except BlockingIOError:
                needs_write = to_write
            except (ssl.SSLWantReadError, ssl.SSLWantWriteError) as want:
                needs_write = isinstance(want, ssl.SSLWantWriteError)
            await self._wait(needs_write)

    async def _wait(self, to_write: bool) -> None:
        if not await self._waiter.ready(self._sock, to_write, self._silence_seconds):
            raise TimeoutError(f"silent for {self._silence_seconds:g} s")
