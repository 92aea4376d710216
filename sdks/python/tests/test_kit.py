import asyncio
import sys
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

import pytest

from scheduler_sdk import (
    Client,
    FatalError,
    HoldError,
    Retry,
    SchedulerError,
    Task,
    TaskFailedError,
    Worker,
)
from scheduler_sdk.testing import FakeScheduler


@dataclass
class Mail:
    to: str


@pytest.fixture
def ran():
    return []


@pytest.fixture
def note(app, ran):
    @app.task
    def note(ctx, text: str) -> str:
        ran.append(text)
        if text == "bad":
            raise FatalError("it is bad")
        return text.upper()

    return note


def test_submits_of_any_client_are_recorded_and_neither_sent_nor_run(scheduler, service, app, ran):
    @app.task(pool="mail")
    def send(ctx, mail: Mail):
        ran.append(mail)

    send.submit(Mail("a"), delay="1h", id="one")
    Client().submit(Task("other", {"n": 1}))
    [mail] = scheduler.submitted(send)
    assert (mail.id, mail.pool, mail.run_at) == ("one", "mail", scheduler.now + timedelta(hours=1))
    assert scheduler.payloads(send) == [Mail("a")]
    assert [each.payload for each in scheduler.submitted()] == [{"to": "a"}, {"n": 1}]
    assert (service.calls, ran) == ([], [])


def test_clients_reach_the_service_again_afterwards(service, note):
    start = datetime(2040, 1, 1, tzinfo=timezone.utc)
    with FakeScheduler(now=start) as scheduler:
        note.submit("fake")
        assert scheduler.now == start
    note.submit("real")
    assert [record["payload"] for record in service.records] == ["real"]


def test_tasks_run_at_their_time_by_priority_and_once_per_id(scheduler, note, ran):
    note.submit("later", delay="1h")
    note.submit("low", id="same")
    note.submit("duplicate", id="same")
    note.submit("high", priority=9)
    scheduler.advance("59m")
    assert ran == ["high", "low"]
    scheduler.advance("1m")
    assert ran == ["high", "low", "later"]


