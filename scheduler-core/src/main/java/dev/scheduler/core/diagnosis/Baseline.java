package dev.scheduler.core.diagnosis;

/**
 * What is usual of a duration. It is learned from the first hundred, and then follows over hours.
 */
public record Baseline(long count, long meanMicros) {
  public static final Baseline NONE = new Baseline(0, 0);

  private static final int LEARNED_FROM = 100;
  private static final int JUDGED_FROM = 10;
  private static final long FOLLOWS_MS = 3_600_000;
  private static final int FACTOR = 3;

  /** Takes in what a stretch of time brought. */
  public Baseline after(Effort recent, long spanMs) {
    double share =
        learned()
            ? (double) spanMs / FOLLOWS_MS
            : (double) recent.count() / (count + recent.count());
    // An outage must not become the norm before anyone has seen it.
    double micros =
        Math.min(
            1e3 * recent.totalMs() / recent.count(),
            learned() ? FACTOR * (meanMicros + 1e5) : Double.MAX_VALUE);
    return new Baseline(
        count + recent.count(), Math.round(meanMicros + share * (micros - meanMicros)));
  }

  public boolean learned() {
    return count >= LEARNED_FROM;
  }

  public long meanMs() {
    return meanMicros / 1_000;
  }

  /** Whether recent times are several times the usual, and longer by at least {@code marginMs}. */
  public boolean exceededBy(Effort recent, long marginMs) {
    return learned()
        && recent.count() >= JUDGED_FROM
        && recent.meanMs() >= Math.max(FACTOR * meanMs(), meanMs() + marginMs);
  }
}
