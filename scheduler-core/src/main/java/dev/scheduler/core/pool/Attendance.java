package dev.scheduler.core.pool;

/** What a pool has heard from a worker. */
public enum Attendance {
  /** No poll for a lease, or none yet. */
  SILENT,
  PRESENT,
  /** It has said goodbye. */
  LEFT
}
