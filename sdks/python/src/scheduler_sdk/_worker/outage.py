from __future__ import annotations

import logging
import time

log = logging.getLogger("scheduler_sdk")

_REMINDER_SECONDS = 60


class Outage:
    """Logs a run of failed calls when it starts, once a minute, and when it ends."""

    def __init__(self, activity: str) -> None:
        self._activity = activity
        self._logged_at = 0.0
        self.cause: str | None = None

    def failed(self, cause: object) -> None:
        now = time.monotonic()
        if self.cause is None or now - self._logged_at > _REMINDER_SECONDS:
            log.warning("%s failed, and will be tried again: %s", self._activity, cause)
            self._logged_at = now
        self.cause = str(cause)

    def ended(self) -> None:
        if self.cause is not None:
            log.info("%s works again", self._activity)
            self.cause = None
