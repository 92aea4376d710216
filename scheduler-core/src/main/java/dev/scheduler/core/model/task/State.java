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
  EXPIRED(6),
  /** It waits for other tasks, a signal or a time, without a slot. */
  SUSPENDED(7),
  /** Its wait has ended after its runAt, and it is due since then. Users see it as ready. */
  RESUMED(8),
  /** There is no such task. Its identity may hold signals and watches that came before it. */
  ABSENT(9);

  public static final List<State> BY_CODE = List.of(values());

  /** The stored form. */
  public final int code;

  State(int code) {
    this.code = code;
  }

  public boolean isFinal() {
    return switch (this) {
      case WAITING, RUNNING, RETRYING, SUSPENDED, RESUMED -> false;
      case SUCCEEDED, DEAD, CANCELLED, EXPIRED, ABSENT -> true;
    };
  }
}
