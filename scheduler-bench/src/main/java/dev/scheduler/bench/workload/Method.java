package dev.scheduler.bench.workload;

import java.util.ArrayList;
import java.util.List;

/**
 * The sizes and times of a run.
 *
 * @param seconds the least time that a measurement covers
 * @param unfinished how far any producer may get ahead; 0 for each side's own bound
 */
public record Method(int seconds, int warmupSeconds, long backlog, long stored, int unfinished) {
  public static final Method STANDARD = new Method(30, 60, 1_000_000, 10_000_000, 0);

  /** The uncounted start of each measurement, in which queues fill and new code paths compile. */
  int leadInSeconds() {
    return Math.min(warmupSeconds, 5);
  }

  /** The options that take a run outside the standard method. */
  public List<String> departures() {
    List<String> found = new ArrayList<>();
    if (seconds < STANDARD.seconds) {
      found.add("--seconds " + seconds);
    }
    if (warmupSeconds < STANDARD.warmupSeconds) {
      found.add("--warmup " + warmupSeconds);
    }
    if (backlog != STANDARD.backlog) {
      found.add("--backlog " + backlog);
    }
    if (stored != STANDARD.stored) {
      found.add("--stored " + stored);
    }
    if (unfinished != STANDARD.unfinished) {
      found.add("--unfinished " + unfinished);
    }
    return found;
  }
}
