package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds how far each partition must read to have seen every record acknowledged so far. A record
 * may need a forward, so the ends count only once all partitions have read up to their earlier
 * ends. Callers share one round of this.
 */
public final class CatchUp {
  private final Supplier<CompletableFuture<Map<Integer, TopicPosition>>> topicEnds;
  private final Supplier<Partitions> partitions;

  /** Ends that were reached, so every forward from before them is on the topic. */
  private volatile Map<Integer, TopicPosition> reached = Map.of();

  private @Nullable CompletableFuture<Map<Integer, TopicPosition>> next;
  private boolean inFlight;

  /** The partitions that have not reached the ends of the latest round that got any. */
  private final Set<Integer> unreached = ConcurrentHashMap.newKeySet();

  public CatchUp(
      Supplier<CompletableFuture<Map<Integer, TopicPosition>>> topicEnds,
      Supplier<Partitions> partitions) {
    this.topicEnds = topicEnds;
    this.partitions = partitions;
  }

  public CompletableFuture<Map<Integer, TopicPosition>> ends() {
    CompletableFuture<Map<Integer, TopicPosition>> joined;
    synchronized (this) {
      // A round in flight may have read the ends before this caller's record was acknowledged.
      joined = next == null ? new CompletableFuture<>() : next;
      next = joined;
    }
    startNext();
    return joined.copy();
  }

  /** The partitions that callers are waiting for, or last gave up on. */
  public Set<Integer> behind() {
    return new TreeSet<>(unreached);
  }

  private void startNext() {
    CompletableFuture<Map<Integer, TopicPosition>> round;
    synchronized (this) {
      if (inFlight || next == null) {
        return;
      }
      round = next;
      next = null;
      inFlight = true;
    }
    Futures.relay(
        topicEnds.get().thenCompose(this::afterForwards).whenComplete((ends, error) -> finished()),
        round);
  }

  private void finished() {
    synchronized (this) {
      inFlight = false;
    }
    startNext();
  }

  private CompletableFuture<Map<Integer, TopicPosition>> afterForwards(
      Map<Integer, TopicPosition> ends) {
    List<Integer> behind =
        ends.keySet().stream()
            .filter(partition -> !Objects.equals(reached.get(partition), ends.get(partition)))
            .toList();
    unreached.retainAll(behind);
    unreached.addAll(behind);
    if (behind.isEmpty()) {
      return completedFuture(ends);
    }
    return Futures.each(
            behind,
            partition ->
                partitions
                    .get()
                    .call(partition, ends.get(partition), new Call.Reach())
                    .thenRun(() -> unreached.remove(partition)))
        .thenCompose(
            done -> {
              reached = ends;
              return topicEnds.get();
            });
  }
}
