package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Partitions;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Repeats each call until it succeeds, with the same bytes, since one that failed may have landed
 * (rule 13). Answers come on the partition's own thread, and none comes after {@link #close}.
 */
final class RetryingStore implements Store {
  private static final long FIRST_PAUSE_MS = 20;
  private static final long LONGEST_PAUSE_MS = 1_000;

  private record Alarm(long atSteadyMs, Runnable call) {}

  private final Store store;
  private final Executor inbox;
  private final PartitionClock clock;
  private final Observer observer;
  private final PriorityQueue<Alarm> alarms =
      new PriorityQueue<>(Comparator.comparingLong(Alarm::atSteadyMs));
  private boolean closed;

  RetryingStore(Store store, Executor inbox, PartitionClock clock, Observer observer) {
    this.store = store;
    this.inbox = inbox;
    this.clock = clock;
    this.observer = observer;
  }

  <T> CompletableFuture<T> insist(Supplier<CompletableFuture<T>> call) {
    CompletableFuture<T> result = new CompletableFuture<>();
    attempt(call, result, FIRST_PAUSE_MS);
    return result;
  }

  /** Brings the outcome of a call that is not repeated to the partition's thread. */
  <T> CompletableFuture<T> once(CompletableFuture<T> call) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Futures.listen(
        call,
        value -> onOwnThread(() -> result.complete(value)),
        error -> onOwnThread(() -> result.completeExceptionally(error)));
    return result;
  }

  /** The same partitions, whose answers come on this partition's thread. */
  Partitions near(Partitions far) {
    return new Partitions() {
      @Override
      public int count() {
        return far.count();
      }

      @Override
      public <R> CompletableFuture<R> call(
          int partition, @Nullable TopicPosition after, Call<R> call) {
        return once(far.call(partition, after, call));
      }
    };
  }

  long nextSteadyMs() {
    return alarms.isEmpty() ? Long.MAX_VALUE : alarms.peek().atSteadyMs();
  }

  void runDue() {
    while (nextSteadyMs() <= clock.steadyMs()) {
      alarms.remove().call().run();
    }
  }

  void close() {
    closed = true;
  }

  private <T> void attempt(
      Supplier<CompletableFuture<T>> call, CompletableFuture<T> result, long pauseMs) {
    Futures.listen(
        call.get(),
        value -> onOwnThread(() -> result.complete(value)),
        error ->
            onOwnThread(
                () -> {
                  observer.retrying(error);
                  alarms.add(
                      new Alarm(
                          clock.steadyMs() + pauseMs,
                          () -> attempt(call, result, Math.min(2 * pauseMs, LONGEST_PAUSE_MS))));
                }));
  }

  private void onOwnThread(Runnable work) {
    inbox.execute(
        () -> {
          if (!closed) {
            work.run();
          }
        });
  }

  @Override
  public CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    return insist(() -> store.write(shelf, changes, stamp));
  }

  @Override
  public CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    return insist(() -> store.get(shelf, keys));
  }

  @Override
  public CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return insist(() -> store.scan(shelf, from, to, limit));
  }

  /**
   * This call is not repeated, since no task waits for it and the same range may fail every time.
   */
  @Override
  public CompletableFuture<List<Bytes>> keys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return once(store.keys(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return insist(() -> store.scanBackwards(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<Long> claim(int partition, String owner) {
    return insist(() -> store.claim(partition, owner));
  }

  @Override
  public CompletableFuture<Long> epoch(int partition) {
    return insist(() -> store.epoch(partition));
  }

  @Override
  public CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return insist(() -> store.seal(partition, epoch, length));
  }
}
