package dev.scheduler.core.model.task;

/** How often a task is attempted, and how long it pauses in between. */
public record RetryPolicy(int maxAttempts, long backoffMs, long maxBackoffMs) {
  public static final RetryPolicy DEFAULT = new RetryPolicy(10, 1_000, 3_600_000);

  private static final double JITTER = 0.2;

  /**
   * The pause after a failed attempt.
   *
   * @param attempt the attempt that failed, from 1
   * @param chance a random number from 0 to 1, which picks the jitter
   */
  public long pauseMs(int attempt, double chance) {
    // In floating point, so that no number of doublings overflows.
    double pause = Math.min(Math.scalb((double) backoffMs, attempt - 1), (double) maxBackoffMs);
    return (long) (pause + pause * JITTER * chance);
  }
}
