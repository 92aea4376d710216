package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.flow.Flows;
import dev.scheduler.core.partition.log.Journal;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.memory.Loader;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.tenant.TenantBook;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the families of rules share: the state, and the means to read and change it. */
record PartitionContext(
    PartitionState state,
    Loader loader,
    Journal journal,
    PendingWork pending,
    Lines lines,
    Flows flows,
    Lifecycle lifecycle,
    Observer observer,
    TenantBook tenants,
    Supplier<CompletableFuture<Void>> tenantsRefresh,
    Consumer<Throwable> failure) {
  Memory memory() {
    return state.memory();
  }

  Territory territory() {
    return state.territory();
  }

  long nowMs() {
    return state.clock().nowMs();
  }

  long steadyMs() {
    return state.clock().steadyMs();
  }

  /** Asks for a task, unless memory already has it or knows that there is none. */
  Step load(TaskKey key) {
    return loader.has(key) ? Step.DONE : Step.AGAIN;
  }

  /** The task under an identity that has been loaded, or null if there is none. */
  @Nullable Task get(TaskKey key) {
    return state.memory().task(key);
  }

  /** Stores the new state of a loaded task. Its ordering key's line may have to be read first. */
  Step put(Event event, Task task) {
    return flows.put(event, task);
  }

  /** Asks early for what a change of this task will need, as far as memory has room to spare. */
  void prepareChange(TaskKey key) {
    if (loader.hasOrReadsAhead(key)) {
      lines.prepare(key, /* mayLeave= */ true);
    }
  }

  /** Gives an answer once the state that it rests on is durable and fenced. */
  <T> void reply(Consumer<T> caller, T answer) {
    journal.afterCommit(() -> caller.accept(answer));
  }

  /**
   * Ends once the tenants' settings are as new as at this call. Work is dropped for an erased
   * tenant only after that, since the tenant may have been opened again.
   */
  CompletableFuture<Void> refreshTenants() {
    return tenantsRefresh.get();
  }

  /** Ends the partition's run if the work fails. */
  void watch(CompletableFuture<?> work) {
    Futures.orElse(work, failure);
  }
}
