package dev.scheduler.core.partition;

import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.topic.TopicPosition;

/** Where a partition's messages go. */
public interface Outbox {
  /** The takeover is complete, and this position is durable. */
  void running(long epoch, TopicPosition position);

  /**
   * The partition wants its records from this position on, and none of those that are on their way.
   */
  void read(TopicPosition from);

  /** A batch has been applied or dropped, so the consumer may send that much more. */
  void consumed(long bytes);

  /** This position is durable, so Kafka may be told. */
  void committed(TopicPosition position);

  void toPool(String pool, Update update);
}
