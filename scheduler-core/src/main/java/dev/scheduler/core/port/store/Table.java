package dev.scheduler.core.port.store;

/** The tables of sorted rows. docs/architecture.md gives each one's keys and values. */
public enum Table {
  LOG,
  SNAPSHOTS,
  TASKS,
  LARGE_TASKS,
  DUE,
  LINES,
  LINE_HEADS,
  FINISHED,
  SCHEDULES,
  REJECTIONS,
  SETTINGS,
  EVENTS,
  FAILURES,
  FINGERPRINTS
}
