package dev.scheduler.core.model.schedule;

import dev.scheduler.core.model.cron.Cron;
import java.util.List;
import java.util.stream.LongStream;

/** A schedule's nominal times. */
public interface Series {
  /** The first time strictly after {@code ms}, or {@link Cron#NEVER}. */
  long after(long ms);

  /** The times from {@code firstMs} on, inclusive. */
  default LongStream from(long firstMs) {
    return LongStream.iterate(after(firstMs - 1), ms -> ms != Cron.NEVER, this::after);
  }

  /**
   * The newest {@code count} times from {@code firstMs} to before {@code beforeMs}, oldest first. A
   * long stretch costs no more than a short one.
   */
  default List<Long> newest(long firstMs, long beforeMs, int count) {
    for (long spanMs = 1_000; ; spanMs *= 2) {
      long fromMs = Math.max(firstMs, beforeMs - spanMs);
      List<Long> times = from(fromMs).takeWhile(ms -> ms < beforeMs).boxed().toList();
      if (times.size() >= count || fromMs == firstMs) {
        return times.subList(Math.max(0, times.size() - count), times.size());
      }
    }
  }
}
