package dev.scheduler.core.partition.flow;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Suspensions;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.Layout;
import dev.scheduler.core.port.topic.Outgoing;
import dev.scheduler.core.query.Partitions;
import dev.scheduler.core.task.QueueKey;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the rules of flows can reach of their partition.
 *
 * @param reach gives the partitions, which answer on the partition's own thread
 * @param publish the same, for the topic of outcomes
 */
public record FlowContext(
    PartitionState state,
    Loader loader,
    Journal journal,
    Budget budget,
    Layout layout,
    Lifecycle lifecycle,
    Supplier<Partitions> reach,
    Function<List<Outgoing>, CompletableFuture<Void>> publish,
    Host host) {
  /** What the partition's other rules do for flows. */
  public interface Host {
    /** Stores a loaded task's new state, and keeps its ordering key's line in order. */
    Step store(Event event, Task task);

    /** Cancels an open task, and has its attempt stopped. */
    Step cancel(Task task, String detail);

    /** Why these queues would pass the limits on names, or null. */
    @Nullable String refusal(Set<QueueKey> queues);

    /** Whether nothing new may be stored for this task's tenant. */
    boolean erased(TaskKey key);

    /** An errand for such a task is not done. */
    void dropped();

    void damaged(String what);

    void repaired(String what);

    void retrying(Throwable cause);
  }

  Partitions partitions() {
    return reach.get();
  }

  Memory memory() {
    return state.memory();
  }

  PartitionClock clock() {
    return state.clock();
  }

  long nowMs() {
    return state.clock().nowMs();
  }

  Suspensions suspensions() {
    return new Suspensions(lifecycle, clock());
  }

  /** Whether memory knows this identity. If not, it is asked for. */
  boolean has(TaskKey key) {
    return loader.has(key);
  }

  /** The content of a loaded note, or null if it is not there or is damaged. */
  @Nullable Bytes note(TaskKey key) {
    Task note = memory().get(key);
    return note == null || !note.open() ? null : Notes.content(note);
  }

  /**
   * Whether floods must wait for a checkpoint, as intake does, so that attempts keep their room.
   */
  boolean crowded() {
    return journal.full() || memory().unsaved().bytes() >= budget.intakeBytes();
  }
}
