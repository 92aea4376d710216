"""Carries W3C trace context from a submit to its handler, and on to the handler's own submits.

OpenTelemetry is used only once the application has imported it, so others pay nothing for it.
"""

from __future__ import annotations

import sys
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any

attempt_traceparent: ContextVar[str | None] = ContextVar("attempt_traceparent", default=None)


def uses_opentelemetry() -> bool:
    return "opentelemetry.trace" in sys.modules


def current_traceparent() -> str | None:
    """That of the current span, or else of the attempt that this code runs in."""
    if uses_opentelemetry():
        carrier: dict[str, str] = {}
        _propagator().inject(carrier)
        if "traceparent" in carrier:
            return carrier["traceparent"]
    return attempt_traceparent.get()


def attempt_span(
    name: str, traceparent: str | None, attributes: dict[str, Any]
) -> AbstractContextManager[object]:
    from opentelemetry import trace

    return trace.get_tracer("scheduler_sdk").start_as_current_span(
        name,
        context=_propagator().extract({"traceparent": traceparent} if traceparent else {}),
        kind=trace.SpanKind.CONSUMER,
        attributes=attributes,
    )


def _propagator() -> Any:
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator()
