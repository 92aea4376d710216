package dev.scheduler.core.query;

import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Task;

/** What a call does to a task. */
public enum Action {
  READ,
  CANCEL,
  RETRY,
  /** A retry that drops the steps. */
  RESTART;

  public boolean appliesTo(Task task) {
    return switch (this) {
      case READ -> true;
      case CANCEL -> task.open();
      case RETRY, RESTART -> Lifecycle.canRetry(task);
    };
  }
}
