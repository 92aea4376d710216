"""Calls one instance until it fails, and then the next. Safe for many threads and event loops."""

from __future__ import annotations

import logging
import os
import random
import ssl
import time
from collections import deque

from .._errors import SchedulerError
from .address import Access, Address
from .connection import Connection
from .messages import Reply, Request
from .waiting import Waiter

log = logging.getLogger("scheduler_sdk")

_MOST_KEPT = 64
# Firewalls forget an idle connection without a word, and a call on it would wait out its timeout.
_KEEP_SECONDS = 30
_LARGE_BODY_BYTES = 32 * 1024


class Transport:
    # Short enough for the idle limits of most proxies.
    longest_hold_seconds: float = 25

    def __init__(self, access: Access) -> None:
        self.access = access
        self._tls = _trust(access.ca_file) if any(each.tls for each in access.addresses) else None
        self._instances = [_Instance(each, access.token, self._tls) for each in access.addresses]
        self._current = 0
        if access.token and any(each.basic_authorization for each in access.addresses):
            log.warning("The URL's user and password are not sent: the token takes their header")

    def clock(self) -> float:
        return time.monotonic()

    async def call(self, request: Request, waiter: Waiter, patience_seconds: float = 0) -> Reply:
        """Tries each instance at least once. When the patience is spent, the last end stands."""
        deadline = time.monotonic() + patience_seconds
        tries = 0
        while True:
            tries += 1
            tried_all = tries >= len(self._instances)
            pause = self.pause_after(tries)
            try:
                reply = await self.call_once(request, waiter)
                if not reply.try_again or (tried_all and time.monotonic() >= deadline):
                    return reply
                cause = reply.error()
                if reply.status == 429 and reply.headers.get("retry-after", "").isdecimal():
                    pause = max(pause, int(reply.headers["retry-after"]))
            except SchedulerError as error:
                untrusted = isinstance(error.__cause__, ssl.SSLCertVerificationError)
                if tried_all and (untrusted or time.monotonic() >= deadline):
                    raise
                cause = error
            if tries == len(self._instances):
                log.warning("A call failed, and is repeated for %g s: %s", patience_seconds, cause)
            await waiter.sleep(max(0, min(pause, deadline - time.monotonic())))

    async def call_once(self, request: Request, waiter: Waiter) -> Reply:
        """Makes the call once. If it may be tried again, the next goes to the next instance."""
        index = self._current
        instance = self._instances[index]
        try:
            reply = await instance.exchange(request, waiter)
        except OSError as error:
            self._leave(index)
            raise SchedulerError(0, f"no answer from {instance.address}: {error}") from error
        if reply.try_again:
            self._leave(index)
        return reply

    def pause_after(self, failures: int) -> float:
        """The seconds to pause after so many failures in a row: none while one is untried."""
        rounds = failures - len(self._instances)
        return 0 if rounds < 0 else 0.05 * (1 << min(rounds, 4)) * _JITTER.uniform(1, 1.25)

    def _leave(self, index: int) -> None:
        # Of several calls that fail on one instance, only the first moves on.
        if self._current == index:
            self._current = (index + 1) % len(self._instances)


# The shared generator is left alone, since the application may have seeded it.
_JITTER = random.Random()


class _Instance:
    """The connections to one address. It has no lock, which a fork could leave held for ever."""

    def __init__(self, address: Address, token: str | None, tls: ssl.SSLContext | None) -> None:
        self.address = address
        self._tls = tls
        self._kept: deque[tuple[Connection, float, int]] = deque(maxlen=_MOST_KEPT)
        self._headers: dict[str, str | bytes] = {
            "User-Agent": "scheduler-sdk-python",
            "Accept": "application/json, application/problem+json",
        }
        if authorization := f"Bearer {token}" if token else address.basic_authorization:
            self._headers["Authorization"] = authorization.encode()

    async def exchange(self, request: Request, waiter: Waiter) -> Reply:
        if kept := self._take_kept():
            try:
                return await self._use(kept, request, waiter)
            except OSError as error:
                self._kept.clear()
                # Otherwise the other side has most likely closed it while it was idle.
                if kept.heard or isinstance(error, TimeoutError):
                    raise
        connection = Connection(self.address, self._tls)
        try:
            return await self._use(connection, request, waiter)
        except OSError as error:
            large = request.divisible and len(request.body or b"") > _LARGE_BODY_BYTES
            if large and connection.connected and not isinstance(error, TimeoutError):
                # Some proxies just hang up on a large body. If the cause was another, sending the
                # parts does no harm.
                return Reply(413)
            raise

    async def _use(self, connection: Connection, request: Request, waiter: Waiter) -> Reply:
        headers = dict(self._headers)
        if request.attempt_token:
            headers["Scheduler-Attempt"] = request.attempt_token
        if request.method in ("POST", "PUT"):
            headers["Content-Type"] = "application/json"
            headers["Content-Length"] = str(len(request.body or b""))
        reply = await waiter.run(lambda: connection.exchange(request, headers), connection.abort)
        if connection.is_open:
            self._kept.append((connection, time.monotonic(), os.getpid()))
        return reply

    def _take_kept(self) -> Connection | None:
        while True:
            try:
                connection, since, owner = self._kept.pop()
            except IndexError:
                return None
            # After a fork, the parent goes on using the connections that it made.
            if owner == os.getpid() and time.monotonic() - since < _KEEP_SECONDS:
                return connection
            connection.close()


def _trust(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ValueError(f"cannot read the authority in {ca_file}: {error}") from None
