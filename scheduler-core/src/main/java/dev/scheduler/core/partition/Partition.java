package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.partition.log.FencedException;
import dev.scheduler.core.partition.log.PartitionState;
import dev.scheduler.core.partition.log.Takeover;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Partitions;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A partition from its takeover until it is fenced or closed; one that comes back is a new object.
 *
 * <p>One thread drives it: set the time, give it an input or run what it put in the inbox, and call
 * {@link #step} after one or more inputs, and again after {@link #idleMs}.
 */
public final class Partition {

  /**
   * All that a partition can reach.
   *
   * @param inbox runs work on the partition's thread, later
   * @param random must be secure outside tests, since tokens come from it
   */
  public record Ports(
      Store store,
      Topic topic,
      Supplier<Partitions> partitions,
      Outbox outbox,
      Observer observer,
      Executor inbox,
      RandomGenerator random) {}

  private final PartitionClock clock;
  private final RetryingStore store;
  private final PartitionState state;
  private @Nullable OwnedPartition ownership;
  private boolean running;
  private @Nullable Throwable failure;

  /** Starts the takeover. */
  public Partition(int id, PartitionSettings settings, Ports ports, long nowMs) {
    clock = new PartitionClock(nowMs);
    store = new RetryingStore(ports.store(), ports.inbox(), clock, ports.observer());
    state =
        PartitionState.empty(
            store,
            settings.layout(id),
            settings.partitions(),
            settings.format(),
            clock,
            ports.observer()::damaged);
    Futures.orElse(
        Takeover.run(store, state, settings.instance())
            // An owner must know of every erasure that an earlier one has acted on.
            .thenCompose(
                recovered ->
                    (state.format().allows(2) ? settings.tenants().refresh(store) : Futures.done())
                        .thenApply(done -> recovered))
            .thenAccept(
                recovered -> {
                  OwnedPartition owned =
                      new OwnedPartition(settings, state, recovered, store, ports, this::fail);
                  ownership = owned;
                  owned.journal.afterCommit(
                      () -> {
                        running = true;
                        ports.outbox().running(recovered.epoch(), state.intake().position());
                        owned.intake.startReading();
                      });
                }),
        this::fail);
  }

  public void setTime(long nowMs) {
    clock.set(nowMs);
  }

  /** Whether it takes calls now. */
  public boolean available() {
    return running && requireNonNull(ownership).available();
  }

  /**
   * Whether its keys let it answer a call from a caller that counts so many partitions (rule 30).
   * One who counts more asks it only about keys that it has now and will keep.
   */
  public boolean answers(@Nullable TopicPosition after, Call<?> call, int count) {
    if (ownership == null || ownership.splitter.stopped()) {
      return ownership == null;
    }
    // Once forwards may go to its heir, reading its own log no longer shows it every record.
    int least = after == null ? count() : Math.max(count(), state.territory().awaitedCount());
    return !call.aboutTasks() || (count() > 0 && count >= least);
  }

  /** The count of partitions by which it has its tasks, or 0 if it has none or is not loaded. */
  public int count() {
    return ownership == null ? 0 : ownership.count;
  }

  /** Whether it holds its tasks back until it has read what Kafka had at its takeover. */
  public boolean catchingUp() {
    return ownership == null || ownership.queues.held();
  }

  /** Checks that its epoch still holds, even if it is idle, and audits a page of stored tasks. */
  public void audit() {
    if (available()) {
      requireNonNull(ownership).journal.hurry();
      // Until an heir has inherited, the rows in its tables are its parent's.
      if (count() > 0) {
        ownership.audit.nextPage();
        ownership.flows.audited();
      }
    }
  }

  /** Asks again about some of the waits that have lasted long. */
  public void sweep() {
    if (available()) {
      requireNonNull(ownership).flows.sweep();
    }
  }

  /** How many bytes of tasks it holds in memory. */
  public long memoryBytes() {
    return state.memory().bytes();
  }

  public void receive(Batch batch) {
    if (running) {
      requireNonNull(ownership).intake.receive(batch);
    }
  }

  /**
   * Grants and resyncs are taken even while the store is slow, or the pool would count them as
   * lost. They cannot pile up, since a pool that has no answer stops granting.
   */
  public void receive(PoolRequest request) {
    boolean awaited =
        request.body() instanceof PoolRequest.Grant || request.body() instanceof PoolRequest.Resync;
    if (count() > 0 && (available() || (running && awaited))) {
      requireNonNull(ownership).attempts.receive(request);
    }
  }

  /**
   * Takes a call while {@link #available}. If the partition ends first, the reply never comes. A
   * caller that gives up completes the reply itself, and what is left of the call is then dropped.
   */
  public <R> void call(@Nullable TopicPosition after, Call<R> call, CompletableFuture<R> reply) {
    requireNonNull(ownership).call(after, call, reply);
  }

  /**
   * Lets tasks start once the partition has read up to here, where the topic ended at its takeover.
   */
  public void startAfter(TopicPosition end) {
    OwnedPartition owned = requireNonNull(ownership);
    owned.intake.after(end, owned.queues::release);
  }

  /**
   * Does all that can be done now. After it throws, {@link FencedException}, {@link
   * RedrawnException} or other, only {@link #close} may follow.
   */
  public void step() {
    if (failure == null) {
      store.runDue();
    }
    if (failure == null && ownership != null) {
      ownership.step();
    }
    if (failure != null) {
      throw failure instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(failure);
    }
  }

  /** How long until a step has work, if no input comes. */
  public long idleMs() {
    long idleMs = store.nextSteadyMs() - clock.steadyMs();
    return Math.max(0, ownership == null ? idleMs : Math.min(idleMs, ownership.idleMs()));
  }

  /** Stops at once. It writes nothing more, and the log holds all that it confirmed. */
  public void close() {
    running = false;
    store.close();
    if (ownership != null) {
      ownership.quotas.close();
    }
  }

  private void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
    close();
  }
}
