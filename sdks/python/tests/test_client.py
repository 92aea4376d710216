import asyncio
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import Decimal

import pytest

from mock_service import HANG_UP, task_json
from scheduler_sdk import (
    App,
    AsyncClient,
    Client,
    PayloadError,
    Retry,
    SchedulerError,
    Task,
    TaskFailedError,
)

NEW_YEAR = datetime(2040, 1, 1, tzinfo=timezone.utc)


@dataclass
class Charge:
    cents: Decimal


@pytest.fixture
def charge():
    app = App(pool="billing", tenant="acme")

    @app.task(retry=Retry(3, backoff="2s"), timeout=60, priority=1)
    def charge(ctx, payload: Charge) -> Charge:
        return payload

    return charge


def answer_with(service, *replies):
    left = list(replies)
    service.intercept = lambda call: left.pop(0) if left else None


def test_a_submit_has_the_declarations_defaults_under_its_own_options(service, charge):
    first = charge.submit(Charge(Decimal(1)), id="first", ordering_key="k")
    handle = charge.submit(Charge(Decimal("1.10")), priority=5, run_at=NEW_YEAR, after=[first, "x"])
    assert service.records[1] == {
        "id": handle.id,
        "type": "charge",
        "tenant": "acme",
        "pool": "billing",
        "payload": {"cents": Decimal("1.10")},
        "priority": 5,
        "retry": {"maxAttempts": 3, "backoff": "2000ms"},
        "timeout": "60000ms",
        "runAt": "2040-01-01T00:00:00Z",
        "after": [{"id": "first", "orderingKey": "k"}, {"id": "x", "orderingKey": None}],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dealy": 1}, "no option 'dealy'"),
        ({"delay": 1, "run_at": NEW_YEAR}, "not both"),
        ({"run_at": NEW_YEAR.replace(tzinfo=None)}, "with a time zone"),
        ({"pool": "a b"}, "pool must be"),
        ({"priority": 10}, "from -9 to 9"),
        ({"timeout": 0}, "above zero"),
        ({"retry": 3}, "must be a Retry"),
        ({"after": "one"}, "must be a list"),
        ({"replace": True}, "needs the id"),
    ],
)
def test_a_wrong_option_is_refused_before_any_call(service, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Client().submit(Task("t", **options))
    assert service.calls == []


def test_one_payload_that_does_not_fit_stops_the_whole_batch(service, charge):
    with pytest.raises(PayloadError, match=r"payload\.cents: it is missing"):
        charge.submit_many([Charge(Decimal(1)), {}])
    assert service.calls == []


def test_a_declaration_is_checked_where_it_stands(app):
    app.task("once")(lambda ctx: None)
    with pytest.raises(ValueError, match="already has a handler"):
        app.task("once")(lambda ctx: None)
    with pytest.raises(TypeError, match=r"must take \(context\) or \(context, payload\)"):
        app.task(lambda ctx, a, b: None)
    with pytest.raises(TypeError, match="no option 'delay'"):
        app.task(delay=5)(lambda ctx: None)


def test_a_resend_has_the_same_id(service):
    answer_with(service, HANG_UP, (503, {"detail": "starting"}))
    handle = Client().submit(Task("t"))
    assert [call.json["id"] for call in service.calls] == [handle.id] * 3


def test_many_tasks_are_split_by_count_and_by_bytes(service):
    Client().submit_many(Task("t") for _ in range(10_001))
    Client().submit_many(Task("t", "x" * 900_000) for _ in range(5))
    assert [call.body.count(b"\n") + 1 for call in service.calls] == [10_000, 1, 4, 1]


@pytest.mark.parametrize("refusal", [(413, b"<html>"), (400, b"<html>"), HANG_UP])
def test_a_batch_that_a_proxy_refuses_is_split_and_keeps_its_order(service, refusal):
    service.intercept = lambda call: refusal if len(call.body) > 40_000 else None
    handles = Client().submit_many(Task("t", "x" * 9_000) for _ in range(20))
    assert [record["id"] for record in service.records] == [handle.id for handle in handles]


def test_the_services_own_refusal_is_raised_and_not_split(service):
    service.intercept = lambda call: (400, {"detail": "record 2 is wrong"})
    with pytest.raises(SchedulerError, match="record 2 is wrong") as refusal:
        Client().submit_many([Task("t"), Task("t")])
    assert (refusal.value.status, len(service.calls)) == (400, 1)


def test_a_record_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="the limit is 1,000,000"):
        Client().submit(Task("t", "x" * 1_000_000))


def test_a_web_page_does_not_pass_for_a_submit(service):
    service.intercept = lambda call: (200, b"<html>Please log in</html>")
    with pytest.raises(SchedulerError, match="is this the service's URL"):
        Client().submit(Task("t"))


