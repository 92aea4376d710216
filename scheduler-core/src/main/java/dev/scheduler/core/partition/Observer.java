package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Rejection;

/** Hears what a partition does, for metrics and logs. */
public interface Observer {
  /** A step has given this task. It may not be committed yet. */
  void happened(Event event, Task task);

  /** A task that was behind others now has its ordering key. */
  default void unblocked(Task task) {}

  /** A commit has been appended and fenced. */
  default void commitTook(long ms) {}

  default void checkpointTook(long ms, long bytes) {}

  /** A record was read so long after it was published, by the two clocks. */
  void fetched(long delayMs);

  void forwarded();

  void rejected(Rejection rejection);

  void recordsExpired(long count);

  /** Kafka has lost records that it had acknowledged, or may have. */
  void recordsLost(String report);

  /** The clock reads this much below one that the partition has gone by. */
  default void clockWentBack(long ms) {}

  /**
   * Tasks that such a clock put off are still being made due, and new ones no longer wait for that.
   */
  default void clockHoldRanOut() {}

  /** A scan of the stored tasks met more tombstones than Cassandra allows, and was narrowed. */
  default void crowded() {}

  /** Stored state is not as it should be, and the partition works around it. */
  void damaged(String what);

  /** An audit has mended stored state. */
  void repaired(String what);

  /** A call to Kafka or Cassandra failed, and will be made again. */
  void retrying(Throwable cause);
}
