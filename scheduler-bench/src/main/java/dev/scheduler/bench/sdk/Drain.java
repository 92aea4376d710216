package dev.scheduler.bench.sdk;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Site;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.workload.Figure;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;

/** Times a worker from outside, while it works through a stored backlog. */
final class Drain {
  /** The worker's start and its warming up are left out, and so is the thin end. */
  private static final double COUNTED_FROM = 0.2;

  private static final double COUNTED_TO = 0.95;
  private static final int STALL_SECONDS = 60;

  private Drain() {}

  /** {@code done} counts the finished tasks, which must come to exactly {@code total}. */
  static Figure measure(Site site, long total, LongSupplier done, String detail) {
    long first = await(site, done, (long) (total * COUNTED_FROM));
    long began = System.nanoTime();
    long last = await(site, done, (long) (total * COUNTED_TO));
    double seconds = Time.secondsSince(began);
    long all = await(site, done, total);
    return new Figure(
        (last - first) / seconds,
        String.format(Locale.ROOT, "%,d tasks in %.1f s, %s", last - first, seconds, detail),
        all == total ? List.of() : List.of(all + " tasks ended, of " + total));
  }

  /** Waits until a count has come to a number, and gives it. */
  static long await(Site site, LongSupplier count, long wanted) {
    long seen = count.getAsLong();
    for (long movedNanos = System.nanoTime(); seen < wanted; ) {
      site.checkAlive();
      if (Time.secondsSince(movedNanos) > STALL_SECONDS) {
        throw new BenchException(
            "no progress for a minute, at " + seen + " of " + wanted + " tasks");
      }
      Time.pause(0.25);
      long now = count.getAsLong();
      movedNanos = now == seen ? movedNanos : System.nanoTime();
      seen = now;
    }
    return seen;
  }
}
