package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.port.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the families of rules share: the state, and the means to read and change it. */
record PartitionContext(
    PartitionState state,
    Loader loader,
    Journal journal,
    PendingWork pending,
    Lines lines,
    Lifecycle lifecycle,
    Observer observer,
    Consumer<Throwable> failure) {
  Memory memory() {
    return state.memory();
  }

  long nowMs() {
    return state.clock().nowMs();
  }

  long steadyMs() {
    return state.clock().steadyMs();
  }

  /** Whether memory knows this identity. If not, the caller must try again after the next read. */
  boolean has(TaskKey key) {
    return loader.has(key);
  }

  @Nullable Task get(TaskKey key) {
    return state.memory().get(key);
  }

  /**
   * Stores a task, or changes nothing and returns false if the caller must try again after the next
   * read.
   */
  boolean put(Event event, Task task) {
    boolean stored = lines.put(task);
    if (stored) {
      observer.happened(event, task);
    }
    return stored;
  }

  /** Gives an answer once the state that it rests on is durable and fenced. */
  <T> void reply(Consumer<T> caller, T answer) {
    journal.afterCommit(() -> caller.accept(answer));
  }

  /** Ends the partition's run if the work fails. */
  void watch(CompletableFuture<?> work) {
    Futures.orElse(work, failure);
  }
}
