package dev.scheduler.core.diagnosis;

import dev.scheduler.core.model.task.Task;

/** One type of task in one pool. */
public record Work(String pool, String type) {
  /** Stands for all the pools and types that there is no room to count apart. */
  public static final Work OTHERS = new Work("(others)", "(others)");

  /** Stands for the service itself, whose baseline is that of the delay. */
  public static final Work DELAY = new Work("", "");

  public static Work of(Task task) {
    return new Work(task.spec().pool(), task.spec().type());
  }
}
