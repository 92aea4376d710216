from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .._forms import Duration
from .._status import TaskStatus
from .._task import Task
from .._transport.waiting import BLOCKING, finish
from .async_client import AsyncClient
from .filters import Filter, Where
from .handles import Handle
from .link import Caller, ClientOptions, Link
from .schedules import Schedules

if TYPE_CHECKING:
    from typing_extensions import Unpack

R = TypeVar("R")


class Client:
    """Submits, reads and steers tasks. Safe for many threads and across a fork; needs no closing.

    `url` is one or more addresses, by default those in `SCHEDULER_URL`. A call that gets 503 or no
    answer is repeated on the next. One that fails for good raises `SchedulerError`.
    """

    def __init__(
        self, url: str | Sequence[str] | None = None, **options: Unpack[ClientOptions]
    ) -> None:
        self._calls = AsyncClient._of(Caller(Link(url, options), BLOCKING))

    @classmethod
    def _of(cls, link: Link) -> Client:
        client = cls.__new__(cls)
        client._calls = AsyncClient._of(Caller(link, BLOCKING))
        return client

    @property
    def schedules(self) -> Schedules:
        return Schedules(self._calls.schedules)

    def submit(self, task: Task[R]) -> Handle[R]:
        """Schedules a task, and returns once the service has it for good."""
        return Handle(finish(self._calls.submit(task)))

    def submit_many(self, tasks: Iterable[Task[R]]) -> builtins.list[Handle[R]]:
        """Schedules any number of tasks in order, in as few requests as the limits allow.

        If it raises, some may have been scheduled. Submitting the same `Task`s again is safe.
        """
        return [Handle(each) for each in finish(self._calls.submit_many(tasks))]

    def handle(self, id: str, **where: Unpack[Where]) -> Handle[Any]:
        """A handle of a task that was submitted elsewhere. It makes no call."""
        return Handle(self._calls.handle(id, **where))

    def get(self, id: str, **where: Unpack[Where]) -> TaskStatus | None:
        """Reads a task, or gives None if the service keeps no such task."""
        return finish(self._calls.get(id, **where))

    def wait(self, id: str, timeout: Duration | None = None, **where: Unpack[Where]) -> TaskStatus:
        """Gives a task as soon as it is final, or as it is when the time is up."""
        return finish(self._calls.wait(id, timeout, **where))

    def why(self, id: str, **where: Unpack[Where]) -> str:
        """Says in a sentence what a task is waiting for."""
        return finish(self._calls.why(id, **where))

    def cancel(self, id: str, **where: Unpack[Where]) -> TaskStatus:
        """Cancels a task. A running one is told to stop, and ends cancelled unless it succeeds.

        The error's status is 404 if the task is unknown, and 409 if it has ended otherwise.
        """
        return finish(self._calls.cancel(id, **where))

    def send_cancel(self, id: str, **where: Unpack[Where]) -> None:
        """Cancels a task if it is open, or is yet to come. Name its ordering key if it has one."""
        finish(self._calls.send_cancel(id, **where))

    def cancel_all(self, ordering_key: str, *, tenant: str | None = None) -> None:
        """Cancels the open tasks of an ordering key that were submitted before this call."""
        finish(self._calls.cancel_all(ordering_key, tenant=tenant))

    def retry(self, id: str, *, fresh: bool = False, **where: Unpack[Where]) -> TaskStatus:
        """Makes a waiting task due now, or starts a dead, cancelled or expired one over.

        With `fresh` it loses its steps and signals, and gets new children.
        """
        return finish(self._calls.retry(id, fresh=fresh, **where))

    def signal(self, id: str, name: str, payload: object = None, **where: Unpack[Where]) -> None:
        """Sends a signal, which is kept if it is early. Name the task's ordering key, if any."""
        finish(self._calls.signal(id, name, payload, **where))

    def list(self, **filter: Unpack[Filter]) -> Iterator[TaskStatus]:
        """Goes through the tasks that match, and fetches each page when it is reached."""
        return self._calls._pages(filter).blocking()

    def bulk(
        self, action: Literal["cancel", "retry"], *, dry_run: bool = False, **filter: Unpack[Filter]
    ) -> int:
        """Cancels or retries all tasks that match, and gives their number."""
        return finish(self._calls.bulk(action, dry_run=dry_run, **filter))
