"""What runs in a handler's process.

Handlers run on the main thread, where a signal can interrupt them. A second thread listens to the
worker, which sends an assignment, "stop" or "exit".
"""

from __future__ import annotations

import asyncio
import contextvars
import importlib
import os
import queue
import signal
import sys
import threading
from typing import Any

from .._errors import Stopped
from .._handling.attempt import Attempt
from .._handling.calls import ServiceCalls
from .._handling.handler import Handler
from .._handling.result import Result
from .._transport.address import Access
from .._transport.transport import Transport
from .event_loop import run_cancellably

_Assignment = tuple[str, str, Attempt]


def serve(pipe: Any, access: Access) -> None:
    # Ctrl-C and some supervisors signal the whole process group, and the worker is then draining.
    for number in (signal.SIGINT, signal.SIGTERM):
        _pass_over(number)
    assignments: queue.SimpleQueue[_Assignment | None] = queue.SimpleQueue()
    calls = ServiceCalls(Transport(access))
    threading.Thread(target=_listen, args=(pipe, calls, assignments), daemon=True).start()
    loop = None
    while assignment := assignments.get():
        module, name, attempt = assignment
        handler: Handler = getattr(importlib.import_module(module), name)._handler
        if handler.is_async:
            loop = loop or asyncio.new_event_loop()
            result, _ = loop.run_until_complete(run_cancellably(handler, attempt))
        else:
            result = _run_interruptibly(handler, attempt)
        for stream in (sys.stdout, sys.stderr):
            if stream is not None:
                stream.flush()
        pipe.send(result)


def _pass_over(number: signal.Signals) -> None:
    """Ignores a signal in this process, but not in those that a handler starts from it."""
    own_process = os.getpid()

    def handle(*_: object) -> None:
        if os.getpid() != own_process:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    signal.signal(number, handle)


def _listen(
    pipe: Any, calls: ServiceCalls, assignments: queue.SimpleQueue[_Assignment | None]
) -> None:
    attempt = None
    try:
        while (message := pipe.recv()) != "exit":
            if message != "stop":
                module, name, fields = message
                attempt = Attempt(fields, calls)
                assignments.put((module, name, attempt))
            elif attempt is not None:
                attempt.stop()
    except (EOFError, OSError):
        # The worker has died. Its task will be given to another, and must not go on here too.
        os._exit(1)
    assignments.put(None)


def _run_interruptibly(handler: Handler, attempt: Attempt) -> Result:
    running = True

    def interrupt(*_: object) -> None:
        if running:
            attempt.raise_if_stopped()

    try:
        if hasattr(signal, "pthread_kill"):
            signal.signal(signal.SIGUSR1, interrupt)
            main_thread = threading.get_ident()
            attempt.on_stop(lambda: signal.pthread_kill(main_thread, signal.SIGUSR1))
        result, _ = contextvars.copy_context().run(handler.run, attempt)
        running = False
    except Stopped as stop:
        return Result("failed", error=str(stop))
    return result
