package dev.scheduler.core.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Topic;
import dev.scheduler.core.port.topic.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Finds how far each partition must read to have seen every record acknowledged so far. A record
 * may need a forward, so the ends count only once all partitions have read up to their earlier
 * ends. Callers share one round of this.
 */
public final class CatchUp {
  private final Topic topic;
  private final Partitions partitions;

  /** Ends that were reached, so every forward from before them is on the topic. */
  private volatile Map<Integer, TopicPosition> reached = Map.of();

  private @Nullable CompletableFuture<Map<Integer, TopicPosition>> next;
  private boolean inFlight;

  public CatchUp(Topic topic, Partitions partitions) {
    this.topic = topic;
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
        topic.ends().thenCompose(this::afterForwards).whenComplete((ends, error) -> finished()),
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
    if (behind.isEmpty()) {
      return completedFuture(ends);
    }
    return Futures.each(
            behind, partition -> partitions.call(partition, ends.get(partition), new Call.Reach()))
        .thenCompose(
            done -> {
              reached = ends;
              return topic.ends();
            });
  }
}
