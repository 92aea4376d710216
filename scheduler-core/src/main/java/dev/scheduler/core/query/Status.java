package dev.scheduler.core.query;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import java.util.Locale;

/** A task's state as users see it. */
public enum Status {
  SCHEDULED(State.WAITING),
  READY(State.WAITING),
  RUNNING(State.RUNNING),
  RETRYING(State.RETRYING),
  SUCCEEDED(State.SUCCEEDED),
  DEAD(State.DEAD),
  CANCELLED(State.CANCELLED),
  EXPIRED(State.EXPIRED),
  SUSPENDED(State.SUSPENDED);

  public final State state;

  Status(State state) {
    this.state = state;
  }

  public static Status of(Task task, long nowMs) {
    return switch (task.state()) {
      case SUSPENDED -> SUSPENDED;
      case WAITING, RESUMED -> task.dueAtMs() > nowMs ? SCHEDULED : READY;
      case RUNNING -> RUNNING;
      case RETRYING -> RETRYING;
      case SUCCEEDED -> SUCCEEDED;
      case DEAD -> DEAD;
      case CANCELLED -> CANCELLED;
      case EXPIRED -> EXPIRED;
      case ABSENT -> throw new IllegalArgumentException("there is no task " + task.key());
    };
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
