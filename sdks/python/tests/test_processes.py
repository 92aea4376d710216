import os

import pytest

import sample_app
from mock_service import until
from scheduler_sdk import App, Worker
from scheduler_sdk._worker import processes


@pytest.fixture
def start_sample(start, monkeypatch):
    # The module outlives each test's service, so its app is given this test's address.
    monkeypatch.setattr(sample_app.app, "_link", App()._link)
    return lambda: start(sample_app.app)


def begin(service, type, payload=None):
    """Starts an attempt, and gives its token and the id of its process."""
    token = service.offer(type, payload)
    return token, until(lambda: [r for r in service.reports if r["token"] == token])[0]["progress"]


def exists(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


def test_a_process_stores_steps_is_used_again_and_ends_with_the_worker(service, start_sample):
    worker = start_sample()
    process_id = service.run("process_id")["result"]
    assert service.reports[0]["steps"] == {"id": process_id}
    assert service.run("process_id")["result"] == process_id != os.getpid()
    assert service.run("async_in_process", 0)["result"] == "slept"
    worker.stop()
    assert not exists(process_id)


def test_a_process_that_dies_fails_only_its_attempt(service, start_sample, tmp_path):
    start_sample()
    neighbour, _ = begin(service, "wait_in_process", str(tmp_path / "go"))
    report = service.run("crash")
    assert report["outcome"] == "failed"
    assert report["error"] == "the handler's process was killed by SIGKILL"
    (tmp_path / "go").touch()
    assert service.result(neighbour)["result"] == "seen"


def test_a_cancel_interrupts_a_busy_loop_and_lets_it_clean_up(service, start_sample, monkeypatch):
    monkeypatch.setattr(processes, "_GRACE_SECONDS", 30)
    start_sample()
    token, _ = begin(service, "spin")
    service.cancel(token)
    assert service.result(token)["error"] == "stopped at the service's request"
    assert any(report.get("progress") == "cleaned up" for report in service.reports)


def test_a_process_that_does_not_stop_is_killed(service, start_sample, monkeypatch):
    monkeypatch.setattr(processes, "_GRACE_SECONDS", 0.05)
    start_sample()
    token, process_id = begin(service, "deaf")
    service.cancel(token)
    assert service.result(token)["error"] == "stopped at the service's request"
    assert not exists(process_id)


def test_a_process_ends_when_its_worker_is_killed(service, python):
    worker = python("-m", "scheduler_sdk", "sample_app")
    begin(service, "deaf")
    worker.kill()
    # The output ends only when every process that shares it has gone.
    assert worker.communicate(timeout=30)[0] == ""


def test_a_handler_that_no_process_could_import_stops_the_start(app):
    app.task("local", process=True)(lambda ctx: None)
    with pytest.raises(ValueError, match="top level of a module"):
        Worker(app)
