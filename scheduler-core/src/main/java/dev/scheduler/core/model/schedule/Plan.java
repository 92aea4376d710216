package dev.scheduler.core.model.schedule;

import org.jspecify.annotations.Nullable;

/**
 * What a user asked of a schedule, but for its task's spec.
 *
 * @param orderingKey that of its tasks; empty for none
 */
public record Plan(
    Timing timing,
    Overlap overlap,
    Missed missed,
    long jitterMs,
    String orderingKey,
    @Nullable String owner) {
  public Plan(Timing timing, Overlap overlap, Missed missed, long jitterMs, String orderingKey) {
    this(timing, overlap, missed, jitterMs, orderingKey, null);
  }

  /**
   * The owner is whoever keeps the schedule in files. A plan that names none keeps the one before.
   */
  public Plan orOwnedBy(@Nullable String earlier) {
    return new Plan(
        timing, overlap, missed, jitterMs, orderingKey, owner != null ? owner : earlier);
  }

  /** What becomes of a time while the last run is not final. The order is the stored one. */
  public enum Overlap {
    SKIP,
    QUEUE,
    ALLOW
  }

  /** Which of the times that passed during downtime still run. The order is the stored one. */
  public enum Missed {
    LATEST,
    ALL,
    SKIP
  }
}
