package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.tables.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What memory knows under one identity: a task, or that there is none. */
public final class Slot {
  /** The slot, the task's objects and its entries in lanes, beyond their contents. */
  private static final int OVERHEAD_BYTES = 640;

  final TaskKey key;
  @Nullable Task task;
  int bytes;

  boolean uncommitted;
  boolean changedSinceCut;
  boolean inCheckpoint;

  /** Whether the last checkpoint left it out of the tables. */
  boolean carried;

  /** The spec that the log has had since the last cut, and need not be given again. */
  @Nullable TaskSpec loggedSpec;

  /** The entries that the tables have for this task, as far as this owner knows. */
  List<Entry> storedEntries = List.of();

  boolean storedLarge;

  /** Whether checkpoints write it to the heir's tables too, and {@link CopiedCounts} counts it. */
  boolean copied;

  /** The last pass in which a job needed it. */
  long pass;

  long usedAtSteadyMs;

  Slot(TaskKey key) {
    this.key = key;
  }

  void set(@Nullable Task value) {
    task = value;
    bytes = value == null ? OVERHEAD_BYTES / 2 : OVERHEAD_BYTES + value.contentBytes();
  }

  /** It as the log or a snapshot takes it. */
  Unsaved.ChangedTask changed(boolean specKnown) {
    return new Unsaved.ChangedTask(requireNonNull(task), specKnown, stored(), copied);
  }

  Unsaved.Stored stored() {
    return new Unsaved.Stored(storedEntries, storedLarge);
  }

  boolean saved() {
    return !changedSinceCut && !inCheckpoint;
  }
}
