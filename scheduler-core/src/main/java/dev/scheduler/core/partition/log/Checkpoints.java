package dev.scheduler.core.partition.log;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Moves changed tasks to the tables, then the replay point past them, one checkpoint at a time. */
final class Checkpoints {
  /** What reading a commit back costs beyond its bytes. */
  private static final int COMMIT_OVERHEAD_BYTES = 128;

  private static final long NEVER = Long.MAX_VALUE;

  private final Fence fence;
  private final PartitionState state;
  private final Budget budget;
  private final LongSupplier pauseMs;
  private final Journal.Listener listener;

  /** What the next snapshot makes needless. */
  private List<Shelf> garbage;

  private List<Shelf> leftover;
  private Supplier<CompletableFuture<Void>> inheritedDeletes;
  private long cutSerial;
  private long logBytesSinceCut;
  private long logBytesBeforeCut;
  private long dueAtSteadyMs = NEVER;
  private boolean inFlight;
  private boolean held;
  private boolean stopped;

  /** Those that wait for the next checkpoint. */
  private final List<Runnable> waiters = new ArrayList<>();

  Checkpoints(
      Fence fence,
      PartitionState state,
      Takeover.Recovered recovered,
      Budget budget,
      LongSupplier pauseMs,
      Journal.Listener listener) {
    this.fence = fence;
    this.state = state;
    this.budget = budget;
    this.pauseMs = pauseMs;
    this.listener = listener;
    garbage = new ArrayList<>(recovered.garbage());
    leftover = recovered.leftover();
    inheritedDeletes = recovered.deletes();
    cutSerial = recovered.snapshotSerial();
    logBytesSinceCut = recovered.logBytes();
  }

  void appended(LogPosition position, int bytes) {
    logBytesSinceCut += bytes + COMMIT_OVERHEAD_BYTES;
    if (position.next().equals(position.startOfNextSegment())) {
      garbage.add(position.segment(state.partition()));
    }
    if (dueAtSteadyMs == NEVER) {
      dueAtSteadyMs = state.clock().steadyMs() + pauseMs.getAsLong();
    }
  }

  void demand(Runnable done) {
    waiters.add(done);
  }

  void hold(boolean on) {
    held = on;
  }

  /** Starts no further one, and returns whether the last has ended. */
  boolean stop() {
    stopped = true;
    return !inFlight;
  }

  /** The tasks that ended up to this serial are in the pages of finished ones. */
  long cutSerial() {
    return cutSerial;
  }

  boolean logNearlyFull() {
    return logBytesSinceCut + logBytesBeforeCut >= budget.logBytes() / 4 * 3;
  }

  boolean logFull() {
    return logBytesSinceCut + logBytesBeforeCut >= budget.logBytes();
  }

  long nextSteadyMs() {
    return inFlight || held || stopped ? NEVER : dueAtSteadyMs;
  }

  boolean due() {
    long bytes = Math.max(state.memory().unsaved().bytes(), logBytesSinceCut);
    return !inFlight
        && !held
        && !stopped
        && (state.clock().steadyMs() >= dueAtSteadyMs
            || !waiters.isEmpty()
            || bytes >= budget.checkpointBytes()
            || logBytesSinceCut >= budget.logBytes() / 2);
  }

  /** Captures the state as of the last commit, and returns what writes it once that is fenced. */
  Runnable cut(long stamp, LogPosition next) {
    long nowMs = state.clock().nowMs();
    Unsaved.Cut cut =
        state
            .memory()
            .unsaved()
            .cut(
                state.memory(),
                state.territory(),
                state.tasks(),
                state.lanes(),
                nowMs,
                budget.carryBytes());
    state.finished().put(cut.puts, cut.tasks, cutSerial, nowMs, state.format().allows(2));
    state.schedules().put(cut.puts, cut.tasks);
    state.schedules().of(state.territory().heir()).put(cut.puts, cut.copied);
    state.fingerprints().put(cut.puts);
    Snapshot snapshot = new Snapshot(stamp, next, garbage, LogCodec.snapshot(state, cut));
    Stream.concat(leftover.stream(), garbage.stream())
        .forEach(shelf -> cut.deletes.add(shelf, new Change.Drop()));
    // The covered commits of the current segment are deleted now. That way most commits go while
    // Cassandra still has them in memory, and never reach its files.
    if (next.index() % LogPosition.SEGMENT_COMMITS > 0) {
      cut.deletes.add(
          next.segment(state.partition()),
          new Change.DeleteRange(new LogPosition(next.epoch(), 0).key(), next.key()));
    }
    garbage = new ArrayList<>(snapshot.shelves(state.partition()));
    leftover = List.of();
    cutSerial = state.clock().lastSerial();
    logBytesBeforeCut = logBytesSinceCut;
    logBytesSinceCut = 0;
    dueAtSteadyMs = cut.carried.isEmpty() ? NEVER : state.clock().steadyMs() + pauseMs.getAsLong();
    inFlight = true;
    TopicPosition position = state.intake().position();
    List<Runnable> served = List.copyOf(waiters);
    waiters.clear();
    return () ->
        Futures.orElse(
            write(cut, snapshot, position).thenRun(() -> served.forEach(Runnable::run)),
            listener::failed);
  }

  /** Every write carries the commit's stamp, so a late or repeated one is harmless (rule 3). */
  private CompletableFuture<Void> write(
      Unsaved.Cut cut, Snapshot snapshot, TopicPosition position) {
    Store store = fence.store();
    long beganMs = state.clock().steadyMs();
    long bytes = snapshot.body().length() + cut.tasks.stream().mapToLong(Task::contentBytes).sum();
    CompletableFuture<Void> inherited = inheritedDeletes.get();
    inheritedDeletes = Futures::done;
    return inherited
        .thenCompose(done -> cut.puts.send(store, snapshot.stamp()))
        .thenCompose(
            done -> {
              state.memory().unsaved().saved(cut);
              state.fingerprints().saved();
              return snapshot.write(store, state.partition());
            })
        // A successor may be replaying from the older snapshot (rule 11).
        .thenCompose(done -> fence.check())
        .thenCompose(done -> cut.deletes.send(store, snapshot.stamp()))
        .thenRun(
            () -> {
              logBytesBeforeCut = 0;
              inFlight = false;
              listener.checkpointed(position, state.clock().steadyMs() - beganMs, bytes);
            });
  }
}
