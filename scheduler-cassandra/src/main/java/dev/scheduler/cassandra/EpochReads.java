package dev.scheduler.cassandra;

import dev.scheduler.core.port.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the epochs of many partitions in one request. One is in flight while the next gathers, so
 * every caller gets a read that began after its call, as rules 10 and 12 demand.
 */
final class EpochReads {
  /** A read that takes longer holds up no other: its replicas may be the only slow ones. */
  private static final long PATIENCE_MS = 50;

  private final Function<List<Integer>, CompletableFuture<Map<Integer, Long>>> read;
  private Map<Integer, CompletableFuture<Long>> gathering = new HashMap<>();

  /** Completes when the read in flight does. Null if there is none. */
  private @Nullable CompletableFuture<Boolean> inFlight;

  /** Takes a read that leaves out the partitions that have never had an owner. */
  EpochReads(Function<List<Integer>, CompletableFuture<Map<Integer, Long>>> read) {
    this.read = read;
  }

  CompletableFuture<Long> of(int partition) {
    CompletableFuture<Long> epoch;
    CompletableFuture<Boolean> before;
    synchronized (this) {
      before = gathering.isEmpty() ? inFlight : null;
      epoch = gathering.computeIfAbsent(partition, any -> new CompletableFuture<>());
    }
    if (before != null) {
      before.completeOnTimeout(false, PATIENCE_MS, TimeUnit.MILLISECONDS);
    }
    startNext();
    return epoch.copy();
  }

  private void startNext() {
    Map<Integer, CompletableFuture<Long>> callers;
    CompletableFuture<Boolean> over;
    synchronized (this) {
      if (inFlight != null || gathering.isEmpty()) {
        return;
      }
      callers = gathering;
      gathering = new HashMap<>();
      over = new CompletableFuture<>();
      inFlight = over;
    }
    Futures.listen(over, inTime -> finished(), error -> finished());
    Futures.listen(
        read.apply(List.copyOf(callers.keySet())),
        epochs -> {
          over.complete(true);
          callers.forEach(
              (partition, caller) -> caller.complete(epochs.getOrDefault(partition, 0L)));
        },
        error -> {
          over.complete(true);
          callers.forEach(
              (partition, caller) ->
                  Futures.relay(
                      callers.size() == 1
                          ? CompletableFuture.failedFuture(error)
                          : alone(partition),
                      caller));
        });
  }

  private void finished() {
    synchronized (this) {
      inFlight = null;
    }
    startNext();
  }

  /** A shared read fails if any of its partitions has no quorum, so each is then read by itself. */
  private CompletableFuture<Long> alone(int partition) {
    return read.apply(List.of(partition)).thenApply(epochs -> epochs.getOrDefault(partition, 0L));
  }
}
