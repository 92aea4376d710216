"""The service's rules for tasks and flows, in memory and on a clock that is moved by hand."""

from __future__ import annotations

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from .._forms import read_time, to_seconds
from ._kept_task import Identity, KeptTask, Wait, due_time, later

_Line = tuple[str, str]


class Rules:
    def __init__(self, now: float) -> None:
        self.now = now
        self.tasks: dict[Identity, KeptTask] = {}
        self._signals: dict[Identity, dict[str, Any]] = defaultdict(dict)
        self._watchers: dict[Identity, list[KeptTask]] = defaultdict(list)
        self._lines: dict[_Line, list[KeptTask]] = defaultdict(list)
        self._counter = itertools.count()
        # Both heaps may hold entries that are out of date. A task is judged when it comes up.
        self._alarms: list[tuple[float, int, KeptTask]] = []
        self._due: list[tuple[int, float, int, KeptTask]] = []

    def take(self, record: dict[str, Any]) -> None:
        """Applies a record, as if it had been read from the topic."""
        identity = Identity.of(record)
        task = self.tasks.get(identity)
        op = record.get("op", "schedule")
        if op == "signal":
            self._signals[identity].setdefault(record["signal"], record.get("payload"))
            if task is not None:
                self._review_wait(task)
        elif op == "cancel-all":
            for each in [t for t in self.tasks.values() if t.identity[:2] == identity[:2]]:
                self.cancel(each)
        elif op == "cancel":
            self.cancel(task or self._add(identity, {}))
        elif task is None:
            self._add(identity, record)
        elif op == "replace":
            revisions = record.get("revision"), task.record.get("revision")
            if revisions[0] is None or revisions[1] is None or revisions[0] > revisions[1]:
                self._replace(task, record)

    def cancel(self, task: KeptTask) -> None:
        if task.attempt is not None:
            task.cancel_asked = True
            task.attempt.stop()
        elif not task.is_final:
            self._end(task, "cancelled")

    def retry(self, task: KeptTask, fresh: bool) -> bool:
        """Gives False if the task's state does not allow it."""
        if task.state in ("running", "suspended", "succeeded") or "type" not in task.record:
            return False
        if fresh:
            task.steps, task.inputs = {}, {}
            task.generation += 1
            self._signals.pop(task.identity, None)
        if not task.is_final:
            task.run_at = min(task.run_at, self.now)
            self._make_due(task, self.now)
            return True
        latest = next(reversed(task.inputs), None)
        if latest is not None and self._count(task, latest)["failed"]:
            task.steps.pop(latest, None)
        task.attempts, task.run_at = 0, self.now
        task.ended_at = task.error = task.raised = None
        task.started = task.cancel_asked = False
        self._open(task)
        return True

    def next_alarm(self) -> float:
        """The next time at which something happens by itself, or infinity."""
        while self._alarms:
            time, _, task = self._alarms[0]
            if time in self._times_of(task):
                return time
            heapq.heappop(self._alarms)
        return math.inf

    def next_to_run(self, can_run: Callable[[KeptTask], bool]) -> KeptTask | None:
        while self.next_alarm() <= self.now:
            self._ring(heapq.heappop(self._alarms)[2])
        passed_over = []
        found = None
        while self._due and found is None:
            entry = heapq.heappop(self._due)
            task = entry[-1]
            if task.is_waiting_to_start and task.due_at <= self.now and not self.ahead_of(task):
                if can_run(task):
                    found = task
                else:
                    passed_over.append(entry)
        for entry in passed_over:
            heapq.heappush(self._due, entry)
        return found

    def ahead_of(self, task: KeptTask) -> KeptTask | None:
        """The task that holds its ordering key, if that is another."""
        first = _first_in(self._line(task))
        return None if first is task else first

    def begin_attempt(self, task: KeptTask) -> None:
        task.state, task.started = "running", True
        task.attempts += 1

    def report(self, task: KeptTask, result: dict[str, Any]) -> None:
        """Applies an entry of `POST /v1/results`."""
        task.steps = {**task.steps, **result.get("steps", {})}
        task.progress = result.get("progress", task.progress)
        outcome = result["outcome"]
        if outcome == "running":
            return
        task.attempt = None
        asked = to_seconds("retryAfter", result["retryAfter"]) if "retryAfter" in result else None
        if outcome in ("succeeded", "failed", "fatal"):
            task.result, task.error = result.get("result"), result.get("error")
        if task.replacement is not None and not task.cancel_asked:
            self._replace(task, task.replacement)
        elif outcome == "succeeded":
            self._end(task, "succeeded")
        elif task.cancel_asked:
            self._end(task, "cancelled")
        elif outcome == "suspended":
            self._suspend(task, result["wait"])
        elif outcome == "released":
            task.attempts -= 1
            self._make_due(task, later(self.now, asked or 0), "retrying" if asked else "scheduled")
        elif outcome == "fatal" or (pause := task.pause_after_failure()) is None:
            self._end(task, "dead")
        else:
            self._make_due(task, later(self.now, pause if asked is None else asked), "retrying")

    def _add(self, identity: Identity, record: dict[str, Any]) -> KeptTask:
        task = KeptTask(identity, record, next(self._counter), due_time(record, self.now))
        task.generation = replaced.generation + 1 if (replaced := self.tasks.get(identity)) else 1
        self.tasks[identity] = task
        self._open(task)
        return task

    def _replace(self, task: KeptTask, record: dict[str, Any]) -> None:
        if task.attempt is not None:
            task.replacement = record
            return
        task.state, task.wait = "cancelled", None
        self._let_go(task)
        self._signals.pop(task.identity, None)
        self._add(task.identity, record)

    def _open(self, task: KeptTask) -> None:
        task.expires_at = later(task.run_at, task.seconds("expireAfter"))
        self._set_alarm(task, task.expires_at)
        after = [Identity.of(ref, task.identity.tenant) for ref in task.record.get("after", ())]
        if after:
            self._await_tasks(task, Wait("after"), after)
        else:
            self._join_line(task)

    def _join_line(self, task: KeptTask) -> None:
        self._line(task).append(task)
        self._make_due(task, task.run_at)

    def _suspend(self, task: KeptTask, asked: dict[str, Any]) -> None:
        task.attempts, task.expires_at = 0, math.inf
        wait = Wait(asked["step"], asked.get("signals", []))
        if "for" in asked:
            wait.until = later(self.now, to_seconds("for", asked["for"]))
        elif "until" in asked:
            wait.until = read_time(asked["until"]).timestamp()
        self._set_alarm(task, wait.until)
        if "children" not in asked:
            task.state, task.wait = "suspended", wait
            self._review_wait(task)
            return
        records = [
            _child_record(task, wait.step, *numbered) for numbered in enumerate(asked["children"])
        ]
        identities = [Identity.of(record, task.identity.tenant) for record in records]
        if refusal := _refusal_of_children(task, records):
            task.error = refusal
            self._end(task, "dead")
            return
        for identity, record in zip(identities, records, strict=True):
            child = self.tasks.get(identity)
            if child is None:
                child = self._add(identity, record)
                child.parent = task
                task.made.append(child)
            elif child.parent is task and child.is_final and wait.step in task.inputs:
                self.retry(child, fresh=False)
        self._await_tasks(task, wait, identities)

    def _await_tasks(self, task: KeptTask, wait: Wait, others: list[Identity]) -> None:
        task.state, task.wait = "suspended", wait
        task.inputs[wait.step] = others
        ended = {each for each in others if each in self.tasks and self.tasks[each].is_final}
        wait.open_tasks = set(others) - ended
        for each in wait.open_tasks:
            self._watchers[each].append(task)
        for each in others:
            if each in ended:
                self._hear_of_end(task, self.tasks[each])
        self._review_wait(task)

    def _hear_of_end(self, task: KeptTask, other: KeptTask) -> None:
        if task.wait is None or task.wait.open_tasks is None:
            return
        task.wait.open_tasks.discard(other.identity)
        if task.wait.step == "after" and other.state != "succeeded":
            task.error = f"its dependency {other.identity.id} is {other.state}"
            self._end(task, "cancelled")

    def _review_wait(self, task: KeptTask) -> None:
        """Ends the task's wait if its cause has come."""
        wait = task.wait
        if wait is None:
            return
        signals = self._signals.get(task.identity, {})
        cause: dict[str, Any]
        if name := next((name for name in signals if name in wait.signals), None):
            cause = {"by": "signal", "signal": name, "payload": signals[name]}
        elif wait.open_tasks == set():
            cause = {"by": "tasks", **self._count(task, wait.step)}
        elif wait.until <= self.now:
            cause = {"by": "time"}
        else:
            return
        task.wait = None
        if not task.started:
            self._join_line(task)
            return
        task.steps = {**task.steps, wait.step: cause}
        for child in task.made:
            self.cancel(child)
        self._make_due(task, self.now)

    def _count(self, task: KeptTask, step: str) -> dict[str, int]:
        others = [self.tasks.get(each) for each in task.inputs[step]]
        succeeded = sum(other is not None and other.state == "succeeded" for other in others)
        return {"succeeded": succeeded, "failed": len(others) - succeeded}

    def _end(self, task: KeptTask, state: str) -> None:
        task.state, task.ended_at, task.wait = state, self.now, None
        self._let_go(task)
        for watcher in self._watchers.pop(task.identity, ()):
            self._hear_of_end(watcher, task)
            self._review_wait(watcher)

    def _let_go(self, task: KeptTask) -> None:
        """Cancels its open children, and passes its ordering key on."""
        for child in task.made:
            self.cancel(child)
        line = self._line(task)
        if task in line:
            line.remove(task)
            if (successor := _first_in(line)) is not None:
                self._set_alarm(successor, successor.due_at)

    def _line(self, task: KeptTask) -> list[KeptTask]:
        tenant, key, _ = task.identity
        return [] if key is None else self._lines[tenant, key]

    def _make_due(self, task: KeptTask, time: float, state: str = "scheduled") -> None:
        task.state, task.due_at = state, time
        self._set_alarm(task, time)

    def _set_alarm(self, task: KeptTask, time: float) -> None:
        if time < math.inf:
            heapq.heappush(self._alarms, (time, next(self._counter), task))

    def _times_of(self, task: KeptTask) -> Iterator[float]:
        if task.is_waiting_to_start:
            yield from (task.due_at, task.expires_at)
        elif task.wait is not None:
            yield from (task.wait.until, task.expires_at)

    def _ring(self, task: KeptTask) -> None:
        if task.expires_at <= self.now:
            self._end(task, "expired")
        elif task.wait is not None:
            self._review_wait(task)
        else:
            rank = -task.record.get("priority", 0)
            heapq.heappush(self._due, (rank, task.due_at, next(self._counter), task))


def _first_in(line: list[KeptTask]) -> KeptTask | None:
    return min(line, key=lambda task: (not task.started, task.run_at, task.arrival), default=None)


def _child_record(parent: KeptTask, step: str, index: int, asked: dict[str, Any]) -> dict[str, Any]:
    names = ("pool", "priority", "traceparent")
    inherited = {name: parent.record[name] for name in names if name in parent.record}
    return {"id": f"{parent.identity.id}.{parent.generation}.{step}.{index}", **inherited, **asked}


def _refusal_of_children(parent: KeptTask, records: list[dict[str, Any]]) -> str | None:
    ancestors = [parent]
    while ancestors[-1].parent is not None:
        ancestors.append(ancestors[-1].parent)
    held_keys = {ancestor.identity.ordering_key for ancestor in ancestors} - {None}
    for record in records:
        if len(ancestors) > 16:
            return "children may be 16 deep at most"
        if record.get("tenant", parent.identity.tenant) != parent.identity.tenant:
            return "a child must have its parent's tenant"
        if record.get("orderingKey") in held_keys:
            return (
                f"a child needs the ordering key {record['orderingKey']}, which an ancestor holds"
            )
    return None
