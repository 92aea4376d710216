package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import org.jspecify.annotations.Nullable;

/**
 * Stores a task's new state and keeps its ordering key's line in order (G5). A line with tasks
 * always has a head, and only the head is in a queue. It is the earliest, or the one that has
 * started.
 */
final class Lines {
  private final Memory memory;
  private final Loader loader;
  private final PartitionClock clock;
  private final Observer observer;

  Lines(Memory memory, Loader loader, PartitionClock clock, Observer observer) {
    this.observer = observer;
    this.memory = memory;
    this.loader = loader;
    this.clock = clock;
  }

  /** Stores a loaded task, or changes nothing and returns false if more must be loaded first. */
  boolean put(Task task) {
    if (!task.key().ordered() || staysHead(memory.get(task.key()), task)) {
      enqueue(task);
      return true;
    }
    Lane line = loader.line(LaneKey.Line.of(task.key()));
    if (line == null) {
      return false;
    }
    LaneState.Head head = line.head();
    if (head == null || head.id().equals(task.key().id())) {
      return putHead(line, task);
    }
    if (task.open() && Position.byRunAt(task).before(head.position())) {
      return challenge(
          line, new TaskKey(task.key().tenant(), task.key().orderingKey(), head.id()), task);
    }
    putBehind(task);
    return true;
  }

  /** Asks early for what a change of this loaded task may need. */
  void prepare(TaskKey key, boolean mayLeave) {
    Lane line = key.ordered() ? loader.line(LaneKey.Line.of(key)) : null;
    if (mayLeave
        && line != null
        && line.count() > 0
        && line.head() != null
        && line.head().id().equals(key.id())) {
      loader.first(line);
    }
  }

  private static boolean staysHead(@Nullable Task old, Task task) {
    return old != null
        && old.open()
        && task.open()
        && old.placement() != Task.Placement.BEHIND
        && Position.byRunAt(old).equals(Position.byRunAt(task));
  }

  private boolean putHead(Lane line, Task task) {
    if (line.count() > 0 && !task.holdsKey()) {
      Task first = loader.first(line);
      if (first == null) {
        return false;
      }
      // The first is the task itself only in a line whose head was unreadable.
      if (!first.key().equals(task.key())
          && (!task.open() || Position.byRunAt(first).before(Position.byRunAt(task)))) {
        putBehind(task);
        makeHead(line, first);
        memory.serve(line);
        observer.unblocked(first);
        return true;
      }
    }
    makeHead(line, task);
    return true;
  }

  /** An earlier task takes the key from a head that has not started. */
  private boolean challenge(Lane line, TaskKey headKey, Task task) {
    if (!loader.has(headKey)) {
      return false;
    }
    Task head = memory.get(headKey);
    if (head != null && (head.holdsKey() || !head.open())) {
      putBehind(task);
      return true;
    }
    if (head != null) {
      putBehind(head);
    }
    makeHead(line, task);
    return true;
  }

  private void makeHead(Lane line, Task task) {
    enqueue(task);
    memory.setHead(line, task.open() ? task : null);
  }

  private void putBehind(Task task) {
    memory.apply(task.open() ? task.placed(Task.Placement.BEHIND) : task);
  }

  private void enqueue(Task task) {
    memory.apply(
        task.pending()
            ? task.placed(
                task.dueAtMs() <= clock.nowMs() ? Task.Placement.DUE : Task.Placement.AHEAD)
            : task);
  }
}
