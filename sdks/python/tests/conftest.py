import os
import subprocess
import sys
from pathlib import Path

import pytest

from mock_service import MockService
from scheduler_sdk import App, Worker
from scheduler_sdk.testing.fixture import scheduler  # noqa: F401

TESTS = Path(__file__).parent


@pytest.fixture
def new_service():
    made = []

    def make(**options):
        made.append(MockService(**options))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture(autouse=True)
def service(new_service, monkeypatch):
    """Every test has one, so that none can reach a real service through the environment."""
    mock = new_service()
    monkeypatch.setenv("SCHEDULER_URL", mock.url)
    monkeypatch.delenv("SCHEDULER_TOKEN", raising=False)
    monkeypatch.delenv("SCHEDULER_CA_FILE", raising=False)
    return mock


@pytest.fixture
def app():
    return App()


@pytest.fixture
def start(service):
    """Starts a worker, which is stopped after the test."""
    workers = []

    def start_worker(app, **options):
        workers.append(Worker(app, **{"report_timeout": 1, **options}).start())
        return workers[-1]

    yield start_worker
    for worker in workers:
        worker.stop(0)


@pytest.fixture
def python(service):
    """Starts Python with these arguments. It is killed after the test, if it still runs."""
    processes = []

    def start_python(*arguments):
        path = os.pathsep.join([str(TESTS.parent / "src"), str(TESTS)])
        process = subprocess.Popen(
            [sys.executable, *arguments],
            env={**os.environ, "PYTHONPATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        processes.append(process)
        return process

    yield start_python
    for process in processes:
        process.kill()
        process.wait()
        process.stdout.close()
        process.stderr.close()
