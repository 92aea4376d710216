package dev.scheduler.core.wire;

import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import java.util.List;

/** What one instance sends another. Any may be lost (rule 16). */
public sealed interface Message {
  /**
   * All that an instance holds. It is sent at each change and every second.
   *
   * @param consuming whether it is in the consumer group, and so can be given partitions
   * @param readsFormat the newest format version that it reads (rule 23). A release that does not
   *     send this arrives as 0, and reads version 1.
   * @param formatLimit the highest format version that it agrees to raise the keyspace to
   * @param reachesKafka whether Kafka answered its last probe
   * @param assigned how many partitions Kafka has given it. It may hold more, since a partition
   *     runs on until its next owner has it.
   */
  record Presence(
      String name,
      String site,
      boolean leaving,
      boolean consuming,
      boolean reachesStore,
      List<Holding> holdings,
      int readsFormat,
      int formatLimit,
      boolean reachesKafka,
      int assigned)
      implements Message {}

  record ToPartition(int partition, PoolRequest request) implements Message {}

  record ToPool(String pool, Update update) implements Message {}

  record Request(long id, Question<?> question) implements Message {}

  record Response(long id, Object answer) implements Message {}

  /** A request cannot be answered now. */
  record Refusal(long id, String why) implements Message {}
}
