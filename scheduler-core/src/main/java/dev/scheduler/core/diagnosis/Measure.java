package dev.scheduler.core.diagnosis;

/** What an instance counts from one sample to the next. Times are sums in milliseconds. */
public enum Measure {
  READ,
  FETCH_MS,
  /** Records that are stamped well ahead of this instance's clock. */
  READ_AHEAD,
  AHEAD_MS,
  REJECTED,
  EXPIRED_RECORDS,
  /** First attempts. The four times that follow are theirs. */
  STARTED,
  DELAY_MS,
  KEY_MS,
  POOL_MS,
  /** Before their partition was taken over. */
  AWAY_MS,
  SUCCEEDED,
  FAILED,
  /** The calls to Cassandra that tasks wait for. */
  STORE_CALLS,
  STORE_MS,
  GC_MS,
  /** These two are levels, not sums. */
  READY,
  RUNNING
}
