package dev.scheduler.core.grid;

import dev.scheduler.core.settings.Quota;
import java.util.Objects;

/** The pause, the cap and the rate of one tenant or one type. */
final class Gate {
  private static final long BURST_MS = 1_000;

  final Turns turns = new Turns();
  Quota quota;

  /** Starts that are granted and not yet answered. */
  int granted;

  /** Live attempts, and those that are granted. */
  int busy;

  /** The moment up to which the rate's starts have been used. */
  private double usedUpToMs;

  /**
   * The starts before {@code sinceMs} are not known, so the rate allows only one start at that
   * time.
   */
  Gate(Quota quota, long sinceMs) {
    this.quota = quota;
    usedUpToMs = sinceMs - intervalMs();
  }

  void configure(Quota next, long nowMs) {
    boolean sameRate = Objects.equals(next.rate(), quota.rate());
    quota = next;
    usedUpToMs = sameRate ? usedUpToMs : nowMs - intervalMs();
  }

  /** How many may start now. A cap admits none unless it is {@code certain} how many run. */
  int room(long nowMs, boolean certain) {
    if (quota.paused() || (quota.capped() && !certain)) {
      return 0;
    }
    double byRate =
        quota.rate() == null
            ? Integer.MAX_VALUE
            : Math.min(
                    // Grants that a stalled partition holds would otherwise pile up, and start all
                    // at once.
                    Math.max(1, BURST_MS / intervalMs()) - granted,
                    (nowMs - earliestMs(nowMs)) / intervalMs())
                + 1e-3;
    return (int) Math.max(0, Math.min(quota.maxRunning() - busy, byRate));
  }

  /** Counts starts against the rate, or with a negative count, hands them back. */
  void use(int count, long nowMs) {
    if (quota.rate() != null) {
      usedUpToMs = earliestMs(nowMs) + count * intervalMs();
    }
  }

  /** When the rate next admits one, if it admits none now. */
  long opensAtMs(long nowMs) {
    long atMs = (long) Math.ceil(usedUpToMs + intervalMs());
    return quota.rate() != null && atMs > nowMs ? atMs : Long.MAX_VALUE;
  }

  /** Whether its rate has been used up lately. */
  boolean paced(long nowMs) {
    return nowMs - usedUpToMs < Math.max(intervalMs(), BURST_MS / 2.0);
  }

  boolean limited() {
    return quota.capped() || quota.rate() != null;
  }

  /** Whether a new gate would do as well. */
  boolean atRest(long nowMs) {
    return busy == 0 && (quota.rate() == null || earliestMs(nowMs) > usedUpToMs);
  }

  private double earliestMs(long nowMs) {
    return Math.max(usedUpToMs, nowMs - Math.max(BURST_MS, intervalMs()));
  }

  private double intervalMs() {
    return quota.rate() == null ? 0 : quota.rate().intervalMs();
  }
}
