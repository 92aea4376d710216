package dev.scheduler.core.model.task;

import java.util.List;
import java.util.Locale;

/** What a history entry records. */
public enum Event {
  SCHEDULED(0),
  DUPLICATE(1),
  REPLACED(2),
  STARTED(3),
  SUCCEEDED(4),
  FAILED(5),
  FATAL(6),
  RELEASED(7),
  TIMED_OUT(8),
  LOST(9),
  CANCEL_REQUESTED(10),
  CANCELLED(11),
  RETRIED(12),
  EXPIRED(13),
  DEAD(14),
  /** Its times had been set by a clock that was ahead, and were brought back. */
  RETIMED(15),
  SUSPENDED(16),
  RESUMED(17),
  SIGNALLED(18),
  /** A live attempt stored steps or progress. A history has no entry for that. */
  PROGRESSED(19);

  static final List<Event> BY_CODE = List.of(values());

  final int code;

  Event(int code) {
    this.code = code;
  }

  /** Whether an attempt ended, and not as it should. */
  public boolean failure() {
    return this == FAILED || this == FATAL || this == TIMED_OUT || this == LOST;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
