package dev.scheduler.core.diagnosis;

import java.util.Locale;

/** What can be wrong. A cause comes before those that it can bring about; new ones go last. */
public enum Cause {
  CASSANDRA_UNREACHABLE,
  KAFKA_UNREACHABLE,
  INSTANCE_LOST,
  CASSANDRA_SLOW,
  GC_PRESSURE,
  CLOCK_SKEW,
  RECORDS_EXPIRED,
  KAFKA_LAG,
  PARTITION_SKEW,
  NO_WORKERS,
  PAUSED,
  LIMIT_REACHED,
  WORKERS_BUSY,

  STUCK_ORDERING_KEY,
  FAILURE_SPIKE,
  REJECTIONS,
  SLOWER_THAN_BASELINE,
  STRANDED_FLOW,
  QUOTA_REACHED,
  SHELVES_LARGE;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
