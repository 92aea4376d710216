package dev.scheduler.core.tenant;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * How many tasks are open, for the tenants that have a {@code maxOpen}. This instance's partitions
 * count exactly. The other instances' counts are up to a second old.
 */
public final class OpenCounts {
  /**
   * One instance's counts, and the partitions that they cover.
   *
   * @param leastHomes the lowest count of partitions by which one of those has its tasks, or 0
   */
  public record Report(Set<Integer> partitions, Map<String, Long> open, int leastHomes) {}

  /** This instance's partitions, each with the count by which it has its tasks. */
  private final Map<Integer, Integer> partitions = new ConcurrentHashMap<>();

  private final AtomicInteger mostHomes = new AtomicInteger();
  private final Map<String, Long> own = new ConcurrentHashMap<>();
  private volatile List<Report> others = List.of();

  /**
   * A partition that has just moved or split is counted once or not at all, so no record is wrongly
   * refused.
   */
  public long open(String tenant) {
    long open = own.getOrDefault(tenant, 0L);
    for (Report other : others) {
      open +=
          other.leastHomes() >= mostHomes.get()
                  && Collections.disjoint(other.partitions(), partitions.keySet())
              ? other.open().getOrDefault(tenant, 0L)
              : 0;
    }
    return open;
  }

  public Report report() {
    return new Report(
        partitions(),
        Map.copyOf(own),
        partitions.values().stream().filter(homes -> homes > 0).min(Integer::compare).orElse(0));
  }

  /** Those that run on this instance. */
  public Set<Integer> partitions() {
    return Set.copyOf(partitions.keySet());
  }

  public void hear(List<Report> reports) {
    reports.forEach(report -> mostHomes.accumulateAndGet(report.leastHomes(), Math::max));
    Set<Integer> covered = new HashSet<>();
    others =
        reports.stream()
            .filter(
                report ->
                    Collections.disjoint(report.partitions(), covered)
                        && covered.addAll(report.partitions()))
            .toList();
  }

  public Share join(int partition, int homes) {
    partitions.put(partition, homes);
    mostHomes.accumulateAndGet(homes, Math::max);
    return new Share(partition);
  }

  /** One partition's part of the counts. Only its thread uses it. */
  public final class Share {
    private final int partition;
    private final Map<String, Long> counts = new HashMap<>();
    private boolean left;

    private Share(int partition) {
      this.partition = partition;
    }

    public void add(String tenant, long change) {
      if (change != 0 && !left) {
        counts.merge(tenant, change, OpenCounts::sumOrNull);
        own.merge(tenant, change, OpenCounts::sumOrNull);
      }
    }

    public void replace(Map<String, Long> next) {
      Map.copyOf(counts)
          .forEach((tenant, count) -> add(tenant, next.containsKey(tenant) ? 0 : -count));
      next.forEach((tenant, count) -> add(tenant, count - counts.getOrDefault(tenant, 0L)));
    }

    public void leave() {
      if (!left) {
        replace(Map.of());
        partitions.remove(partition);
      }
      left = true;
    }
  }

  private static @Nullable Long sumOrNull(long one, long other) {
    return one + other == 0 ? null : Long.valueOf(one + other);
  }
}
