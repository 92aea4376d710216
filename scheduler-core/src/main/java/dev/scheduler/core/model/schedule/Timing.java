package dev.scheduler.core.model.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.record.Times;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import org.jspecify.annotations.Nullable;

/**
 * When a schedule fires. The times are nominal: jitter comes on top.
 *
 * @param cron empty if {@code everyMs} is given
 * @param everyMs 0 if {@code cron} is given
 */
public record Timing(
    String cron, long everyMs, String zone, @Nullable Long startAtMs, @Nullable Long endAtMs) {
  public static final long LEAST_EVERY_MS = 1_000;

  /** The times themselves. An interval with no start counts from {@code savedAtMs}. */
  public Series series(long savedAtMs) {
    Series next = unbounded(savedAtMs);
    return afterMs -> {
      long nextMs = next.after(startAtMs == null ? afterMs : Math.max(afterMs, startAtMs - 1));
      return nextMs > requireNonNullElse(endAtMs, Times.MAX_MS) ? Cron.NEVER : nextMs;
    };
  }

  /** The same times, also before the start and after the end. */
  public Series unbounded(long savedAtMs) {
    Series next;
    if (cron.isEmpty()) {
      long anchorMs = startAtMs != null ? startAtMs : savedAtMs - Math.floorMod(savedAtMs, 1000);
      next = afterMs -> afterMs + everyMs - Math.floorMod(afterMs - anchorMs, everyMs);
    } else {
      Cron parsed = Cron.parse(cron);
      ZoneRules rules = ZoneId.of(zone).getRules();
      next = afterMs -> parsed.nextMs(afterMs, rules);
    }
    return next;
  }
}
