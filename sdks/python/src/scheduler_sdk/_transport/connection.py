"""One connection to an instance, which may be kept for the next call."""

from __future__ import annotations

import contextlib
import http.client
import socket
import ssl
import threading
from collections.abc import Mapping

from .address import Address
from .messages import Reply, Request

_CONNECT_SECONDS = 2
_EARLY_REPLY_SECONDS = 0.2
# A socket's timeout covers a whole write, so a large body goes in pieces for a slow link's sake.
_PIECE_BYTES = 64 * 1024


class Connection:
    """Serves one blocking call at a time, and connects at the first. A failure is an `OSError`."""

    def __init__(self, address: Address, tls: ssl.SSLContext | None) -> None:
        self._prefix = address.prefix
        place = address.host, address.port
        self._http = (
            http.client.HTTPSConnection(*place, timeout=_CONNECT_SECONDS, context=tls)
            if address.tls
            else http.client.HTTPConnection(*place, timeout=_CONNECT_SECONDS)
        )
        self._closing = threading.Lock()
        self._aborted = False
        self.connected = False
        """Whether it has ever reached the other side."""
        self.heard = False
        """Whether a reply began in the last call."""

    def __del__(self) -> None:
        # A client needs no closing: its kept connections go quietly when it does.
        with contextlib.suppress(AttributeError):
            self._http.close()

    @property
    def is_open(self) -> bool:
        return self._http.sock is not None

    def close(self) -> None:
        with self._closing:
            self._http.close()

    def abort(self) -> None:
        """Ends the call that another thread is making."""
        with self._closing, contextlib.suppress(OSError):
            self._aborted = True
            if (sock := self._http.sock) is not None:
                # A TLS socket's own `shutdown` would let that thread write on in the clear.
                socket.socket.shutdown(sock, socket.SHUT_RDWR)

    def exchange(self, request: Request, headers: Mapping[str, str | bytes]) -> Reply:
        self.heard = False
        try:
            return self._exchange(request, headers)
        except BaseException as error:
            self.close()
            if isinstance(error, OSError) or not isinstance(error, http.client.HTTPException):
                raise
            self.heard = True
            cut = isinstance(error, http.client.IncompleteRead)
            problem = "the reply was cut short" if cut else "the reply is not HTTP"
            raise ConnectionError(problem) from None

    def _exchange(self, request: Request, headers: Mapping[str, str | bytes]) -> Reply:
        if not self.connected:
            self._http.connect()
            self.connected = True
        if self._aborted:
            raise ConnectionAbortedError("the call was cancelled")
        sock = self._http.sock
        sock.settimeout(request.silence_seconds)
        body = request.body or b""
        pieces = [body[at : at + _PIECE_BYTES] for at in range(0, len(body), _PIECE_BYTES)]
        try:
            route = self._prefix + request.target
            self._http.request(request.method, route, pieces or None, headers)
        except OSError as failure:
            # A proxy may refuse a large body before it has read all of it.
            try:
                sock.settimeout(_EARLY_REPLY_SECONDS)
                return self._read_reply()
            except (OSError, http.client.HTTPException):
                raise failure from None
            finally:
                self.close()
        return self._read_reply()

    def _read_reply(self) -> Reply:
        with self._http.getresponse() as response:
            self.heard = True
            if response.status < 200:
                # `http.client` passes over 100 only, and would give the next call this one's reply.
                raise ConnectionError(f"the interim reply {response.status} is not supported")
            headers = {name.lower(): value for name, value in response.getheaders()}
            unframed = response.length is None and not response.chunked
            reply = Reply(response.status, response.read(), headers)
        if unframed and reply.ok and not reply.body:
            # `http.client` takes a hang-up among the headers for their end.
            raise http.client.IncompleteRead(b"")
        return reply
