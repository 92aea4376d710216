package dev.scheduler.core.tenant;

import dev.scheduler.core.settings.Field;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the records that an instance has refused for a quota, and what it has dropped for an
 * erasure.
 */
public final class Refusals {
  private static final int MOST_RECENT = 100;

  /** How many records one quota of a tenant has refused with no long break, and when the last. */
  public record Streak(String tenant, Field quota, long records, long lastMs) {}

  private final Map<String, Streak> recent = new LinkedHashMap<>();
  private final Map<Field, Long> totals = new EnumMap<>(Field.class);
  private final AtomicLong dropped = new AtomicLong();

  public synchronized void refused(String tenant, Field quota, long records, long nowMs) {
    totals.merge(quota, records, Long::sum);
    Streak before = recent.remove(tenant);
    recent.put(
        tenant,
        new Streak(
            tenant,
            quota,
            records + (before != null && before.quota() == quota ? before.records() : 0),
            nowMs));
    if (recent.size() > MOST_RECENT) {
      recent.remove(recent.keySet().iterator().next());
    }
  }

  /** Forgets the streaks that ended before a time, and gives the others. */
  public synchronized List<Streak> since(long ms) {
    recent.values().removeIf(streak -> streak.lastMs() < ms);
    return List.copyOf(recent.values());
  }

  public synchronized long total(Field quota) {
    return totals.getOrDefault(quota, 0L);
  }

  /** A record or an errand of an erased tenant is kept nowhere. */
  public void drop() {
    dropped.incrementAndGet();
  }

  public long dropped() {
    return dropped.get();
  }
}
