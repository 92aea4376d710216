"""What handlers raise to choose an outcome, and what the SDK raises to its callers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from ._forms import Duration, to_seconds

if TYPE_CHECKING:
    from ._status import TaskStatus


class FatalError(Exception):
    """Raise it when another attempt cannot help. The task is dead at once."""


class RetryError(Exception):
    """Raise it to fail the attempt. `after` takes the place of the task's backoff."""

    def __init__(self, message: str, after: Duration | None = None) -> None:
        super().__init__(message)
        self.after = None if after is None else max(0.0, to_seconds("after", after))


class ReleaseError(Exception):
    """Raise it to hand the task back. It is due again, and the attempt is not counted."""


class HoldError(ReleaseError):
    """Raise it when told to slow down.

    The task is handed back with no attempt used. For `pause`, an hour at most, the pool starts no
    other task of the same tenant, or of the same type.
    """

    def __init__(self, message: str, scope: Literal["tenant", "type"], pause: Duration) -> None:
        if scope not in ("tenant", "type"):
            raise ValueError(f'scope must be "tenant" or "type", not {scope!r}')
        super().__init__(message)
        self.scope = scope
        self.pause = max(0.0, to_seconds("pause", pause))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.scope, self.pause)


class Stopped(BaseException):
    """Leaves a handler whose attempt was told to stop. `except Exception` lets it pass."""


class Suspended(BaseException):
    """Leaves a handler that has begun a wait. The task is suspended even if this is caught."""


class PayloadError(ValueError):
    """A payload, result or step's value does not fit its type, or cannot be written as JSON."""


class SchedulerError(Exception):
    """The service refused a call, or could not be reached. `status` is 0 if nothing answered."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class TaskFailedError(Exception):
    """The task whose result was asked for is dead, cancelled or expired."""

    def __init__(self, task: TaskStatus) -> None:
        super().__init__(task)
        self.task = task

    def __str__(self) -> str:
        cause = f": {self.task.error}" if self.task.error else ""
        return f"task {self.task.id} is {self.task.state}{cause}"
