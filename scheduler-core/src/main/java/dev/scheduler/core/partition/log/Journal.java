package dev.scheduler.core.partition.log;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Appends a partition's commits, and holds back every effect until its commit is durable and fenced
 * (rules 1 and 12). One commit is in flight while the next gathers.
 */
public final class Journal {
  /** How long changes that nobody waits for may wait to share a commit. Kafka still has them. */
  private static final long LINGER_MS = 1_000;

  private static final long NEVER = Long.MAX_VALUE;

  /** Hears what becomes of the journal's work. */
  public interface Listener {
    /** The last chance to add changes and effects to the commit that is about to start. */
    void committing();

    void committed(long tookMs);

    void checkpointed(TopicPosition position, long tookMs, long bytes);

    void failed(Throwable cause);
  }

  private final Fence fence;
  private final PartitionState state;
  private final Budget budget;
  private final Checkpoints checkpoints;
  private final Listener listener;

  private LogPosition next;
  private long stamp;
  private @Nullable Bytes inheritance;
  private List<Runnable> effects = new ArrayList<>();
  private boolean urgent = true;
  private long lingerUntilMs = NEVER;
  private long inFlightSinceMs = NEVER;
  private long fullSinceMs = NEVER;

  public Journal(
      Store store,
      PartitionState state,
      Takeover.Recovered recovered,
      Budget budget,
      LongSupplier checkpointPauseMs,
      Listener listener) {
    this.fence = new Fence(store, state.partition(), recovered.epoch());
    this.state = state;
    this.budget = budget;
    this.checkpoints =
        new Checkpoints(fence, state, recovered, budget, checkpointPauseMs, listener);
    this.listener = listener;
    this.next = new LogPosition(recovered.epoch(), 0);
    this.stamp = recovered.stamp();
  }

  public long epoch() {
    return fence.epoch();
  }

  /**
   * Runs the effect once all changes so far are durable, and an epoch read begun after this call
   * has passed.
   */
  public void afterCommit(Runnable effect) {
    effects.add(effect);
    urgent = true;
  }

  /** Asks for a checkpoint of all changes so far, and runs the effect once its deletes are done. */
  public void afterCheckpoint(Runnable effect) {
    checkpoints.demand(effect);
  }

  /** Starts no checkpoint while this is on, however one is asked for. */
  public void holdCheckpoints(boolean on) {
    checkpoints.hold(on);
  }

  /**
   * Makes no checkpoint for the rest of this epoch, and returns whether the last has ended. A split
   * or an inheritance needs that, since memory does not show what its commit does.
   */
  public boolean stopCheckpoints() {
    return checkpoints.stop();
  }

  /** All that the heir needs beside its tables, as things stand. */
  public Bytes bequest() {
    return LogCodec.bequest(state, stamp, checkpoints.cutSerial());
  }

  /** Puts a parent's bequest into the next commit. It takes effect when the log is replayed. */
  public void inherit(Bytes bequest) {
    inheritance = bequest;
  }

  /** Whether changes must wait, or soon will have to, until a checkpoint has been made. */
  public boolean needsCheckpoint() {
    return checkpoints.logNearlyFull()
        || state.memory().unsaved().bytes() >= budget.intakeBytes() / 8 * 7;
  }

  /** That of the last commit. No table write has a higher one. */
  public long stamp() {
    return stamp;
  }

  /** Asks for a commit, or at least an epoch read, as soon as one can start. */
  public void hurry() {
    urgent = true;
  }

  /** As {@link #afterCommit}, but it waits so long for a commit that other work asks for. */
  public void afterCommitWithin(long ms, Runnable effect) {
    effects.add(effect);
    lingerUntilMs = Math.min(lingerUntilMs, state.clock().steadyMs() + ms);
  }

  /** Whether changes must wait for a commit or a checkpoint to end (rule 6). */
  public boolean full() {
    Unsaved unsaved = state.memory().unsaved();
    return unsaved.uncommittedBytes() >= budget.commitBytes()
        || unsaved.bytes() >= budget.bytes()
        || checkpoints.logFull();
  }

  /** How long the commit in flight has taken so far. */
  public long stalledMs() {
    return inFlightSinceMs == NEVER ? 0 : state.clock().steadyMs() - inFlightSinceMs;
  }

  /** How long changes have had to wait without a break, as they do when checkpoints stall. */
  public long fullForMs() {
    return fullSinceMs == NEVER ? 0 : state.clock().steadyMs() - fullSinceMs;
  }

  public long nextSteadyMs() {
    return inFlightSinceMs != NEVER ? NEVER : Math.min(lingerUntilMs, checkpoints.nextSteadyMs());
  }

  /** Starts a commit, if none is in flight and there is a reason to. */
  public void flush() {
    Unsaved unsaved = state.memory().unsaved();
    long steadyMs = state.clock().steadyMs();
    fullSinceMs = full() ? Math.min(fullSinceMs, steadyMs) : NEVER;
    if (lingerUntilMs == NEVER && changed()) {
      lingerUntilMs = steadyMs + LINGER_MS;
    }
    boolean due =
        urgent
            || steadyMs >= lingerUntilMs
            || unsaved.uncommittedBytes() >= budget.commitBytes()
            || checkpoints.due();
    if (due && inFlightSinceMs == NEVER) {
      inFlightSinceMs = steadyMs;
      commit();
    }
  }

  private boolean changed() {
    // A checkpoint needs a stamp above the last one's, and so a commit of its own.
    return state.memory().unsaved().anyUncommitted()
        || state.intake().changed()
        || (state.territory().changed() && state.format().allows(2))
        || state.fingerprints().changed()
        || next.index() == 0
        || checkpoints.due();
  }

  private void commit() {
    listener.committing();
    CompletableFuture<Void> appended = changed() ? append() : Futures.done();
    if (checkpoints.due()) {
      // Memory is now exactly the state as of this commit, which is all that a checkpoint may
      // write.
      effects.add(checkpoints.cut(stamp, next));
    }
    List<Runnable> released = effects;
    effects = new ArrayList<>();
    urgent = false;
    lingerUntilMs = NEVER;
    Futures.orElse(
        appended
            .thenCompose(done -> fence.check())
            .thenRun(
                () -> {
                  listener.committed(stalledMs());
                  fullSinceMs = full() ? fullSinceMs : NEVER;
                  inFlightSinceMs = NEVER;
                  released.forEach(Runnable::run);
                }),
        listener::failed);
  }

  private CompletableFuture<Void> append() {
    stamp = Math.max(stamp + 1, state.clock().nowMs() * 1000);
    Bytes commit = LogCodec.commit(state, stamp, inheritance);
    List<CompletableFuture<Void>> writes = new ArrayList<>();
    for (Bytes row : state.format().allows(2) ? Pieces.cut(commit) : List.of(commit)) {
      LogPosition position = next;
      next = next.next();
      checkpoints.appended(position, row.length());
      writes.add(
          fence
              .store()
              .write(
                  position.segment(state.partition()),
                  List.of(new Change.Put(position.key(), row)),
                  stamp));
    }
    return Futures.all(writes);
  }
}
