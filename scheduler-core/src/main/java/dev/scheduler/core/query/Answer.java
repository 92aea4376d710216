package dev.scheduler.core.query;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.List;

/** What came of a call about one task. */
public sealed interface Answer {
  /** The task as it now is, and whether the action applied to it. */
  record Found(Task task, boolean applied) implements Answer {}

  record Missing() implements Answer {}

  /** The id matches several tasks, among them these. */
  record Ambiguous(List<TaskKey> candidates) implements Answer {}
}
