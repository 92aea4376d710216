package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.memory.Step;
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

  /** Stores the new state of a loaded task. */
  Step put(Task task) {
    if (!task.key().ordered() || staysHead(memory.get(task.key()), task)) {
      enqueue(task);
      return Step.DONE;
    }
    Lane line = loader.line(LaneKey.Line.of(task.key()));
    if (line == null) {
      return Step.AGAIN;
    }
    Task old = memory.get(task.key());
    if (old != null) {
      loader.mendLine(old);
    }
    LaneState.Head head = line.head();
    if (head == null || head.id().equals(task.key().id())) {
      return putHead(line, task);
    }
    if (task.inLine() && Position.byRunAt(task).before(head.position())) {
      return challenge(
          line, new TaskKey(task.key().tenant(), task.key().orderingKey(), head.id()), task);
    }
    putBehind(task);
    return Step.DONE;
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

  /** Gives the key of a line that has tasks but no head to the first of them. */
  Step promoteFirst(Lane line) {
    if (line.head() != null || line.count() == 0) {
      return Step.DONE;
    }
    Task first = loader.first(line);
    if (first == null) {
      return Step.AGAIN;
    }
    makeHead(line, first);
    observer.unblocked(first);
    return Step.DONE;
  }

  private static boolean staysHead(@Nullable Task old, Task task) {
    return old != null
        && old.inLine()
        && task.inLine()
        && old.placement() != Task.Placement.BEHIND
        && Position.byRunAt(old).equals(Position.byRunAt(task));
  }

  private Step putHead(Lane line, Task task) {
    if (line.count() > 0 && !task.holdsKey()) {
      Task first = loader.first(line);
      if (first == null) {
        return Step.AGAIN;
      }
      // The first task of the line can be this very task only if the head of the line was lost.
      if (!first.key().equals(task.key())
          && (!task.inLine() || Position.byRunAt(first).before(Position.byRunAt(task)))) {
        putBehind(task);
        makeHead(line, first);
        memory.serve(line);
        observer.unblocked(first);
        return Step.DONE;
      }
    }
    makeHead(line, task);
    return Step.DONE;
  }

  /** An earlier task takes the key from a head that has not started. */
  private Step challenge(Lane line, TaskKey headKey, Task task) {
    if (!loader.has(headKey)) {
      return Step.AGAIN;
    }
    Task head = memory.get(headKey);
    if (head != null && (head.holdsKey() || !head.inLine())) {
      putBehind(task);
      return Step.DONE;
    }
    if (head != null) {
      putBehind(head);
    }
    makeHead(line, task);
    return Step.DONE;
  }

  private void makeHead(Lane line, Task task) {
    enqueue(task);
    memory.setHead(line, task.inLine() ? task : null);
  }

  private void putBehind(Task task) {
    memory.apply(task.inLine() ? task.placed(Task.Placement.BEHIND) : task);
  }

  private void enqueue(Task task) {
    memory.apply(
        task.pending()
            ? task.placed(
                task.dueAtMs() <= clock.nowMs() ? Task.Placement.DUE : Task.Placement.AHEAD)
            : task);
  }
}
