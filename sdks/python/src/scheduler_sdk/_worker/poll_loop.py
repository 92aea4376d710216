"""Keeps one poll open, which fetches a worker's tasks and is its heartbeat."""

from __future__ import annotations

import contextlib
import json
import logging
import threading
import time
from typing import Any

from .._errors import SchedulerError
from .._forms import to_seconds
from .._handling.result import Result
from .._transport.messages import Request, target
from .._transport.waiting import BLOCKING, finish
from .held import STOPPED, Execution, Held
from .outage import Outage
from .result_sender import ResultSender
from .settings import Settings
from .slots import Slots
from .tempo import Tempo
from .threads import start_thread

log = logging.getLogger("scheduler_sdk")

_LONGEST_WAIT_SECONDS = 5
_IDLE_PACE_SECONDS = 0.01
_NO_SLOT = Result("released", error="the worker took it ahead, and no slot came free in time")
_DRAINING = Result("released", error="the worker is shutting down")
_CUT_OFF = Result("released", error="the worker was cut off from the service")
_UNLISTABLE = Result("released", error="a proxy refuses polls that list so many attempts")


class PollLoop:
    def __init__(
        self,
        settings: Settings,
        pool: str,
        name: str,
        held: Held,
        slots: Slots,
        results: ResultSender,
        tempo: Tempo,
    ) -> None:
        self._settings = settings
        self._pool = pool
        self._name = name
        self._held = held
        self._slots = slots
        self._results = results
        self._tempo = tempo
        self._target = target("pools", pool, "poll")
        self._lock = threading.RLock()
        # It starts from the clock, so a process that restarts under its old name is not outdated.
        self._sequence = time.time_ns() // 1_000
        self._open_polls = 0
        self._usable_slots = settings.slots
        self._listed = 0
        self._cramped = False
        self._ever_took_ahead = False
        self._lease_seconds = 20.0
        # When the last answered poll was sent. The service's lease cannot have begun earlier.
        self._heard_at = time.monotonic()
        self._left = False
        self.outage = Outage("Polling")
        self.registered = False
        self.draining = False
        self.asking_for_work = False
        """Whether a poll that offered slots is still open, and so may yet bring tasks."""

    @property
    def lease_has_run_out(self) -> bool:
        return time.monotonic() - self._heard_at > self._lease_seconds

    def run(self) -> None:
        """Polls until the worker has left. Raises if the service refuses it from the start."""
        failures = hasty = 0
        while not self._left:
            began = time.monotonic()
            try:
                got_tasks = self._poll_for_work()
            except SchedulerError as error:
                # A wrong token or URL shows at once. A later refusal may be from one instance
                # that is being upgraded.
                lasting = 0 < error.status < 500 and error.status not in (408, 409, 429)
                if lasting and not self.registered:
                    raise
                self._tempo.poll_failed()
                if not self._left:
                    self.outage.failed(error)
                    failures += 1
                    time.sleep(self._settings.transport.pause_after(failures))
                continue
            failures = 0
            # A service that does not hold polls, as for a retired worker, must not make this spin.
            quick = time.monotonic() - began < _IDLE_PACE_SECONDS
            hasty = hasty + 1 if quick and not got_tasks else 0
            if hasty >= 3:
                time.sleep(_IDLE_PACE_SECONDS)

    def drain(self) -> None:
        """Asks for no more work."""
        with self._lock:
            self.draining = True
        if self.asking_for_work:
            start_thread("drain", self._end_open_poll)

    def leave(self) -> None:
        """Says goodbye. If that is lost, the service notices at the end of the lease."""
        with self._lock:
            self._left = True
            goodbye, _ = self._request(0, 0, leaving=True)
        try:
            if self.registered:
                finish(self._settings.transport.call(goodbye, BLOCKING))
        except SchedulerError as error:
            log.info("Could not say goodbye: %s", error)

    def tick(self, now: float) -> None:
        if self._is_cut_off():
            for execution in self._held.unfinished():
                execution.stop(_CUT_OFF)
        if self._ever_took_ahead and (stuck := self._slots.take_stuck(now)):
            self._tempo.overreached(now)
            if not start_thread("hand-back", lambda: self._hand_back(stuck)):
                self._hand_back(stuck)

    def _hand_back(self, stuck: list[Execution]) -> None:
        # The open poll still asks for tasks ahead, and would bring these back.
        self._end_open_poll()
        for execution in stuck:
            self._results.add(execution, _NO_SLOT)

    def _end_open_poll(self) -> None:
        """Ends it with a newer one. Dropping its connection could lose a reply with tasks."""
        with contextlib.suppress(SchedulerError):
            self._exchange(*self._request(0, 0))

    def _is_cut_off(self) -> bool:
        """The last quarter of the lease is the handlers' time to stop in."""
        unheard_seconds = time.monotonic() - self._heard_at
        return self._settings.stop_when_cut_off and unheard_seconds > self._lease_seconds * 0.75

    def _poll_for_work(self) -> bool:
        with self._lock:
            if self._left:
                return False
            self.asking_for_work = not self.draining
            # The first poll learns the lease. Later, two waits must fit well before the cut-off.
            wait = min(_LONGEST_WAIT_SECONDS, self._lease_seconds / 5) if self.registered else 0
            poll = self._request(0 if self.draining else self._usable_slots, wait)
        try:
            return self._exchange(*poll)
        finally:
            self.asking_for_work = False

    def _exchange(self, request: Request, sequence: int) -> bool:
        try:
            return self._send_and_obey(request, sequence)
        finally:
            with self._lock:
                self._open_polls -= 1

    def _send_and_obey(self, request: Request, sequence: int) -> bool:
        sent_at = time.monotonic()
        reply = finish(self._settings.transport.call_once(request, BLOCKING))
        if reply.status == 409 and sequence < self._sequence:
            return False  # A later poll of this worker has overtaken it.
        if reply.status == 413:
            self._hold_fewer_attempts()
        work = reply.json()
        if not isinstance(work.get("tasks"), list):
            raise SchedulerError(0, "the reply to a poll has no tasks; is this the service's URL?")
        self._obey(work, len(reply.body), sent_at)
        return bool(work["tasks"])

    def _hold_fewer_attempts(self) -> None:
        """A poll must list every attempt, so it cannot be split. The worker takes fewer instead.

        If too few end by themselves within half the lease, it hands the newest back, because it
        would otherwise lose them all while they still run.
        """
        with self._lock:
            self._cramped = True
            if self._listed < 2:
                return
            # A longer list holds attempts that were taken before the slots were last lowered.
            if self._listed <= self._usable_slots:
                self._usable_slots = self._listed // 2
                log.warning(
                    "A proxy refused a poll that listed %d attempts, so worker %s uses only %d"
                    " slots until it restarts; raise the proxy's limit on a request's size",
                    self._listed,
                    self._name,
                    self._usable_slots,
                )
            if time.monotonic() - self._heard_at > self._lease_seconds / 2:
                for execution in self._held.unanswered()[self._usable_slots :]:
                    execution.stop(_UNLISTABLE)

    def _obey(self, work: dict[str, Any], reply_bytes: int, sent_at: float) -> None:
        with self._lock:
            with contextlib.suppress(ValueError):
                self._lease_seconds = to_seconds("lease", work.get("lease", "")) or 20.0
            self._heard_at = max(self._heard_at, sent_at)
            self.outage.ended()
            if not self.registered:
                self.registered = True
                slots = self._settings.slots
                log.info(
                    "Worker %s serves the pool %s with %d slots", self._name, self._pool, slots
                )
            self._tempo.heard(work, reply_bytes, time.monotonic())
            admitted = self._held.admit(work["tasks"])
            self._held.stop(work.get("cancel") or (), STOPPED)
            if self.draining or self._is_cut_off():
                for execution in admitted:
                    self._results.add(execution, _DRAINING if self.draining else _CUT_OFF)
            elif admitted:
                self._slots.start(admitted)
            if work.get("retire") and not self.draining:
                log.info("The service has retired worker %s", self._name)
                self.draining = True

    def _request(
        self, slots: int, wait_seconds: float, leaving: bool = False
    ) -> tuple[Request, int]:
        """The next poll, which counts as open from now on, and its sequence number."""
        with self._lock:
            sequence = self._sequence = self._sequence + 1
            running = self._held.tokens_for_poll(self._open_polls > 0)
            self._open_polls += 1
            self._listed = len(running)
            body = {
                "worker": self._name,
                "slots": slots,
                "types": list(self._settings.handlers),
                "running": running,
                "wait": f"{int(wait_seconds * 1000)}ms",
                "sequence": sequence,
            }
            ahead = self._tempo.ahead(len(running), time.monotonic())
            if ahead and slots and not self._cramped:
                body["ahead"] = ahead
                self._ever_took_ahead = True
            if leaving:
                body["leaving"] = True
        # Short enough to get from a frozen instance to another within the lease.
        grace_seconds = max(2, min(10, self._lease_seconds / 4))
        text = json.dumps(body, separators=(",", ":"))
        return Request("POST", self._target, text.encode(), wait_seconds + grace_seconds), sequence
