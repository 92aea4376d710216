"""How a worker polls and reports, also when the way to the service is bad."""

import asyncio
import threading

import pytest

from mock_service import FREEZE, HANG_UP, PATIENCE, until
from scheduler_sdk import App
from scheduler_sdk._worker.tempo import Tempo


@pytest.fixture
def gate(start):
    """Holds handlers back. It opens before the workers are stopped."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def app(app, gate):
    app.task("echo")(lambda ctx, payload: payload)
    app.task("held")(lambda ctx: gate.wait())
    app.task("pause")(lambda ctx: ctx.pause("1h"))
    return app


def test_polls_name_the_worker_and_rise_in_sequence(service, app, start):
    worker = start(app, slots=3, pool="p")
    service.more_polls(3)
    first, second, third = service.polls[:3]
    assert service.calls[0].path == "/v1/pools/p/poll"
    assert (first["worker"], first["slots"], first["wait"]) == (worker.name, 3, "0ms")
    assert first["types"] == ["echo", "held", "pause"]
    assert first["sequence"] < second["sequence"] < third["sequence"]
    assert second["wait"] == "4000ms"


def test_it_serves_every_pool_that_the_app_declares(service, app, start):
    app.task("mail", pool="mail")(lambda ctx: None)
    start(app)
    until(lambda: len({poll["worker"] for poll in service.polls}) == 2)
    assert {call.path.split("/")[3] for call in service.calls} == {"default", "mail"}


def test_all_slots_are_used_at_once_by_both_kinds_of_handler(service, app, start):
    everyone = threading.Barrier(12)

    @app.task
    async def yielding(ctx):
        await asyncio.to_thread(everyone.wait, PATIENCE)

    app.task("blocking")(lambda ctx: everyone.wait(PATIENCE))
    tokens = [service.offer(type) for type in ["blocking"] * 10 + ["yielding"] * 2]
    start(app, slots=12)
    assert {service.result(token)["outcome"] for token in tokens} == {"succeeded"}


def test_a_flood_of_both_kinds_is_run_once_each(service, app, start):
    @app.task
    async def yielding(ctx, number):
        return number

    service.elastic = True
    for number in range(2_000):
        service.offer("echo" if number % 3 else "yielding", number)
    worker = start(app, slots=20, report_timeout=PATIENCE)
    until(lambda: len({report["token"] for report in service.reports}) == 2_000)
    worker.stop()
    # On a slow machine, some that were taken ahead are handed back.
    done = [report for report in service.reports if report["outcome"] != "released"]
    assert all(report["token"] == f"token-{report['result'] + 1}" for report in done)
    assert len(service.reports) == 2_000


@pytest.mark.parametrize("failure", [HANG_UP, (503, {}), (400, b""), "unavailable"])
def test_a_result_is_listed_and_sent_again_until_it_is_answered(service, app, start, failure):
    token = service.offer("echo", "whole")
    if failure == "unavailable":
        failure = 200, {"results": [{"token": token, "status": "unavailable"}]}
    service.intercept = lambda call: failure if call.is_report else None
    start(app)
    until(lambda: sum(token.encode() in call.body for call in service.calls if call.is_report) > 1)
    assert service.more_polls(1)[0]["running"] == [token]
    service.intercept = lambda call: None
    assert service.result(token)["result"] == "whole"
    until(lambda: service.polls[-1]["running"] == [])


def test_an_attempt_that_is_handed_out_twice_runs_once(service, app, start, gate):
    runs = []
    app.task("counted")(lambda ctx: runs.append(ctx.id) or gate.wait())
    worker = start(app)
    service.offer("counted", token="same")
    service.offer("counted", token="same")
    service.run("echo")
    gate.set()
    worker.stop()
    assert len(runs) == 1


def test_an_answered_attempt_is_known_until_every_open_poll_is_back(service, app, start, gate):
    worker = start(app, report_timeout=PATIENCE)
    token = service.offer("held")
    until(lambda: any(poll["running"] == [token] for poll in service.polls))
    listing = max(poll["sequence"] for poll in service.polls)
    left_out = threading.Event()

    def hand_out_again_once_overtaken(call):
        if not call.is_poll or call.json["sequence"] <= listing:
            return None
        if call.json["running"] or not call.json["slots"]:
            return None
        left_out.set()
        until(lambda: any(poll["slots"] == 0 for poll in service.polls))
        return 200, {"tasks": [{"token": token, "type": "held"}]}

    service.intercept = hand_out_again_once_overtaken
    gate.set()
    assert left_out.wait(PATIENCE)
    worker.stop()
    assert [report["outcome"] for report in service.ends(token)] == ["succeeded"]


def test_results_pass_a_request_that_hangs(service, app, start, gate):
    first = service.offer("echo")
    service.intercept = lambda call: (
        gate.wait() and None if call.is_report and f'"{first}"'.encode() in call.body else None
    )
    start(app)
    until(lambda: any(call.is_report for call in service.calls))
    service.run("echo")
    assert service.ends(first) == []


@pytest.mark.parametrize("refusal", [(413, b""), (400, b"<html>"), HANG_UP])
def test_results_that_a_proxy_refuses_together_are_split(service, app, start, refusal):
    def gather_then_refuse(call):
        if call.is_report and len(call.json["results"]) == 8:
            service.intercept = refuse_large
            return refusal
        return (503, {}) if call.is_report else None

    def refuse_large(call):
        return refusal if call.is_report and len(call.body) > 35_000 else None

    service.intercept = gather_then_refuse
    tokens = [service.offer("echo", "x" * 10_000) for _ in range(8)]
    start(app)
    assert [service.result(token)["result"] for token in tokens] == ["x" * 10_000] * 8


def test_a_result_that_a_proxy_refuses_alone_is_cut_with_its_true_size(service, app, start):
    service.intercept = lambda call: (413, b"") if len(call.body) > 2_000 else None
    start(app)
    report = service.run("echo", "x" * 100_000)
    assert report["outcome"] == "succeeded"
    assert report["result"].endswith("x… [cut: truncated from 100000 bytes, to pass a proxy]")


def test_a_poll_that_a_proxy_refuses_halves_the_slots_and_hands_back_the_newest(
    service, app, start
):
    service.lease = "200ms"
    service.intercept = lambda call: (
        (413, b"") if call.is_poll and len(call.json["running"]) > 2 else None
    )
    tokens = [service.offer("pause") for _ in range(4)]
    start(app, slots=4)
    assert {service.result(token)["outcome"] for token in tokens[2:]} == {"released"}
    until(lambda: (service.polls[-1]["slots"], service.polls[-1]["running"]) == (2, tokens[:2]))


def test_polls_move_on_from_a_frozen_instance_with_their_attempts(service, new_service, start):
    other = new_service()
    app = App([service.url, other.url])
    app.task("pause")(lambda ctx: ctx.pause("1h"))
    service.lease = "500ms"
    token = service.offer("pause")
    start(app)
    service.more_polls(2)
    service.intercept = lambda call: FREEZE
    assert until(lambda: other.polls)[0]["running"] == [token]


@pytest.mark.parametrize("type", ["blocking", "yielding"])
def test_polls_go_on_while_a_handler_keeps_the_cpu_or_its_loop_busy(service, app, start, type):
    def spin():
        wanted = len(service.calls) + 5
        while len(service.calls) < wanted:
            pass

    @app.task
    async def yielding(ctx):
        spin()

    app.task("blocking")(lambda ctx: spin())
    service.lease = "100ms"
    start(app)
    token = service.offer(type)
    assert service.result(token)["outcome"] == "succeeded"
    assert sum(poll["running"] == [token] for poll in service.polls) >= 4


def test_by_default_a_worker_that_is_cut_off_works_on(service, app, start):
    service.lease = "100ms"
    token = service.offer("pause")
    worker = start(app)
    service.more_polls(2)
    service.intercept = lambda call: HANG_UP if call.is_poll else None
    [health] = until(lambda: [h for h in [worker.health()] if h.state == "cut-off"])
    assert (health.alive, health.ready) == (True, False)
    service.intercept = lambda call: None
    until(lambda: worker.health().ready)
    assert service.ends(token) == []


def test_if_asked_to_a_worker_that_is_cut_off_hands_its_attempts_back(service, app, start):
    service.lease = "100ms"
    token = service.offer("pause")
    start(app, stop_when_cut_off=True)
    service.more_polls(2)
    service.intercept = lambda call: HANG_UP if call.is_poll else None
    report = service.result(token)
    assert report["outcome"] == "released"
    assert "cut off" in report["error"]


def test_tasks_taken_ahead_go_back_if_no_slot_comes_free(service, app, start, monkeypatch):
    monkeypatch.setattr(Tempo, "ahead", lambda *_: 1)
    running, ahead = service.offer("held"), service.offer("echo")
    start(app, slots=1)
    assert service.result(ahead)["outcome"] == "released"
    assert service.ends(running) == []


def busy_tempo(seconds=0.0001, elastic=True, task=None, reply_bytes=100):
    tempo = Tempo(slots=50, now=0)
    tempo.heard({"elastic": elastic, "tasks": [task or {}]}, reply_bytes, now=0)
    for _ in range(200):
        tempo.ran(seconds)
    return tempo


@pytest.mark.parametrize(
    ("tempo", "ahead", "unhurried"),
    [
        (busy_tempo(), 400, True),
        (busy_tempo(seconds=0.005), 50, True),
        (busy_tempo(seconds=0.05), 0, False),
        (busy_tempo(elastic=False), 0, False),
        (busy_tempo(task={"orderingKey": "k"}), 400, False),
        (busy_tempo(reply_bytes=1 << 20), 8, False),
    ],
)
def test_round_trips_are_saved_only_where_allowed_and_of_use(tempo, ahead, unhurried):
    assert (tempo.ahead(held=0, now=1), tempo.unhurried) == (ahead, unhurried)


@pytest.mark.parametrize("setback", [Tempo.poll_failed, lambda tempo: tempo.overreached(now=1)])
def test_nothing_is_taken_ahead_after_a_setback(setback):
    tempo = busy_tempo()
    setback(tempo)
    assert tempo.ahead(held=0, now=1) == 0
