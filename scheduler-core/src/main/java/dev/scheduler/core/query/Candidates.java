package dev.scheduler.core.query;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.NavigableMap;

/**
 * Tasks that may match a filter, by their place in the list.
 *
 * @param next no other task before this position matches
 */
public record Candidates(NavigableMap<Position, TaskKey> tasks, Position next) {
  /** Open tasks come by runAt, and final ones by their end, newest first. */
  public static Position position(Task task) {
    return task.open() ? Position.byRunAt(task) : ended(task.serial());
  }

  /** Whether a task is where a list of either direction had it. */
  public static boolean isAt(Task task, Position position) {
    return position(task).equals(position)
        || (!task.open() && endedOldestFirst(task.serial()).equals(position));
  }

  public static Position endedOldestFirst(long serial) {
    return new Position(serial, 0);
  }

  public static Position ended(long serial) {
    return new Position(-serial, 0);
  }
}
