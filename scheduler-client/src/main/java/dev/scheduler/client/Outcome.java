package dev.scheduler.client;

import java.util.Locale;

/** How an attempt ended. */
public enum Outcome {
  /** The task is done. */
  SUCCEEDED,
  /** The task is retried, if it has attempts left. */
  FAILED,
  /** The task is dead at once. */
  FATAL,
  /** The task is handed back, and no attempt is used. */
  RELEASED,
  /** The task waits for its children, a signal or a time, and no attempt is used. */
  SUSPENDED;

  private final String wireName = name().toLowerCase(Locale.ROOT);

  String wireName() {
    return wireName;
  }
}
