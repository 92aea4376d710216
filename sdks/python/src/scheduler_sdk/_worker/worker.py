from __future__ import annotations

import asyncio
import atexit
import contextlib
import os
import re
import secrets
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .._app import App
from .._errors import SchedulerError
from .._forms import Duration, check_name, to_seconds
from .._handling.handler import Handler
from .._transport import service
from .lifecycle import Lifecycle
from .processes import check_importable
from .settings import AttemptEnd, Settings
from .threads import holds_up_drain

DEFAULT_SLOTS = 8
_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Health:
    """A worker's condition. As a truth value it is `alive`."""

    state: Literal["new", "starting", "running", "cut-off", "draining", "stopped", "failed"]
    detail: str | None = None

    @property
    def alive(self) -> bool:
        """For a liveness probe. It holds while the service is away, as a restart would not help."""
        return self.state not in ("new", "stopped", "failed")

    @property
    def ready(self) -> bool:
        """Whether it takes tasks, and has heard from the service within the lease."""
        return self.state == "running"

    def __bool__(self) -> bool:
        return self.alive


class Worker:
    """Fetches an app's tasks, runs their handlers and reports the results.

    `run` makes it the whole program. To embed it, use `with`, `async with`, or `start` and `stop`.
    It takes no task before that, and keeps working while the service is away.

    Args:
        pool: One pool or several. By default, all that the app's types are declared in.
        slots: How many attempts run at once in each pool.
        name: A name that no other live worker has. By default it is made of host and process.
        drain_timeout: How long a drain lets handlers run before it stops them and hands their
            tasks back. By default there is no limit.
        report_timeout: How long a drained worker waits for an absent service to take its results.
        stop_when_cut_off: Whether to stop handlers once the service has been silent for three
            quarters of the lease. Then no task runs twice at once, but an outage restarts work.
        on_result: Told of each result that the service has answered. It must be quick.
    """

    def __init__(
        self,
        app: App,
        *,
        pool: str | Sequence[str] | None = None,
        slots: int = DEFAULT_SLOTS,
        name: str | None = None,
        drain_timeout: Duration | None = None,
        report_timeout: Duration = 30,
        stop_when_cut_off: bool = False,
        on_result: Callable[[AttemptEnd], object] | None = None,
    ) -> None:
        if slots < 1:
            raise ValueError("slots must be at least 1")
        self._app = app
        self._settings = Settings(
            transport=app._link.transport,
            handlers=_checked_handlers(app),
            slots=slots,
            drain_seconds=_optional_seconds("drain_timeout", drain_timeout),
            report_seconds=to_seconds("report_timeout", report_timeout),
            stop_when_cut_off=stop_when_cut_off,
            on_result=on_result,
        )
        pools = [pool] if isinstance(pool, str) else pool or [t.pool for t in app.types.values()]
        self.pools = tuple(dict.fromkeys(check_name("pool", each) for each in pools))
        self._given_name = None if name is None else check_name("name", name)
        self._name = self._given_name or _made_name()
        self._process = os.getpid()
        self._lifecycle: Lifecycle | None = None

    @property
    def name(self) -> str:
        """Its name in histories. With several pools, each one's position is added."""
        self._notice_fork()
        return self._name

    def run(self) -> None:
        """Works until SIGTERM, Ctrl-C or retirement, and drains. A second signal stops handlers.

        Raises `SchedulerError` if the service refuses its first poll, as for a wrong token.
        """
        lifecycle = self._prepare(None)
        with _draining_on_signals(lifecycle):
            self._launch(lifecycle)
            # A signal that the system gives to another thread does not end a wait on this one.
            while not self.wait(0.2):
                pass

    def start(self, loop: asyncio.AbstractEventLoop | None = None) -> Worker:
        """Begins to work in the background. Async handlers run on `loop`, or on one of its own."""
        self._launch(self._prepare(loop))
        return self

    def drain(self, timeout: Duration | None = None) -> None:
        """Takes no more tasks, and ends when it has finished those it holds. It does not wait."""
        if lifecycle := self._current():
            lifecycle.drain(_optional_seconds("timeout", timeout))

    def wait(self, timeout: Duration | None = None) -> bool:
        """Waits for the worker's end, and gives whether it came. Raises what made it fail."""
        lifecycle = self._current()
        if lifecycle is None:
            raise RuntimeError("the worker has not been started")
        if not lifecycle.ended.wait(_optional_seconds("timeout", timeout)):
            return False
        if isinstance(lifecycle.failure, SchedulerError):
            raise lifecycle.failure
        if lifecycle.failure is not None:
            raise RuntimeError(f"the worker failed: {lifecycle.failure}") from lifecycle.failure
        return True

    def stop(self, timeout: Duration | None = None) -> None:
        """Drains, and waits for the end. Called by a handler or `on_result`, it does not wait."""
        self.drain(timeout)
        if (lifecycle := self._current()) and not holds_up_drain.get():
            if lifecycle.is_on_handlers_loop():
                raise RuntimeError("stop would block the handlers' event loop; await stop_async")
            lifecycle.ended.wait()

    async def stop_async(self, timeout: Duration | None = None) -> None:
        """`stop`, while the event loop goes on running the handlers."""
        self.drain(timeout)
        if (lifecycle := self._current()) and not holds_up_drain.get():
            # Waiting on a thread of the loop's executor would take one that handlers may need.
            while not lifecycle.ended.is_set():  # noqa: ASYNC110
                await asyncio.sleep(_WATCH_SECONDS)

    def health(self) -> Health:
        lifecycle = self._current()
        if lifecycle is None:
            return Health("new")
        if lifecycle.failure is not None:
            return Health("failed", str(lifecycle.failure))
        if lifecycle.ended.is_set():
            return Health("stopped")
        polls = [pool.polls for pool in lifecycle.pools]
        cause = next((each.outage.cause for each in polls if each.outage.cause), None)
        if lifecycle.draining:
            return Health("draining", cause)
        if not all(each.registered for each in polls):
            return Health("starting", cause)
        cut_off = any(each.lease_has_run_out for each in polls)
        return Health("cut-off" if cut_off else "running", cause)

    def __enter__(self) -> Worker:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    async def __aenter__(self) -> Worker:
        return self.start(asyncio.get_running_loop())

    async def __aexit__(self, *_: object) -> None:
        await self.stop_async()

    def _prepare(self, loop: asyncio.AbstractEventLoop | None) -> Lifecycle:
        if self._current() is not None:
            raise RuntimeError("a worker can be started only once")
        names = {
            pool: self._name if len(self.pools) == 1 else f"{self._name[:120]}-{position}"
            for position, pool in enumerate(self.pools, 1)
        }
        if service.stand_in is not None:
            # The test kit runs the handlers. A poll would take the tasks of a real service.
            service.stand_in.include(self._app)
            names = {}
        self._lifecycle = Lifecycle(self._settings, names, loop)
        return self._lifecycle

    def _launch(self, lifecycle: Lifecycle) -> None:
        def run() -> None:
            try:
                lifecycle.run()
            finally:
                atexit.unregister(self.stop)

        # A program that ends without stopping its worker still finishes and reports its tasks.
        atexit.register(self.stop)
        threading.Thread(target=run, name="scheduler-worker", daemon=True).start()

    def _current(self) -> Lifecycle | None:
        self._notice_fork()
        return self._lifecycle

    def _notice_fork(self) -> None:
        """Threads do not survive a fork. In the child this is a new worker, yet to be started."""
        if self._process != os.getpid():
            self._process = os.getpid()
            self._lifecycle = None
            given = self._given_name
            self._name = f"{given[:110]}-{self._process}" if given else _made_name()


