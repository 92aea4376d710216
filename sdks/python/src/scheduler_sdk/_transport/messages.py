"""One request, and what was answered."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from .._errors import SchedulerError
from .._json import dumps, loads, to_bytes


@dataclass(slots=True)
class Request:
    method: str
    target: str
    body: bytes | None = None
    silence_seconds: float = 10
    """How long an instance may stay silent before the call counts as unanswered."""
    divisible: bool = False
    """Whether the caller will send the body in parts if it is refused for its size."""
    attempt_token: str | None = None


@dataclass(slots=True)
class Reply:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def try_again(self) -> bool:
        return self.status in (408, 429, 502, 503, 504)

    @property
    def body_refused(self) -> bool:
        """Whether a proxy refused the body. The service's own refusals have a `detail`."""
        return self.status in (400, 413) and self._problem() is None

    def json(self) -> dict[str, Any]:
        """The body of a success. Anything else raises `SchedulerError`."""
        if not self.ok:
            raise self.error()
        body = self._object()
        if body is None:
            raise SchedulerError(0, "the reply is not a JSON object; is this the service's URL?")
        return body

    def error(self) -> SchedulerError:
        detail = self._problem()
        if detail is None:
            detail = f"HTTP status {self.status}"
            if location := self.headers.get("location"):
                without_secrets = re.sub(r"[?#].*|(?<=//)[^/]*@", "", location)
                detail += f": redirected to {without_secrets}; give the service's own URL"
            elif self.status == 413:
                detail += ": a proxy refuses a request of this size; raise its limit"
        return SchedulerError(self.status, detail)

    def _object(self) -> dict[str, Any] | None:
        try:
            body = loads(self.body)
        except ValueError:
            return None
        return body if isinstance(body, dict) else None

    def _problem(self) -> str | None:
        detail = (self._object() or {}).get("detail")
        return detail if isinstance(detail, str) else None


def json_body(fields: Mapping[str, Any]) -> bytes:
    return to_bytes(dumps(fields))


def target(*segments: str, **query: object) -> str:
    """The path `/v1/<segments>` with the parameters that are not None, all percent-encoded."""
    # Proxies and servers would resolve the segments . and .. as in a file's name.
    path = "/".join(
        each.replace(".", "%2E") if each in (".", "..") else quote(each, safe="")
        for each in segments
    )
    given = {name: value for name, value in query.items() if value is not None}
    return f"/v1/{path}?{urlencode(given, quote_via=quote)}" if given else f"/v1/{path}"
