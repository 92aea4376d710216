package dev.scheduler.core.pool;

import dev.scheduler.core.task.QueueKey;
import java.util.List;
import java.util.Map;

/**
 * What a partition tells a pool.
 *
 * @param previous the number of the update before it, or {@link #FULL}
 * @param grantsSeen the last grant that the offers allow for
 * @param offers how many tasks are ready, in the queues where that changed
 * @param answered the grants that have started all that they will
 */
public record Update(
    int partition,
    long epoch,
    long number,
    long previous,
    long grantsSeen,
    Map<QueueKey, Long> offers,
    List<Long> answered,
    List<AttemptChange> changes) {
  /**
   * Marks an update that has every offer and every live attempt, and so replaces all earlier ones.
   */
  public static final long FULL = 0;
}
