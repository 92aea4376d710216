package dev.scheduler.bench.chaos.history;

/**
 * A fault from its beginning until it was undone.
 *
 * @param subject the instance, worker or server that it struck
 * @param to {@link History#NEVER} while it lasts
 */
public record Strike(String fault, Effect effect, String subject, long from, long to) {
  /** What a fault means to the checks. */
  public enum Effect {
    /** The service may be late, and must keep every other promise. */
    DELAY,
    WORKER_KILLED,
    WORKER_STALLED,
    CLOCK_AHEAD,
    CLOCK_BEHIND,
    /** Stuck tasks pile up, and nothing else may be late for it. */
    BACKLOG
  }

  public boolean overlaps(long start, long end) {
    return from <= end && start <= to;
  }
}
