"""Sends task records in requests that the service, and any proxy before it, will take."""

from __future__ import annotations

from collections import deque
from typing import Any

from .._transport.messages import Request, json_body
from .link import Caller

_MOST_RECORD_BYTES = 1_000_000
_MOST_RECORDS = 10_000
# A quarter of what the service takes, so that a slow link still sends it in time.
_MOST_REQUEST_BYTES = 4 * 1024 * 1024
# The service answers within 15 s even when Kafka is away.
_SILENCE_SECONDS = 25


class RecordSender:
    """Holds about one request's worth of records, and sends them in the order given."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._lines: deque[bytes] = deque()
        self._held_bytes = 0
        self._request_bytes = _MOST_REQUEST_BYTES

    async def add(self, record: dict[str, Any]) -> None:
        line = json_body(record)
        if len(line) > _MOST_RECORD_BYTES:
            raise ValueError(
                f"the record of {record['id']} takes {len(line):,} bytes, and the limit is"
                f" {_MOST_RECORD_BYTES:,}; send a reference in place of the data"
            )
        if len(self._lines) == _MOST_RECORDS or self._held_bytes + len(line) > self._request_bytes:
            await self.flush()
        self._lines.append(line)
        self._held_bytes += len(line) + 1

    async def flush(self) -> None:
        while self._lines:
            lines = self._next_lines()
            body = b"\n".join(lines)
            request = Request("POST", "/v1/tasks", body, _SILENCE_SECONDS, len(lines) > 1)
            reply = await self._caller.call(request)
            if reply.body_refused and request.divisible:
                self._request_bytes = len(body) // 2
                continue
            reply.json()  # A page that some other server answers with must not pass for success.
            for _ in lines:
                self._held_bytes -= len(self._lines.popleft()) + 1

    def _next_lines(self) -> list[bytes]:
        lines: list[bytes] = []
        size = 0
        for line in self._lines:
            size += len(line) + 1
            if lines and size > self._request_bytes:
                break
            lines.append(line)
        return lines