def _checked_handlers(app: App) -> dict[str, Handler]:
    """Finds at the start what would otherwise fail every task of a type."""
    handlers = {name: each._handler for name, each in app.types.items() if each._handler}
    if not handlers:
        raise ValueError("the app has no task types; import the modules that declare them")
    for name, handler in handlers.items():
        try:
            _ = handler.payload_shape
        except TypeError as error:
            raise TypeError(f"the payload of {name}: {error}") from None
        if handler.in_process:
            check_importable(name, handler)
    return handlers


def _optional_seconds(field: str, value: Duration | None) -> float | None:
    return None if value is None else max(0.0, to_seconds(field, value))


def _made_name() -> str:
    host = re.sub(r"[^A-Za-z0-9_-].*", "", socket.gethostname())[:64] or "worker"
    # A restarted container has the same host and process id.
    return f"{host}-{os.getpid()}-{secrets.token_hex(4)}"


@contextlib.contextmanager
def _draining_on_signals(lifecycle: Lifecycle) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    own_process = os.getpid()
    signalled = False

    def drain(number: int, _: object) -> None:
        nonlocal signalled
        if os.getpid() != own_process:
            # A process that a handler has forked inherits this, and must still end when told to.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        lifecycle.drain(0 if signalled else None)
        signalled = True

    before = {number: signal.signal(number, drain) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
