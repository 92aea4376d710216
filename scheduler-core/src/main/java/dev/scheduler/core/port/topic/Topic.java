package dev.scheduler.core.port.topic;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The task topic. */
public interface Topic {
  /**
   * Publishes in order and without blocking. After a failure, any of them may have been published.
   * It fails with {@link RefusedException} if Kafka will never take one of them.
   */
  CompletableFuture<Void> publish(List<Outgoing> records);

  /** Each partition's end, as of some moment after this call. */
  CompletableFuture<Map<Integer, TopicPosition>> ends();

  /** The same, but no further than the first record of a transaction that is still open. */
  CompletableFuture<Map<Integer, TopicPosition>> stableEnds();
}
