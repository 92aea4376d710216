"""What a worker reports for what a handler does."""

import asyncio
import contextlib
import contextvars
import json
import sys
import threading
from dataclasses import dataclass
from decimal import Decimal

import pytest

from mock_service import PATIENCE, TRACEPARENT, until
from scheduler_sdk import FatalError, HoldError, ReleaseError, RetryError, Task, Worker


@dataclass
class Amount:
    whole: int
    exact: Decimal


@pytest.mark.parametrize(
    ("error", "report"),
    [
        (FatalError("no"), {"outcome": "fatal"}),
        (RetryError("no"), {"outcome": "failed"}),
        (RetryError("no", after="1h"), {"outcome": "failed", "retryAfter": "3600000ms"}),
        (ReleaseError("no"), {"outcome": "released"}),
        (
            HoldError("no", "type", 2),
            {"outcome": "released", "hold": "type", "retryAfter": "2000ms"},
        ),
    ],
)
def test_an_error_chooses_the_outcome(service, app, start, error, report):
    @app.task
    def blocking(ctx):
        raise error

    @app.task
    async def yielding(ctx):
        raise error

    start(app)
    for type in ("blocking", "yielding"):
        token = service.offer(type)
        assert service.result(token) == {"token": token, "error": "no", **report}


def test_any_other_error_fails_the_attempt_with_its_cause_first(service, app, start):
    app.task("divide")(lambda ctx: 1 / 0)
    app.task("exit")(lambda ctx: sys.exit(3))
    start(app, slots=1)
    assert service.run("exit")["outcome"] == "failed"
    report = service.run("divide")
    assert report["outcome"] == "failed"
    assert report["error"].startswith("ZeroDivisionError: division by zero\nTraceback")


def test_numbers_reach_the_handler_and_come_back_unharmed(service, app, start):
    @app.task
    def echo(ctx, amount: Amount) -> Amount:
        return amount

    numbers = '{"whole":123456789012345678901234567890,"exact":0.10000000000000000000000000010}'
    task = f'{{"token":"t","id":"i","tenant":"a","type":"echo","attempt":1,"payload":{numbers}}}'
    replies = [(200, f'{{"tasks":[{task}],"lease":"20s"}}'.encode())]
    service.intercept = lambda call: replies.pop() if replies else None
    start(app)
    service.result("t")
    assert numbers.encode() in next(call.body for call in service.calls if call.is_report)


def test_a_payload_that_does_not_fit_is_fatal_and_names_the_field(service, app, start):
    @app.task
    def pay(ctx, amount: Amount):
        return "paid"

    start(app)
    report = service.run("pay", {"whole": "one", "exact": 1})
    assert report["outcome"] == "fatal"
    assert report["error"] == "payload.whole: expected a whole number, got a string"


def test_a_payload_type_that_cannot_be_read_stops_the_start(app):
    @app.task
    def turn(ctx, number: complex):
        return number

    with pytest.raises(TypeError, match="the payload of turn: complex cannot be read"):
        Worker(app)


def test_a_result_that_is_not_json_is_left_out_with_a_note(service, app, start):
    app.task("odd")(lambda ctx: {"lock": threading.Lock()})
    start(app)
    report = service.run("odd")
    assert report["outcome"] == "succeeded"
    assert report["result"] == "[left out: result.lock: the type lock cannot be written as JSON]"


@pytest.mark.parametrize("character", ["x", "😀", "\n"])
def test_a_long_result_or_error_is_cut_with_a_note(service, app, start, character):
    text = character * 70_000

    @app.task
    def long(ctx, fail: bool):
        if fail:
            raise FatalError(text)
        return text

    start(app)
    for cut in (service.run("long", False)["result"], service.run("long", True)["error"]):
        assert cut.endswith(f"{character}… [cut: truncated from {len(text.encode())} bytes]")
        assert 65_500 < len(json.dumps(cut, ensure_ascii=False).encode()) <= 65_536