def test_a_result_is_waited_for_and_typed(service, charge):
    answer_with(service, (200, task_json(state="running")), (200, task_json(result={"cents": 5})))
    assert charge.handle("a/b c").result() == Charge(Decimal(5))
    assert service.calls[1].path == "/v1/tasks/a%2Fb%20c"
    assert service.calls[1].query == {"tenant": "acme", "wait": "25000ms"}


def test_a_task_with_no_result_raises(service):
    answer_with(
        service, (200, task_json(state="dead", error="no")), (200, task_json(state="ready"))
    )
    with pytest.raises(TaskFailedError, match="task t is dead: no"):
        Client().handle("t").result()
    with pytest.raises(TimeoutError, match="still ready"):
        Client().handle("t").result(timeout=0)


def test_calls_about_one_task_name_its_whole_identity(service):
    handle = Client().submit(Task("t", id="..", tenant="acme"))
    service.intercept = lambda call: (200, task_json())
    handle.cancel()
    handle.retry(fresh=True)
    identity = {"tenant": "acme", "orderingKey": ""}
    assert [(call.method, call.path, call.query) for call in service.calls[1:]] == [
        ("DELETE", "/v1/tasks/%2E%2E", identity),
        ("POST", "/v1/tasks/%2E%2E/retry", identity | {"fresh": "true"}),
    ]


def test_an_unknown_task_is_none():
    assert Client().get("nobody") is None


def test_signals_and_early_cancels_are_records(service):
    Client().signal("t", "yes", {"by": 1}, ordering_key="k")
    Client().send_cancel("t", ordering_key="k")
    identity = {"id": "t", "tenant": "default", "orderingKey": "k"}
    assert service.records == [
        identity | {"op": "signal", "signal": "yes", "payload": {"by": 1}},
        identity | {"op": "cancel"},
    ]


def test_a_list_fetches_a_page_when_it_is_reached_and_goes_past_an_empty_one(service):
    answer_with(
        service,
        (200, {"tasks": [task_json("a")], "cursor": "1"}),
        (200, {"tasks": [], "cursor": "2"}),
        (200, {"tasks": [task_json("b")], "cursor": None}),
    )
    tasks = Client().list(state=["dead", "expired"], since=NEW_YEAR)
    assert (next(tasks).id, len(service.calls)) == ("a", 1)
    assert [task.id for task in tasks] == ["b"]
    assert service.calls[2].query == {
        "state": "dead,expired",
        "from": "2040-01-01T00:00:00Z",
        "limit": "1000",
        "cursor": "2",
    }


def test_bulk_follows_its_cursor_within_the_clients_tenant(service):
    answer_with(service, (200, {"count": 10_000, "cursor": "c"}), (200, {"count": 5}))
    assert Client(tenant="acme").bulk("cancel", pool="p") == 10_005
    assert service.calls[1].json["filter"] == {"tenant": "acme", "pool": "p"}
    assert service.calls[1].json["cursor"] == "c"


@pytest.mark.parametrize(
    ("action", "filter"), [("cancel", {}), ("cancel", {"pool": None}), ("retry", {"pool": "p"})]
)
def test_a_bulk_call_that_would_take_too_much_is_refused(service, action, filter):
    with pytest.raises(ValueError, match="give"):
        Client().bulk(action, **filter)
    assert service.calls == []


def test_a_schedule_is_saved_the_same_each_time(service, charge):
    service.intercept = lambda call: (200, {"id": "s", "tenant": "acme", "paused": False})
    for _ in range(2):
        charge.schedule("s", Charge(Decimal(1)), every="1h", start_at=NEW_YEAR)
    first, second = service.calls
    assert (first.method, first.path, first.query) == ("PUT", "/v1/schedules/s", {"tenant": "acme"})
    assert first.json["every"] == "3600000ms"
    assert first.json["task"]["pool"] == "billing"
    assert first.body == second.body


def test_a_repeated_run_of_a_schedule_names_the_same_time(service):
    answer_with(service, HANG_UP, (200, {"run": "s@1", "tenant": "default", "task": {}}))
    assert Client().schedules.run("s").id == "s@1"
    assert service.calls[0].query["at"] == service.calls[1].query["at"]


def test_async_calls_leave_their_loop_free(service, charge):
    async def main():
        loop = asyncio.get_running_loop()

        def answer_once_the_loop_has_turned(call):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop).result()
            if call.path == "/v1/tasks" and call.method == "GET":
                return 200, {"tasks": [task_json("listed")], "cursor": None}
            return (200, task_json(result={"cents": 7})) if call.method == "GET" else None

        service.intercept = answer_once_the_loop_has_turned
        handles = await charge.submit_many_async([Charge(Decimal(7))] * 20)
        results = await asyncio.gather(*(handle.result() for handle in handles))
        return results, [task.id async for task in AsyncClient().list()]

    assert asyncio.run(main()) == ([Charge(Decimal(7))] * 20, ["listed"])
