package dev.scheduler.core.model.task;

import java.util.List;

/** Where a task is in its life. Users see {@link #WAITING} as scheduled or ready, by the clock. */
public enum State {
  WAITING(0),
  RUNNING(1),
  RETRYING(2),
  SUCCEEDED(3),
  DEAD(4),
  CANCELLED(5),
  EXPIRED(6);

  public static final List<State> BY_CODE = List.of(values());

  /** The stored form. */
  public final int code;

  State(int code) {
    this.code = code;
  }

  public boolean isFinal() {
    return this != WAITING && this != RUNNING && this != RETRYING;
  }
}
