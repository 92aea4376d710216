"""How a worker starts and ends, embedded and from the command line."""

import asyncio
import os
import signal
import threading

import pytest

from mock_service import HANG_UP, PATIENCE, until
from scheduler_sdk import SchedulerError, Task, Worker
from scheduler_sdk._worker import lifecycle
from scheduler_sdk._worker.slots import Slots


@pytest.fixture
def app(app):
    app.task("quick")(lambda ctx: "done")
    return app


def await_progress(service, token):
    return until(lambda: [r for r in service.reports if r["token"] == token])[0]["progress"]


def test_no_task_is_taken_before_the_start(service, app):
    token = service.offer("quick")
    worker = Worker(app)
    assert (worker.health().state, bool(worker.health()), service.calls) == ("new", False, [])
    with worker:
        service.result(token)
        assert worker.health().ready
    assert worker.health().state == "stopped"


def test_a_refused_first_poll_ends_the_worker_and_health_says_so(service, app, start):
    service.intercept = lambda call: (401, {"detail": "the token is unknown"})
    worker = start(app)
    with pytest.raises(SchedulerError, match="the token is unknown"):
        worker.wait(PATIENCE)
    assert (worker.health().alive, worker.health().detail) == (False, "the token is unknown")


def test_a_later_refusal_is_tried_again(service, app, start):
    start(app)
    service.run("quick")
    refusals = [(403, {"detail": "no"}), (409, {"detail": "no"})]
    service.intercept = lambda call: refusals.pop() if call.is_poll and refusals else None
    until(lambda: not refusals)
    assert service.run("quick")["result"] == "done"


def test_a_worker_whose_poll_thread_dies_ends_and_health_says_so(service, app, start, monkeypatch):
    def break_down(*_):
        raise MemoryError("no room")

    monkeypatch.setattr(Slots, "start", break_down)
    monkeypatch.setattr(lifecycle, "STOP_GRACE_SECONDS", 0)
    token = service.offer("quick")
    worker = start(app, report_timeout=PATIENCE)
    with pytest.raises(RuntimeError, match="the worker failed: no room"):
        worker.wait(PATIENCE)
    assert worker.health().state == "failed"
    assert service.result(token)["outcome"] == "released"


def test_a_worker_whose_event_loop_is_closed_ends_and_health_says_so(app):
    @app.task
    async def yielding(ctx):
        return None

    loop = asyncio.new_event_loop()
    worker = Worker(app).start(loop)
    loop.close()
    with pytest.raises(RuntimeError, match="event loop"):
        worker.wait(PATIENCE)
    assert not worker.health()


def test_an_embedded_worker_runs_and_drains_on_the_applications_loop(service, app):
    async def main():
        loop, begun = asyncio.get_running_loop(), asyncio.Event()

        @app.task
        async def yielding(ctx):
            begun.set()
            await asyncio.to_thread(until, lambda: worker.health().state == "draining")
            return asyncio.get_running_loop() is loop

        async with Worker(app) as worker:
            token = service.offer("yielding")
            await begun.wait()
        return service.ends(token)

    assert [report["result"] for report in asyncio.run(main())] == [True]


def test_a_drain_polls_on_lets_handlers_submit_and_says_goodbye_last(service, app, start):
    begun, gate = threading.Event(), threading.Event()

    @app.task
    def slow(ctx):
        begun.set()
        gate.wait(PATIENCE)
        app.client.submit(Task("follow-up"))

    worker = start(app, report_timeout=PATIENCE)
    token = service.offer("slow")
    assert begun.wait(PATIENCE)
    worker.drain()
    until(lambda: sum((p["slots"], p["running"]) == (0, [token]) for p in service.polls) >= 3)
    gate.set()
    assert worker.wait(PATIENCE)
    assert service.result(token)["outcome"] == "succeeded"
    assert [record["type"] for record in service.records] == ["follow-up"]
    last = max(service.polls, key=lambda poll: poll["sequence"])
    assert (last["leaving"], last["running"]) == (True, [])


