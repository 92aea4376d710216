package dev.scheduler.core.model.schedule;

/**
 * What a user asked of a schedule, but for its task's spec.
 *
 * @param orderingKey that of its tasks; empty for none
 */
public record Plan(
    Timing timing, Overlap overlap, Missed missed, long jitterMs, String orderingKey) {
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
