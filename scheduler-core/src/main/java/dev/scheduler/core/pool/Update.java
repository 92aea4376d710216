package dev.scheduler.core.pool;

import dev.scheduler.core.task.QueueKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a partition tells a pool.
 *
 * @param previous the number of the update before it, or {@link #FULL}
 * @param grantsSeen the last grant that the offers allow for
 * @param offers how many tasks are ready, in the queues where that changed
 * @param answered the grants that have started all that they will
 * @param payloadBytes the payload size that grants should allow for, in the queues where that
 *     changed; null from an instance that does not say
 * @param resync the number of the first resync that this update answers, or 0
 * @param count that by which the partition has its tasks; 0 from an instance that does not say
 */
public record Update(
    int partition,
    long epoch,
    long number,
    long previous,
    long grantsSeen,
    Map<QueueKey, Long> offers,
    List<Long> answered,
    List<AttemptChange> changes,
    @Nullable Map<QueueKey, Integer> payloadBytes,
    long resync,
    int count) {
  /**
   * Marks an update that has every offer and every live attempt, and so replaces all earlier ones.
   */
  public static final long FULL = 0;

  /** An update that says nothing of payloads, and answers no resync. */
  public Update(
      int partition,
      long epoch,
      long number,
      long previous,
      long grantsSeen,
      Map<QueueKey, Long> offers,
      List<Long> answered,
      List<AttemptChange> changes) {
    this(partition, epoch, number, previous, grantsSeen, offers, answered, changes, null, 0, 0);
  }

  /** Whether it only repeats the number of the update before it, so that a gap would show. */
  public boolean beat() {
    return previous != FULL && offers.isEmpty() && answered.isEmpty() && changes.isEmpty();
  }

  /** Whether it says that the partition has nothing of the pool's. */
  public boolean vacant() {
    return previous == FULL && offers.isEmpty() && changes.isEmpty();
  }
}