def test_retries_back_off_and_the_last_error_is_the_cause(scheduler, app):
    start, times = scheduler.now, []

    @app.task(retry=Retry(4, backoff="1m", max_backoff="3m"))
    def broken(ctx):
        times.append((ctx.attempt, (scheduler.now - start) // timedelta(minutes=1)))
        raise KeyError("gone")

    with pytest.raises(TaskFailedError, match="is dead: KeyError") as failure:
        scheduler.run(broken)
    assert times == [(1, 0), (2, 1), (3, 3), (4, 6)]
    assert isinstance(failure.value.__cause__, KeyError)


def test_a_hold_uses_no_attempt(scheduler, app):
    start = scheduler.now

    @app.task(retry=Retry(1))
    def throttled(ctx):
        if scheduler.now == start:
            raise HoldError("slow down", "tenant", "5m")
        return ctx.attempt

    assert scheduler.run(throttled) == 1
    assert scheduler.now - start == timedelta(minutes=5)


def test_an_ordering_key_is_held_through_a_sleep(scheduler, app, note, ran):
    @app.task
    def slow(ctx):
        ctx.sleep("nap", "1d")
        ran.append("first")

    slow.submit(ordering_key="k")
    second = note.submit("second", ordering_key="k", priority=9)
    assert "behind task" in second.why()
    scheduler.run_all()
    assert ran == ["first", "second"]


def test_a_whole_flow_runs_with_its_sleeps_skipped(scheduler, app, note, ran):
    start = scheduler.now

    @app.task
    async def middle(ctx, texts: list[str]) -> str:
        await ctx.sleep_until("noon", start + timedelta(days=30))
        return "".join([each async for each in (await ctx.map("all", note, texts)).results()])

    @app.task
    def flow(ctx) -> list[str]:
        ctx.step("once", ran.append, "step")
        ctx.progress("begun")
        return [ctx.child("middle", middle, ["a", "b"]), ctx.child("last", note, "c")]

    assert scheduler.run(flow, pool="p") == ["AB", "C"]
    assert ran == ["step", "a", "b", "c"]
    assert scheduler.now - start == timedelta(days=30)
    assert {task.pool for task in scheduler.tasks(note)} == {"p"}
    assert scheduler.tasks(flow)[0].progress == "begun"


def test_more_children_than_a_page_come_back_in_order(scheduler, app):
    double = app.task("double")(lambda ctx, number: number * 2)
    flow = app.task("flow")(lambda ctx: list(ctx.map("all", double, range(1_100)).results()))
    assert scheduler.run(flow) == list(range(0, 2_200, 2))


def test_children_of_different_types_keep_their_own_results(scheduler, app, note):
    remote = app.declare("remote", Mail, Mail)
    scheduler.stub(remote, lambda ctx, mail: Mail(mail.to * 2))

    @app.task
    def flow(ctx):
        first, second, third = ctx.children(
            "all", [remote.task(Mail("a")), note.task("b"), note.task("bad")]
        )
        return [first.result.to, second.result, third.error]

    assert scheduler.run(flow) == ["aa", "B", "it is bad"]


def test_a_retry_of_a_flow_runs_only_its_failed_children_and_a_fresh_one_all(
    scheduler, app, note, ran
):
    flow = app.task("flow")(lambda ctx: list(ctx.map("all", note, ["ok", "bad"]).results()))
    handle = flow.submit()
    with pytest.raises(TaskFailedError, match=r"1 of the children did not .* dead: it is bad"):
        handle.result()
    handle.retry()
    handle.wait()
    assert ran == ["ok", "bad", "bad"]
    handle.retry(fresh=True)
    handle.wait()
    assert ran[3:] == ["ok", "bad"]


def test_a_waits_time_or_a_cancel_takes_the_open_children(scheduler, app, note, ran):
    @app.task
    def flow(ctx):
        return ctx.map("all", note, ["late"], within="1h", delay="2h").timed_out

    assert scheduler.run(flow) is True
    handle = flow.submit()
    scheduler.advance()
    assert handle.cancel().state == "cancelled"
    scheduler.run_all()
    assert ([task.state for task in scheduler.tasks(note)], ran) == (["cancelled"] * 2, [])


def test_dependencies_give_their_results_or_cancel_the_task(scheduler, app, note):
    join = app.task("join")(lambda ctx: "".join(ctx.dependencies(note).results()))
    joined = join.submit(after=["b", note.submit("a", ordering_key="k")])
    note.submit("b", id="b", delay="1h")
    assert joined.result() == "BA"
    assert join.submit().result() == ""
    assert join.submit(after=[note.submit("bad")]).wait().state == "cancelled"


def test_a_signal_may_come_early_or_late_or_never(scheduler, app):
    @app.task
    def ask(ctx):
        answer = ctx.wait_for_signal("answer", "yes", "no", timeout="3d", payload=Mail)
        return f"{answer.name} from {answer.payload.to}" if answer else "silence"

    ask.handle("early").signal("no", Mail("a"))
    assert scheduler.run(ask, id="early") == "no from a"
    late = ask.submit()
    assert late.wait("2d").state == "suspended"
    late.signal("yes", Mail("b"))
    assert late.result() == "yes from b"
    assert scheduler.run(ask) == "silence"


def test_a_task_that_would_never_end_fails_the_test_and_says_why(scheduler, app):
    remote = app.declare("remote")
    with pytest.raises(AssertionError, match="waits for the signal go"):
        scheduler.run(app.task("ask")(lambda ctx: ctx.wait_for_signal("go")))
    with pytest.raises(AssertionError, match="remote has no handler"):
        scheduler.run(app.task("flow")(lambda ctx: ctx.child("one", remote)))


def test_replace_early_cancel_and_expiry(scheduler, note, ran):
    for revision, text in ((1, "first"), (3, "newest"), (2, "outdated")):
        note.submit(text, id="doc", replace=True, revision=revision, delay=30)
    scheduler.client.send_cancel("unwanted")
    note.submit("unwanted", id="unwanted")
    stranded = note.submit("stranded", after=["nobody"], expire_after="1h")
    assert stranded.wait().state == "expired"
    assert ran == ["newest"]


def test_a_pause_skips_the_clock_up_to_the_timeout(scheduler, app):
    slow = app.task("slow", timeout="1m", retry=Retry(1))(lambda ctx, length: ctx.pause(length))
    assert scheduler.run(slow, "59s") is None
    with pytest.raises(TaskFailedError, match="timed out"):
        scheduler.run(slow, "61s")


def test_lists_bulk_calls_and_refusals_work_as_on_the_service(scheduler, note):
    client = scheduler.client
    done = note.submit("now")
    note.submit_many(["a", "b"], delay="1h", pool="p")
    note.submit("c", delay="1h", ordering_key="k")
    done.wait()
    assert client.bulk("cancel", pool="p", dry_run=True) == client.bulk("cancel", pool="p") == 2
    client.cancel_all("k")
    assert len(list(client.list(state="cancelled"))) == 3
    with pytest.raises(SchedulerError, match="is succeeded") as refusal:
        done.cancel()
    assert refusal.value.status == 409


def test_a_schedule_is_kept_and_can_be_run(scheduler, app):
    report = app.task("report")(lambda ctx, kind: f"{kind} {ctx.scheduled_for}")
    report.schedule("nightly", "pdf", cron="0 3 * * *")
    schedules = app.client.schedules
    assert schedules.pause("nightly").paused
    assert [each.cron for each in schedules.list()] == ["0 3 * * *"]
    assert schedules.run("nightly").result() == f"pdf {scheduler.now}"
    schedules.delete("nightly")
    assert schedules.get("nightly") is None


def test_in_an_async_test_handlers_run_on_its_loop(scheduler, app):
    loops = []

    @app.task
    async def look(ctx, number: int) -> int:
        await asyncio.sleep(0)
        loops.append(asyncio.get_running_loop())
        return await ctx.step("same", asyncio.sleep, 0, number)

    async def main():
        handles = await look.submit_many_async([1, 2, 3])
        assert await asyncio.gather(*(handle.result() for handle in handles)) == [1, 2, 3]
        assert set(loops) == {asyncio.get_running_loop()}
        assert scheduler.run(look, 4) == 4

    asyncio.run(main())


def test_pytests_own_failure_passes_through_a_handler(scheduler, app):
    with pytest.raises(pytest.fail.Exception, match="must not run"):
        scheduler.run(app.task("never")(lambda ctx: pytest.fail("must not run")))


DECLARED_EARLY = """
from dataclasses import dataclass

@app.task
def early(ctx: OnlyForTypeCheckers, mail: Later) -> str:
    return mail.to

@dataclass
class Later:
    to: str
"""


def test_annotations_may_name_what_comes_later_or_only_a_type_checker_imports(scheduler, app):
    lazy = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    names = {"app": app, "__name__": __name__}
    exec(lazy + DECLARED_EARLY, names)
    assert scheduler.run(names["early"], {"to": "a"}) == "a"


def test_a_worker_that_the_code_under_test_starts_takes_no_real_task(scheduler, service, app):
    app.task("real")(lambda ctx: "done")
    service.offer("real")
    with Worker(app) as worker:
        assert worker.health().ready
        assert Client().submit(Task("real")).result() == "done"
    assert service.calls == []


def test_a_task_that_waits_for_itself_is_refused_with_its_whole_batch(scheduler):
    with pytest.raises(SchedulerError, match="names the task itself") as refusal:
        Client().submit_many([Task("t"), Task("t", id="loop", after=["loop"])])
    assert (refusal.value.status, scheduler.tasks()) == (400, [])
