"""A task before it is sent, and its options."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, TypedDict

from ._forms import Duration, check_name, check_text, write_duration, write_time
from ._json import dumps
from ._shapes import shape_of

if TYPE_CHECKING:
    from typing_extensions import TypeVar, Unpack

    R_co = TypeVar("R_co", covariant=True, default=Any)
else:
    from typing import TypeVar

    R_co = TypeVar("R_co", covariant=True)


@dataclass(frozen=True)
class Retry:
    """How often a task is tried. The pause doubles from `backoff` up to `max_backoff`.

    What is left out has the service's default: 10 attempts, 1 s and 1 h.
    """

    max_attempts: int | None = None
    backoff: Duration | None = None
    max_backoff: Duration | None = None


@dataclass(frozen=True)
class TaskRef:
    """A task's identity. Every handle is one."""

    id: str
    tenant: str | None = None
    ordering_key: str | None = None


class TypeOptions(TypedDict, total=False):
    """The options that a declaration may give as defaults. None means the service's default."""

    pool: str | None
    tenant: str | None
    priority: int | None
    retry: Retry | None
    timeout: Duration | None
    expire_after: Duration | None
    ordering_key: str | None
    notify: bool | None


class BatchOptions(TypeOptions, total=False):
    """The options that many tasks may share."""

    delay: Duration | None
    run_at: datetime | None
    after: Sequence[str | TaskRef] | None
    traceparent: str | None


class TaskOptions(BatchOptions, total=False):
    """The options of one task."""

    id: str | None
    replace: bool | None
    revision: int | None


class Task(Generic[R_co]):
    """A task that is yet to be submitted, or made a child.

    A declaration's `task` method makes one with a typed result. Make one directly for a type that
    has no declaration.
    """

    def __init__(self, type: str, payload: object = None, **options: Unpack[TaskOptions]) -> None:
        self.type = check_text("type", type)
        self.result_shape = shape_of(Any)
        self.record: dict[str, Any] = {"type": type, **write_options(options)}
        if payload is not None:
            self.record["payload"] = dumps(payload, "payload")
        self._id: str | None = self.record.get("id")

    @property
    def id(self) -> str:
        """The id that it is submitted under. It stays the same, so submitting again is safe."""
        if self._id is None:
            self._id = str(uuid.uuid4())
        return self._id

    def __repr__(self) -> str:
        return f"Task({self.type!r}, id={self._id!r})"


def check_keys(given: Mapping[str, Any], known: Any) -> None:
    """Refuses keywords that the TypedDict `known` lacks, as Python would for named parameters."""
    if unknown := given.keys() - known.__optional_keys__:
        choices = ", ".join(sorted(known.__optional_keys__))
        raise TypeError(f"there is no option {min(unknown)!r} here; the options are {choices}")


def write_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Checks options, and gives them as the fields of a record."""
    check_keys(options, TaskOptions)
    record = {}
    for option, value in options.items():
        if value is not None:
            field, write = _FIELDS[option]
            record[field] = write(option, value)
    if "delay" in record and "runAt" in record:
        raise ValueError("give delay or run_at, not both")
    if record.get("op") == "schedule":
        del record["op"]
    if "op" in record and "id" not in record:
        raise ValueError("replace needs the id of the task to replace")
    return record


def _whole(least: int, most: int) -> Callable[[str, Any], int]:
    def write(option: str, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
            raise ValueError(f"{option} must be a whole number from {least} to {most}")
        return int(value)

    return write


def _write_limit(option: str, value: Duration) -> str:
    text = write_duration(option, value)
    if text == "0ms":
        raise ValueError(f"{option} must be above zero")
    return text


def _write_retry(option: str, retry: Retry) -> dict[str, Any]:
    if not isinstance(retry, Retry):
        raise TypeError(f"{option} must be a Retry, such as Retry(max_attempts=3)")
    fields: dict[str, Any] = {}
    if retry.max_attempts is not None:
        fields["maxAttempts"] = _whole(1, 2**31 - 1)("max_attempts", retry.max_attempts)
    if retry.backoff is not None:
        fields["backoff"] = write_duration("backoff", retry.backoff)
    if retry.max_backoff is not None:
        fields["maxBackoff"] = write_duration("max_backoff", retry.max_backoff)
    return fields


def _write_after(option: str, tasks: Sequence[str | TaskRef]) -> list[dict[str, Any]]:
    if isinstance(tasks, str | TaskRef):
        raise TypeError(f"{option} must be a list of ids or handles")
    refs = [task if isinstance(task, TaskRef) else TaskRef(task) for task in tasks]
    if len(refs) > 1_000:
        raise ValueError("a task may have 1,000 dependencies at most")
    return [
        {"id": check_text(option, ref.id), "orderingKey": ref.ordering_key or None} for ref in refs
    ]


_FIELDS: dict[str, tuple[str, Callable[[str, Any], Any]]] = {
    "id": ("id", check_text),
    "pool": ("pool", check_name),
    "tenant": ("tenant", check_name),
    "priority": ("priority", _whole(-9, 9)),
    "retry": ("retry", _write_retry),
    "timeout": ("timeout", _write_limit),
    "expire_after": ("expireAfter", _write_limit),
    "ordering_key": ("orderingKey", check_text),
    "notify": ("notify", lambda _, value: bool(value)),
    "delay": ("delay", write_duration),
    "run_at": ("runAt", write_time),
    "after": ("after", _write_after),
    "traceparent": ("traceparent", check_text),
    "replace": ("op", lambda _, value: "replace" if value else "schedule"),
    "revision": ("revision", _whole(0, 2**63 - 1)),
}
