"""How a call picks its task, or its tasks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from .._forms import Duration, write_duration, write_time
from .._status import State
from .._task import check_keys


class Where(TypedDict, total=False):
    """The rest of a task's identity, beside its id."""

    tenant: str | None
    """By default the client's. To read, `*` searches all."""
    ordering_key: str | None
    """Picks among tasks that share the id. An empty one picks the task that has none."""


class Filter(TypedDict, total=False):
    """Selects tasks. Without `tenant` it covers the client's tenant, or all if that has none."""

    state: State | Sequence[State]
    tenant: str
    pool: str
    type: str
    ordering_key: str
    signature: str
    late_by: Duration
    since: datetime
    """With `before`, a span that tests an open task's `run_at` and a final one's end."""
    before: datetime
    due_since: datetime
    """With `due_before`, a span that tests `run_at` in every state."""
    due_before: datetime


_TIMES = {"since": "from", "before": "to", "due_since": "dueFrom", "due_before": "dueTo"}


def write_filter(given: Mapping[str, Any], tenant: str | None) -> dict[str, str]:
    check_keys(given, Filter)
    written = {"tenant": tenant} if tenant else {}
    for name, value in given.items():
        if value is None or (isinstance(value, Sequence) and not value):
            # Passing over it would widen the filter, and a bulk call would act on too much.
            raise ValueError(f"the filter {name} is empty; give it a value or leave it out")
        if name in _TIMES:
            written[_TIMES[name]] = write_time(name, value)
        elif name == "late_by":
            written["lateBy"] = write_duration(name, value)
        elif name == "state" and not isinstance(value, str):
            written[name] = ",".join(value)
        else:
            written["orderingKey" if name == "ordering_key" else name] = value
    if written.get("tenant") == "*":
        del written["tenant"]
    return written
