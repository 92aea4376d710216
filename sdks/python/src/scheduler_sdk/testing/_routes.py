"""Answers a client's HTTP calls from the test kit's memory, so that clients run unchanged."""

from __future__ import annotations

import math
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from .._errors import SchedulerError
from .._forms import read_time, to_seconds
from .._json import loads
from .._transport.messages import Reply, Request, json_body
from .._transport.waiting import Waiter
from ._kept_task import Identity, KeptTask, later, time_text
from ._rules import Rules
from ._runner import Runner

FOREVER_SECONDS = 1e10
"""A wait this long stands for one with no timeout."""


class Routes:
    def __init__(self, rules: Rules, runner: Runner) -> None:
        self._rules = rules
        self._runner = runner
        self._schedules: dict[tuple[str, str], dict[str, Any]] = {}
        self.submitted: list[tuple[float, dict[str, Any]]] = []
        """The records that asked for a task, each with the time at which it came."""

    async def answer(self, request: Request, waiter: Waiter) -> Reply:
        url = urlsplit(request.target)
        path = [unquote(segment) for segment in url.path.split("/")[2:]]
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        bodies = [loads(line) for line in (request.body or b"").splitlines()]
        try:
            if request.method == "GET" and "wait" in query:
                await self._wait(path[1], query, waiter)
            return Reply(200, json_body(self._route(request.method, path, query, bodies)))
        except SchedulerError as error:
            return Reply(error.status, json_body({"detail": error.detail}))

    def why(self, task: KeptTask) -> str:
        wait = task.wait
        if wait is not None and wait.open_tasks:
            other = min(wait.open_tasks, key=lambda each: each.id)
            known = self._rules.tasks.get(other)
            if known is None:
                return f"It waits for task {other.id}, which does not exist."
            # Dependencies may form a cycle, so only the way down to children is followed.
            more = f" {self.why(known)}" if known.wait is None or known.parent is task else ""
            return f"It waits for task {other.id}.{more}"
        if wait is not None and wait.signals:
            return f"It waits for the signal {' or '.join(wait.signals)}."
        if wait is not None:
            return f"It sleeps until {time_text(wait.until)}."
        if not task.is_waiting_to_start:
            return f"It is {task.state}."
        if ahead := self._rules.ahead_of(task):
            return f"It is behind task {ahead.identity.id}, which has its ordering key."
        if not self._runner.can_run(task):
            return f"The type {task.record['type']} has no handler; use include or stub."
        return f"It is due at {time_text(task.due_at)}."

    async def _wait(self, id: str, query: dict[str, str], waiter: Waiter) -> None:
        identity = self._find(id, query).identity
        seconds = to_seconds("wait", query["wait"])
        if seconds == 0:
            return
        tasks = self._rules.tasks
        until = later(self._rules.now, seconds) if seconds < FOREVER_SECONDS else math.inf
        await self._runner.run(waiter, until, lambda: tasks[identity].is_final)
        if until == math.inf and not tasks[identity].is_final:
            raise AssertionError(f"task {id} would never end. {self.why(tasks[identity])}")

    def _route(
        self, method: str, path: list[str], query: dict[str, str], bodies: list[Any]
    ) -> dict[str, Any]:
        now = self._rules.now
        match method, path:
            case "POST", ["tasks"]:
                if any(map(_names_itself, bodies)):
                    raise SchedulerError(400, "after: names the task itself")
                for record in bodies:
                    if "type" in record:
                        self.submitted.append((now, record))
                    self._rules.take(record)
                return {"ids": [record["id"] for record in bodies]}
            case "GET", ["tasks"]:
                return {"tasks": [task.json(now) for task in self._select(query)], "cursor": None}
            case "GET", ["tasks", id]:
                return self._find(id, query).json(now)
            case "GET", ["tasks", id, "why"]:
                return {"message": self.why(self._find(id, query))}
            case "DELETE", ["tasks", id]:
                task = self._find(id, query)
                if task.is_final and task.state != "cancelled":
                    raise SchedulerError(409, f"task {id} is {task.state}")
                self._rules.cancel(task)
                return task.json(now)
            case "POST", ["tasks", id, "retry"]:
                task = self._find(id, query)
                if not self._rules.retry(task, "fresh" in query):
                    raise SchedulerError(409, f"task {id} is {task.state}")
                return task.json(now)
            case "POST", ["bulk"]:
                return {"count": self._bulk(bodies[0]), "cursor": None}
            case "GET", ["schedules"]:
                kept = sorted(self._schedules.items())
                return {"schedules": [each for key, each in kept if key[0] == query["tenant"]]}
            case _, ["schedules", id, *action]:
                return self._schedule(action[0] if action else method, id, query["tenant"], bodies)
        raise SchedulerError(404, f"the test kit has no route {method} /v1/{'/'.join(path)}")

    def _find(self, id: str, query: dict[str, str]) -> KeptTask:
        found = [
            task
            for (tenant, key, task_id), task in self._rules.tasks.items()
            if task_id == id
            and query["tenant"] in ("*", tenant)
            and query.get("orderingKey") in (None, key or "")
        ]
        if not found:
            raise SchedulerError(404, f'there is no task "{id}" in tenant {query["tenant"]}')
        if len(found) > 1:
            raise SchedulerError(409, f'several tasks have the id "{id}"; name the ordering key')
        return found[0]

    def _select(self, filter: dict[str, str]) -> list[KeptTask]:
        if unknown := filter.keys() & {"lateBy", "signature"}:
            raise SchedulerError(400, f"the test kit cannot filter by {min(unknown)}")
        tasks = sorted(self._rules.tasks.values(), key=lambda task: task.run_at)
        return [task for task in tasks if _matches(task.json(self._rules.now), filter)]

    def _bulk(self, order: dict[str, Any]) -> int:
        tasks = self._select(order["filter"])
        if order["action"] == "cancel":
            tasks = [task for task in tasks if not task.is_final]
        else:
            tasks = [t for t in tasks if t.state not in ("running", "suspended", "succeeded")]
        for task in () if order["dryRun"] else tasks:
            if order["action"] == "cancel":
                self._rules.cancel(task)
            else:
                self._rules.retry(task, fresh=False)
        return len(tasks)

    def _schedule(self, action: str, id: str, tenant: str, bodies: list[Any]) -> dict[str, Any]:
        schedule = self._schedules.get((tenant, id))
        if action == "PUT":
            paused = schedule is not None and schedule["paused"]
            schedule = {**bodies[0], "id": id, "tenant": tenant, "paused": paused}
            self._schedules[tenant, id] = schedule
        if schedule is None:
            raise SchedulerError(404, f'there is no schedule "{id}" in tenant {tenant}')
        if action == "DELETE":
            del self._schedules[tenant, id]
        elif action in ("pause", "resume"):
            schedule["paused"] = action == "pause"
        elif action == "run":
            # The clock may stand still between two runs, and each needs an id of its own.
            time = self._rules.now
            taken = {identity.id for identity in self._rules.tasks}
            while (run := f"{id}@{time_text(time)}") in taken:
                time = later(time, 0.001)
            fields = {"id": run, "tenant": tenant, "scheduledFor": time_text(time)}
            self._rules.take({**schedule["task"], **fields})
            return {**schedule, "run": run}
        elif action == "backfill":
            raise SchedulerError(400, "the test kit does not work out a schedule's times")
        return schedule


def _names_itself(record: dict[str, Any]) -> bool:
    own = Identity.of(record)
    return any(Identity.of(ref, own.tenant) == own for ref in record.get("after", ()))


def _matches(task: dict[str, Any], filter: dict[str, str]) -> bool:
    def within(time: datetime, first: str, end: str) -> bool:
        return (first not in filter or read_time(filter[first]) <= time) and (
            end not in filter or time < read_time(filter[end])
        )

    exact = filter.keys() & {"tenant", "pool", "type", "orderingKey"}
    return (
        all(task[name] == filter[name] for name in exact)
        and task["state"] in filter.get("state", task["state"]).split(",")
        and within(read_time(task["endedAt"] or task["runAt"]), "from", "to")
        and within(read_time(task["runAt"]), "dueFrom", "dueTo")
    )
