"""Runs handlers in processes, one attempt at a time in each. This is the worker's side."""

from __future__ import annotations

import contextlib
import multiprocessing
import multiprocessing.connection
import signal
import sys
import threading

from .._handling.attempt import Attempt
from .._handling.handler import Handler
from .._handling.result import Result
from .._transport.address import Access
from .process_main import serve

# How long a handler has to stop in, before its process is killed.
_GRACE_SECONDS = 2
_WATCH_SECONDS = 0.1


def check_importable(name: str, handler: Handler) -> None:
    function = handler.function
    found = getattr(sys.modules.get(function.__module__), function.__qualname__, None)
    if getattr(found, "_handler", None) is not handler:
        raise ValueError(
            f"{name} runs in a process, so it must be declared at the top level of a module"
        )


class Processes:
    """Starts processes as they are needed, and keeps them for the next attempt."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._lock = threading.Lock()
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []

    def run(self, handler: Handler, attempt: Attempt) -> Result:
        process = self._take()
        result = process.run(handler, attempt)
        # A handler that was interrupted may have left anything half done.
        if result is None or attempt.stopped:
            ending = self._discard(process)
            return result or Result("failed", error=f"the handler's process {ending}")
        with self._lock:
            self._idle.append(process)
        return result

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
            busy = self._all.difference(idle)
        for process in busy:
            process.kill()
        for process in idle:
            process.dismiss()
        for process in idle:
            self._discard(process)

    def _take(self) -> _Process:
        while True:
            with self._lock:
                process = self._idle.pop() if self._idle else None
            if process is None:
                process = _Process(self._access)
                with self._lock:
                    self._all.add(process)
                return process
            if process.is_alive():
                return process
            self._discard(process)

    def _discard(self, process: _Process) -> str:
        ending = process.end()
        with self._lock:
            self._all.discard(process)
        return ending


class _Process:
    def __init__(self, access: Access) -> None:
        # A fork would copy locks that the worker's other threads hold.
        spawner = multiprocessing.get_context("spawn")
        self._pipe, far_end = spawner.Pipe()
        self._process = spawner.Process(target=serve, args=(far_end, access), name="scheduler")
        with far_end:
            self._process.start()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, handler: Handler, attempt: Attempt) -> Result | None:
        """Gives None if the process has died, or did not stop when told to."""
        function = handler.function
        try:
            self._pipe.send((function.__module__, function.__qualname__, attempt.fields))
            while not self._pipe.poll(_WATCH_SECONDS):
                if attempt.stopped:
                    self._pipe.send("stop")
                    if self._pipe.poll(_GRACE_SECONDS):
                        break
                    self.kill()
                    return None
                # A process that the handler has forked may keep the pipe open.
                if not self.is_alive() and not self._pipe.poll():
                    return None
            result: Result = self._pipe.recv()
        except (EOFError, OSError):
            return None
        return result

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            self._pipe.send("exit")

    def kill(self) -> None:
        self._process.kill()

    def end(self) -> str:
        """Sees to it that the process is gone, and says how it went."""
        self.dismiss()
        self._process.join(_GRACE_SECONDS)
        self.kill()
        self._process.join()
        self._pipe.close()
        code = self._process.exitcode or 0
        if code >= 0:
            return f"exited with status {code}"
        names = {each.value: each.name for each in signal.Signals}
        return f"was killed by {names.get(-code, f'signal {-code}')}"
