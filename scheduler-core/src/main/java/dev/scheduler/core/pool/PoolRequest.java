package dev.scheduler.core.pool;

import dev.scheduler.core.model.task.Outcome;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.task.QueueKey;
import java.util.List;

/**
 * What a pool asks of a partition. Each is safe to repeat, and one from an older epoch is refused.
 */
public record PoolRequest(String pool, long epoch, Body body) {
  public sealed interface Body {}

  /**
   * Start up to so many tasks of a queue for a worker.
   *
   * @param payloadBytes the largest payload that the pool has room for, or 0 for any
   * @param partitionEpoch that of the owner whose offer it answers, or 0 if the pool does not say
   */
  public record Grant(
      long number, QueueKey queue, String worker, int count, int payloadBytes, long partitionEpoch)
      implements Body {
    public Grant(long number, QueueKey queue, String worker, int count) {
      this(number, queue, worker, count, 0, 0);
    }
  }

  /**
   * Start nothing more for the grants up to this one, and send a full update.
   *
   * @param number counts up the pool's resyncs with this partition, from a number that its
   *     predecessors did not use; 0 if the pool does not count
   */
  public record Resync(long lastGrant, long number) implements Body {}

  /**
   * Say whether these attempts are live on the worker, and if {@code resend}, give their payloads.
   */
  public record Verify(String worker, List<Token> tokens, boolean resend) implements Body {}

  /** End those of these attempts that are still live. */
  public record Abandon(String worker, List<Token> tokens, Outcome outcome) implements Body {}
}
