from __future__ import annotations

import math
from typing import Any

_WINDOW_SECONDS = 0.2
# Below this many attempts a second, round trips cost too little to save.
_BUSY_PER_SECOND = 100
_VERY_SHORT_SECONDS = 0.002
_SHORT_SECONDS = 0.010
_AHEAD_PER_SLOT = 8
# A worker with this many slots has enough in flight without any ahead.
_MOST_HELD = 500
_MOST_AHEAD_BYTES = 8 << 20
# Unhurried results take up to about this long, with the wait for the request before them.
_UNHURRIED_SECONDS = 0.25
# How long a slow handler or an ordering key is remembered.
_WARY_SECONDS = 10


class Tempo:
    """Judges by a worker's last attempts how it can save round trips, where its pool is elastic.

    While handlers are short it asks for tasks ahead, so that none waits for a poll. While it has
    room to spare, its results share the commits that start other tasks. It only estimates, so a
    count that two threads spoil does no harm, and it has no lock.
    """

    def __init__(self, slots: int, now: float) -> None:
        self._slots = slots
        self._window_began = now
        self._runs = 0
        self._run_seconds = 0.0
        self._task_bytes = 1
        self._per_second = 0.0
        self._wanted_ahead = 0
        self._elastic = False
        self._none_ahead_until = -math.inf
        self._hurry_until = -math.inf
        self.unhurried = False

    def ran(self, seconds: float) -> None:
        self._runs += 1
        self._run_seconds += seconds

    def heard(self, reply: dict[str, Any], reply_bytes: int, now: float) -> None:
        self._elastic = reply.get("elastic") is True
        self.unhurried &= self._elastic
        if tasks := reply["tasks"]:
            self._task_bytes = max(self._task_bytes, reply_bytes // len(tasks))
            if any(task.get("orderingKey") for task in tasks):
                # The next task of its key waits for its result, which must not queue behind others.
                self._hurry_until = now + _WARY_SECONDS
                self.unhurried = False

    def poll_failed(self) -> None:
        """The service may be another now, so nothing is allowed until it says so again."""
        self._elastic = self.unhurried = False

    def overreached(self, now: float) -> None:
        """Tasks that were held ahead had to be handed back."""
        self._none_ahead_until = now + _WARY_SECONDS

    def ahead(self, held: int, now: float) -> int:
        """How many tasks the next poll asks for beyond the slots, if it lists `held` attempts."""
        if now - self._window_began >= _WINDOW_SECONDS:
            self._close_window(now)
        ahead = self._wanted_ahead if self._elastic and now >= self._none_ahead_until else 0
        self.unhurried = (
            self._elastic
            and self._per_second >= _BUSY_PER_SECOND
            and now >= self._hurry_until
            and held + self._per_second * _UNHURRIED_SECONDS <= (self._slots + ahead) * 0.75
        )
        return ahead

    def _close_window(self, now: float) -> None:
        mean_seconds = self._run_seconds / max(1, self._runs)
        self._per_second = self._runs / (now - self._window_began)
        if self._per_second < _BUSY_PER_SECOND or mean_seconds > _SHORT_SECONDS:
            per_slot = 0
        else:
            per_slot = 1 if mean_seconds > _VERY_SHORT_SECONDS else _AHEAD_PER_SLOT
        self._wanted_ahead = min(
            per_slot * self._slots,
            max(0, _MOST_HELD - self._slots),
            _MOST_AHEAD_BYTES // self._task_bytes,
        )
        self._window_began, self._runs, self._run_seconds, self._task_bytes = now, 0, 0.0, 1