def test_a_drain_is_bounded_even_if_a_handler_does_not_stop(service, app, start, monkeypatch):
    monkeypatch.setattr(lifecycle, "STOP_GRACE_SECONDS", 0.05)
    begun, gate = threading.Barrier(3), threading.Event()
    app.task("deaf")(lambda ctx: (begun.wait(), gate.wait()))
    app.task("listening")(lambda ctx: (begun.wait(), ctx.pause("1h")))
    worker = start(app, drain_timeout=0, report_timeout=PATIENCE)
    tokens = [service.offer("deaf"), service.offer("listening")]
    begun.wait(PATIENCE)
    worker.stop()
    gate.set()
    assert [service.ends(token)[0]["outcome"] for token in tokens] == ["released"] * 2


def test_a_drain_is_bounded_while_the_service_is_away(service, app, start, caplog):
    service.intercept = lambda call: HANG_UP if call.is_report else None
    worker = start(app, report_timeout=0.1)
    service.offer("quick")
    until(lambda: any(call.is_report for call in service.calls))
    service.intercept = lambda call: HANG_UP
    worker.drain()
    assert worker.wait(PATIENCE)
    assert "Leaving 1 attempts unreported" in caplog.text


def test_a_retired_worker_leaves(service, app, start):
    worker = start(app)
    service.tell_to_retire()
    assert worker.wait(PATIENCE)
    assert any(poll.get("leaving") for poll in service.polls)


def test_a_handler_may_stop_its_own_worker(service, app, start):
    app.task("last")(lambda ctx: worker.stop())
    worker = start(app)
    assert service.run("last")["outcome"] == "succeeded"
    assert worker.wait(PATIENCE)


def test_on_result_may_stop_its_own_worker(service, app, start):
    worker = start(app, on_result=lambda end: worker.stop(), report_timeout=2 * PATIENCE)
    service.offer("quick")
    assert worker.wait(PATIENCE)


@pytest.mark.parametrize(
    ("type", "number"), [("wait_for_file", signal.SIGTERM), ("wait_in_process", signal.SIGINT)]
)
def test_the_command_drains_on_a_signal_to_its_group(service, python, tmp_path, type, number):
    token = service.offer(type, str(tmp_path / "go"))
    process = python("-m", "scheduler_sdk", "sample_app:app", "--pool", "p", "--slots", "2")
    await_progress(service, token)
    os.killpg(process.pid, number)
    until(lambda: service.polls[-1]["slots"] == 0)
    (tmp_path / "go").touch()
    assert process.wait(PATIENCE) == 0
    assert service.result(token)["result"] == "seen"


def test_a_second_signal_hands_tasks_back(service, python, tmp_path):
    token = service.offer("wait_for_file", str(tmp_path / "never"))
    process = python("-m", "scheduler_sdk", "sample_app")
    await_progress(service, token)
    process.terminate()
    until(lambda: service.polls[-1]["slots"] == 0)
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert service.result(token)["outcome"] == "released"


@pytest.mark.parametrize(
    ("place", "status", "message"),
    [
        ("sample_app", 1, "refused the worker: the token is unknown"),
        ("sample_app:other", 2, "sample_app has no App named other"),
        ("no_such_module", 2, "there is no module no_such_module"),
    ],
)
def test_the_command_says_why_it_cannot_run(service, python, place, status, message):
    service.intercept = lambda call: (401, {"detail": "the token is unknown"})
    process = python("-m", "scheduler_sdk", place)
    assert message in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == status


FORGETFUL = """
import threading, time
from scheduler_sdk import App, Worker

app, begun = App(), threading.Event()

@app.task
def slow(ctx):
    begun.set()
    while worker.health().state != "draining":
        time.sleep(0.01)

worker = Worker(app)
worker.start()
begun.wait()
"""


def test_a_program_that_ends_without_stopping_its_worker_drains_it(service, python):
    token = service.offer("slow")
    assert python("-c", FORGETFUL).wait(PATIENCE) == 0
    assert [report["outcome"] for report in service.ends(token)] == ["succeeded"]
