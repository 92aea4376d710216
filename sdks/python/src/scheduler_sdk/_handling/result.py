"""What a worker reports about an attempt."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from .._forms import write_duration
from .._json import Raw, byte_length, dumps, loads

Outcome: TypeAlias = Literal["succeeded", "failed", "fatal", "released", "suspended", "running"]

MOST_BYTES = 64 * 1024
"""The most that the service keeps of a result or an error."""
_LONGEST_PAUSE_SECONDS = 36_500 * 86_400


@dataclass(slots=True)
class Result:
    """All values are JSON text already, so that the thread that sends them cannot fail on one."""

    outcome: Outcome
    value: Raw | None = None
    error: str | None = None
    retry_after_seconds: float | None = None
    hold: str | None = None
    steps: dict[str, Raw] | None = None
    progress: Raw | None = None
    wait: Raw | None = None
    source: tuple[str, int] | None = None
    """If it is cut, the start and size of the whole, so that a second cut gives the true size."""

    @property
    def text(self) -> str:
        return self.value or self.error or ""

    def within_limit(self) -> Result:
        text = self.text
        fits = len(text) <= MOST_BYTES // 6 or byte_length(text) <= MOST_BYTES
        return self if fits else self.cut(MOST_BYTES)

    def cut(self, most_bytes: int, reason: str = "") -> Result:
        """The same outcome, with a value or error of at most that size which ends with a note."""
        start, whole_bytes = source = self.source or self._source()
        note = f"… [cut: truncated from {whole_bytes} bytes{reason}]"
        # Characters differ in their size as JSON, so the longest start that fits is searched for.
        fitting, too_long = 0, len(start) + 1
        while too_long - fitting > 1:
            middle = (fitting + too_long) // 2
            if byte_length(dumps(start[:middle] + note)) <= most_bytes:
                fitting = middle
            else:
                too_long = middle
        text = start[:fitting] + note
        if self.outcome == "succeeded":
            return replace(self, value=dumps(text), source=source)
        return replace(self, error=text, source=source)

    def write(self, token: str) -> str:
        """The entry for `POST /v1/results`."""
        entry = f'{{"token":{dumps(token)},"outcome":"{self.outcome}"'
        if self.value is not None:
            entry += f',"result":{self.value}'
        if self.outcome == "succeeded" and not self.steps and self.progress is None:
            return entry + "}"
        more: dict[str, Any] = {
            "error": self.error,
            "hold": self.hold,
            "steps": self.steps or None,
            "progress": self.progress,
            "wait": self.wait,
        }
        if self.retry_after_seconds is not None:
            pause = min(self.retry_after_seconds, _LONGEST_PAUSE_SECONDS)
            more["retryAfter"] = write_duration("retryAfter", pause)
        fields = (f',"{name}":{dumps(value)}' for name, value in more.items() if value is not None)
        return entry + "".join(fields) + "}"

    def _source(self) -> tuple[str, int]:
        # The start of a JSON value is not JSON, so a value that is cut becomes a string.
        text = loads(self.value) if self.value and self.value[0] == '"' else self.text
        return text[:MOST_BYTES], byte_length(text)
