package dev.scheduler.core.diagnosis;

import java.util.Locale;

/** What a task waits for. */
public enum Reason {
  NOT_DUE,
  BACKING_OFF,
  BEHIND_ORDERING_KEY,
  NO_WORKERS,
  WORKERS_BUSY,
  PAUSED,
  CONCURRENCY_LIMIT,
  RATE_LIMIT,
  RESERVED,
  KAFKA_LAG,
  PARTITION_UNAVAILABLE,
  STARTING,
  RUNNING,
  FINISHED,
  SLEEPING,
  AWAITING_SIGNAL,
  AWAITING_TASKS,
  HELD;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
