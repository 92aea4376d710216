package dev.scheduler.core.diagnosis;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a task waits for, followed through dependencies, children and ordering keys.
 *
 * @param tasks from the first to the one at which the search ended
 */
public record Chain(List<TaskKey> tasks, End end) {

  /** What is the matter with the last task. */
  public enum End {
    /** It is a dependency that does not exist. */
    MISSING,
    /** It is also earlier in the chain. */
    CYCLE,
    /** It is a child that is about to be made. */
    UNMADE,
    /** It waits for no other task, or the search went no further. */
    HOLDS
  }

  public TaskKey last() {
    return tasks.get(tasks.size() - 1);
  }

  /** Whether the first task will wait until somebody acts. */
  public boolean stranded() {
    return end == End.MISSING || end == End.CYCLE;
  }

  /** Whether a task may be waiting for another. */
  public static boolean goesOn(Task task) {
    return task.state() == State.SUSPENDED
        || (task.pending() && task.placement() == Task.Placement.BEHIND);
  }

  public Chain to(TaskKey next, End why) {
    return new Chain(Stream.concat(tasks.stream(), Stream.of(next)).toList(), why);
  }
}
