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
   */
  record Presence(
      String name,
      String site,
      boolean leaving,
      boolean consuming,
      boolean reachesStore,
      List<Holding> holdings)
      implements Message {}

  record ToPartition(int partition, PoolRequest request) implements Message {}

  record ToPool(String pool, Update update) implements Message {}

  record Request(long id, Question<?> question) implements Message {}

  record Response(long id, Object answer) implements Message {}

  /** A request cannot be answered now. */
  record Refusal(long id, String why) implements Message {}
}
