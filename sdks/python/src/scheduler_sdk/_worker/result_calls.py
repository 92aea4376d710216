"""Makes the calls to `POST /v1/results` for one batch, and marks the attempts that are answered.

A proxy may refuse a body that the service would take. The batch is then split in halves until the
parts pass. A result that is refused on its own is cut shorter and shorter, with a note that says
so. A cut counts only once it is answered: the next delivery starts from the whole result.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .._errors import SchedulerError
from .._handling.result import Result
from .._json import byte_length, to_bytes
from .._transport.messages import Reply, Request
from .._transport.waiting import BLOCKING, finish
from .held import Execution
from .outage import Outage
from .settings import AttemptEnd, Settings
from .tempo import Tempo
from .threads import holds_up_drain

log = logging.getLogger("scheduler_sdk")

# About the room that the note of a cut takes.
_NOTE_BYTES = 128
_FLOW_REFUSED = Result(
    "fatal",
    error="its steps or its wait were refused, by a proxy for their size"
    " or by a service that has no flows",
)


class Report(NamedTuple):
    """What is sent for an attempt, which is its own result or a cut copy."""

    execution: Execution
    result: Result
    json: bytes

    @staticmethod
    def of(execution: Execution, result: Result) -> Report:
        return Report(execution, result, to_bytes(result.write(execution.attempt.token)))


class ResultCalls:
    def __init__(self, settings: Settings, tempo: Tempo) -> None:
        self._settings = settings
        self._tempo = tempo
        self._outage = Outage("Reporting results")

    def deliver(self, reports: list[Report]) -> None:
        """Tries once. The caller sends those that stay unanswered again."""
        try:
            if not self._send(reports):
                # If a request with no results is refused too, the results are not the cause.
                self._call([]).json()
                # The refusal may have been a passing one, which must not cost a result its end.
                if len(reports) > 1 or not self._send(reports):
                    self._send_smaller(reports)
        except SchedulerError as error:
            self._outage.failed(error)

    def _send_smaller(self, refused: list[Report]) -> None:
        if len(refused) == 1:
            self._send_cut(refused[0])
            return
        middle = len(refused) // 2
        for half in (refused[:middle], refused[middle:]):
            try:
                if not self._send(half):
                    self._send_smaller(half)
            except SchedulerError as error:
                # A proxy may hang up on one large result, which must not hold up those behind it.
                self._outage.failed(error)

    def _send_cut(self, refused: Report) -> None:
        execution = refused.execution
        for smaller in _ever_smaller(refused.result):
            if self._send([Report.of(execution, smaller)]):
                if execution.answered:
                    log.warning("The report of %s was refused whole, and is cut", execution.attempt)
                return
        self._outage.failed(f"a proxy refuses even the shortest report of {execution.attempt}")

    def _send(self, reports: list[Report]) -> bool:
        """Gives False if the body was refused, and raises if the call failed in any other way."""
        reply = self._call(reports)
        # The service's own refusal counts too, so a result that it cannot read holds up no other.
        if reply.status in (400, 413):
            return False
        by_token = {report.execution.attempt.token: report for report in reports}
        for receipt in reply.json().get("results") or ():
            status = receipt.get("status", "unavailable")
            if status != "unavailable" and (report := by_token.pop(receipt.get("token"), None)):
                if self._settings.on_result is not None:
                    self._tell(report, status == "accepted")
                # This comes last, so that the listener has heard of all when the worker has ended.
                report.execution.answered = True
        self._outage.ended()
        return True

    def _call(self, reports: list[Report]) -> Reply:
        end = b'],"unhurried":true}' if self._tempo.unhurried else b"]}"
        body = b'{"results":[' + b",".join([report.json for report in reports]) + end
        request = Request("POST", "/v1/results", body, divisible=len(reports) > 1)
        return finish(self._settings.transport.call_once(request, BLOCKING))

    def _tell(self, report: Report, accepted: bool) -> None:
        execution, result, _ = report
        task = execution.attempt.fields
        end = AttemptEnd(
            id=task["id"],
            tenant=task["tenant"],
            type=task["type"],
            attempt=task["attempt"],
            outcome=result.outcome,
            error=result.error,
            seconds=execution.seconds,
            accepted=accepted,
        )
        holds_up_drain.set(True)
        try:
            if self._settings.on_result is not None:
                self._settings.on_result(end)
        except Exception:
            log.warning("on_result failed for %s", execution.attempt, exc_info=True)


def _ever_smaller(result: Result) -> Iterator[Result]:
    if result.progress is not None:
        # The attempt's end is worth more than its progress.
        yield (result := replace(result, progress=None))
    size = byte_length(result.text)
    while size > 0:
        size = size // 2 if size > _NOTE_BYTES else 0
        yield result.cut(size, ", to pass a proxy")
    # Steps and children cannot be cut, and the task must not go on as if it had them.
    if result.steps or result.wait:
        yield _FLOW_REFUSED
