from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from .._handling.handler import Handler
from .._handling.result import Outcome
from .._transport.transport import Transport


@dataclass(frozen=True)
class AttemptEnd:
    """What `on_result` is told once the service has answered an attempt's result."""

    id: str
    tenant: str
    type: str
    attempt: int
    outcome: Outcome
    error: str | None
    seconds: float
    """How long the handler ran."""
    accepted: bool
    """False if the attempt was over already, so that the result changed nothing."""


@dataclass(frozen=True)
class Settings:
    transport: Transport
    handlers: Mapping[str, Handler]
    slots: int
    drain_seconds: float | None
    report_seconds: float
    stop_when_cut_off: bool
    on_result: Callable[[AttemptEnd], object] | None