def test_the_context_tells_of_the_attempt(service, app, start):
    @app.task
    def tell(ctx):
        return [ctx.id, ctx.tenant, ctx.ordering_key, ctx.attempt, ctx.scheduled_for, ctx.deadline]

    start(app)
    fields = {"id": "i", "tenant": "t", "orderingKey": "k", "attempt": 3}
    report = service.run("tell", scheduledFor="2039-12-31T23:00:00.000Z", **fields)
    times = ["2039-12-31T23:00:00+00:00", "2040-01-01T01:00:00+00:00"]
    assert report["result"] == [*fields.values(), *times]


def test_a_cancel_stops_either_kind_of_handler(service, app, start):
    begun = []

    @app.task
    def blocking(ctx):
        begun.append(ctx.id)
        ctx.pause("1h")

    @app.task
    async def yielding(ctx):
        begun.append(ctx.id)
        await asyncio.sleep(3_600)

    start(app)
    tokens = [service.offer("blocking"), service.offer("yielding")]
    until(lambda: len(begun) == 2)
    for token in tokens:
        service.cancel(token)
        assert service.result(token)["error"] == "stopped at the service's request"


def test_work_that_gets_done_despite_a_cancel_counts(service, app, start):
    begun = threading.Event()

    @app.task
    def finish_anyway(ctx):
        begun.set()
        return until(lambda: ctx.stopped)

    start(app)
    token = service.offer("finish_anyway")
    assert begun.wait(PATIENCE)
    service.cancel(token)
    assert service.result(token)["outcome"] == "succeeded"


def test_a_submit_inside_a_handler_carries_its_trace_and_the_next_does_not(service, app, start):
    @app.task
    def blocking(ctx):
        app.client.submit(Task("next"))

    @app.task
    async def yielding(ctx):
        await app.async_client.submit(Task("next"))

    start(app, slots=1)
    for type in ("blocking", "yielding"):
        service.run(type, traceparent=TRACEPARENT)
        service.run(type)
    assert [record.get("traceparent") for record in service.records] == [TRACEPARENT, None] * 2


TRACED = """
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from scheduler_sdk import App
from scheduler_sdk.testing import FakeScheduler

trace.set_tracer_provider(TracerProvider())
app = App()

@app.task
def inner(ctx):
    span = trace.get_current_span()
    return [span.name, span.context.trace_id, span.parent.span_id]

with FakeScheduler() as scheduler, trace.get_tracer("test").start_as_current_span("outer") as outer:
    assert scheduler.run(inner) == ["inner", outer.context.trace_id, outer.context.span_id]
"""


def test_with_opentelemetry_an_attempt_is_a_span_under_that_of_its_submit(python):
    process = python("-c", TRACED)
    assert (process.communicate(timeout=PATIENCE)[1], process.returncode) == ("", 0)


def test_wrappers_surround_each_handler_and_may_choose_the_outcome(service, app, start):
    tenant = contextvars.ContextVar("tenant")

    @app.around
    @contextlib.contextmanager
    def surround(ctx):
        tenant.set(ctx.tenant)
        try:
            yield
        except KeyError as error:
            raise FatalError("unknown") from error

    app.task("look")(lambda ctx: {"acme": "found"}[tenant.get()])
    start(app)
    assert service.run("look", tenant="acme")["result"] == "found"
    assert service.run("look", tenant="other")["error"] == "unknown\nCaused by: KeyError: 'other'"


def test_the_listener_hears_of_each_answer_even_if_it_fails(service, app, start):
    ends = []

    def listen(end):
        ends.append((end.type, end.outcome, end.accepted))
        raise RuntimeError("the listener is broken")

    app.task("t")(lambda ctx: None)
    worker = start(app, on_result=listen, report_timeout=PATIENCE)
    service.stale.add("late")
    service.run("t")
    service.run("t", token="late")
    worker.stop()
    assert sorted(ends) == [("t", "succeeded", False), ("t", "succeeded", True)]
