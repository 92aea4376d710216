"""Steps and waits, as a worker puts them on the wire."""

import asyncio
import contextlib
from dataclasses import dataclass
from datetime import date

import pytest

from mock_service import HANG_UP, until
from scheduler_sdk import Task
from scheduler_sdk.testing import FakeScheduler


@dataclass
class Batch:
    on: date


def load() -> Batch:
    return Batch(date(2040, 1, 1))


def test_a_step_is_stored_before_the_handler_goes_on_and_skipped_later(service, app, start):
    @app.task
    def flow(ctx):
        return [ctx.step("batch", load).on.year, len(service.reports)]

    start(app)
    assert service.run("flow")["result"] == [2040, 1]
    assert service.reports[0]["steps"] == {"batch": {"on": "2040-01-01"}}
    assert service.run("flow", steps={"batch": {"on": "1999-01-01"}})["result"] == [1999, 2]


def test_a_value_that_json_changes_is_the_same_at_first_in_a_replay_and_in_a_test(
    service, app, start
):
    @app.task
    def flow(ctx):
        return repr(ctx.step("odd", lambda: {1: (date(2040, 1, 1),)}))

    start(app)
    first = service.run("flow")["result"]
    replay = service.run("flow", steps=service.reports[0]["steps"])["result"]
    with FakeScheduler() as scheduler:
        assert first == replay == scheduler.run(flow) == "{'1': ['2040-01-01']}"


def test_catching_everything_around_a_wait_still_suspends(service, app, start):
    done = []

    @app.task
    def blocking(ctx):
        with contextlib.suppress(BaseException):
            ctx.sleep("nap", "1h")
        with contextlib.suppress(BaseException):
            ctx.step("too-early", done.append, 1)
        return "too early"

    @app.task
    async def yielding(ctx):
        await asyncio.gather(ctx.sleep("nap", "1h"), ctx.sleep("other", 1), return_exceptions=True)
        raise ValueError("too early")

    start(app)
    for type in ("blocking", "yielding"):
        token = service.offer(type)
        wait = {"step": "nap", "for": "3600000ms"}
        assert service.result(token) == {"token": token, "outcome": "suspended", "wait": wait}
    assert done == []


@pytest.mark.parametrize("stored", [{}, {"same": 1}])
def test_two_steps_of_one_name_are_an_error_that_says_so(service, app, start, stored):
    app.task("flow")(lambda ctx: [ctx.step("same", int), ctx.step("same", int)])
    start(app)
    report = service.run("flow", steps=stored)
    assert report["outcome"] == "fatal"
    assert report["error"].startswith('two steps have the name "same"')


def test_a_step_that_raised_may_be_tried_again_under_its_name(service, app, start):
    @app.task
    def flow(ctx):
        with contextlib.suppress(ZeroDivisionError):
            ctx.step("try", lambda: 1 / 0)
        return ctx.step("try", lambda: "2040-01-01", returns=date).year

    start(app)
    assert service.run("flow")["result"] == 2040


def test_steps_that_the_service_missed_go_with_the_result(service, app, start):
    service.intercept = lambda call: HANG_UP if b'"outcome":"running"' in call.body else None
    app.task("flow")(lambda ctx: ctx.step("a", lambda: 1) + ctx.step("b", lambda: 2))
    start(app)
    report = service.run("flow")
    assert (report["result"], report["steps"]) == (3, {"a": 1, "b": 2})


def test_a_stale_step_stops_the_handler(service, app, start):
    done = []
    app.task("flow")(lambda ctx: [ctx.step(name, done.append, name) for name in "ab"])
    service.stale.add("late")
    start(app)
    service.run("flow", token="late")
    assert done == ["a"]


@pytest.mark.parametrize(
    ("flow", "cause"),
    [
        (lambda ctx: ctx.step("big", lambda: "x" * 70_000), "the limit is 64 KiB"),
        (lambda ctx: [ctx.step(n, lambda: "x" * 60_000) for n in "abcde"], "all steps together"),
        (lambda ctx: ctx.step("odd", lambda: object()), 'step "odd" cannot be stored'),
        (lambda ctx: ctx.progress("x" * 2_000), "the limit is 1 KiB"),
        (lambda ctx: ctx.children("all", [Task("t")] * 10_001), "more than 10,000 children"),
        (lambda ctx: ctx.children("all", [Task("t", "x" * 900_000)] * 20), "16 MiB"),
    ],
)
def test_passing_a_limit_is_fatal_and_says_which(service, app, start, flow, cause):
    app.task("flow")(flow)
    start(app)
    report = service.run("flow")
    assert report["outcome"] == "fatal"
    assert cause in report["error"]


def test_a_wait_that_a_proxy_refuses_is_fatal(service, app, start):
    service.intercept = lambda call: (413, b"") if len(call.body) > 2_000 else None
    app.task("flow")(lambda ctx: ctx.children("all", [Task("t", "x" * 5_000)]))
    start(app)
    assert "its steps or its wait were refused" in service.run("flow")["error"]


def test_the_latest_progress_is_sent_while_the_handler_runs(service, app, start):
    @app.task
    def flow(ctx):
        for done in range(100):
            ctx.progress(done)
        return until(lambda: any(report.get("progress") == 99 for report in service.reports))

    start(app)
    assert service.run("flow")["result"] is True


def test_children_have_their_types_defaults_and_no_made_up_id(service, app, start):
    part = app.declare("part", int, Batch, priority=2)
    app.task("flow")(lambda ctx: ctx.map("parts", part, [1, 2], within=60, pool="p"))
    start(app)
    child = {"type": "part", "pool": "p", "priority": 2}
    assert service.run("flow")["wait"] == {
        "step": "parts",
        "for": "60000ms",
        "children": [child | {"payload": 1}, child | {"payload": 2}],
    }


@pytest.mark.parametrize("type", ["blocking", "yielding"])
def test_results_are_typed_and_fetched_a_page_at_a_time(service, app, start, type):
    part = app.declare("part", int, Batch)
    fetches = []

    def page(call):
        if not call.path.endswith("/inputs"):
            return None
        fetches.append(call.headers["Scheduler-Attempt"])
        year = int(call.query.get("cursor", 2040))
        item = {"id": "c", "state": "succeeded", "result": {"on": f"{year}-01-01"}}
        return 200, {"inputs": [item], "cursor": "2041" if year == 2040 else None}

    @app.task
    def blocking(ctx):
        return [[batch.on.year, len(fetches)] for batch in ctx.map("p", part, [1, 2]).results()]

    @app.task
    async def yielding(ctx):
        parts = await ctx.map("p", part, [1, 2])
        return [[batch.on.year, len(fetches)] async for batch in parts.results()]

    service.intercept = page
    start(app)
    token = service.offer(type, steps={"p": {"by": "tasks", "succeeded": 2, "failed": 0}})
    assert service.result(token)["result"] == [[2040, 1], [2041, 2]]
    assert fetches == [token, token]
