package dev.scheduler.core.actor;

import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Section;
import dev.scheduler.core.settings.StoredSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What an instance's config file and class path give its pools.
 *
 * @param defaults by pool, with those of every pool under {@code *}
 * @param mostWorkers in one pool
 * @param idleAfter how long a pool runs on with no sign of tasks or workers
 */
public record PoolSetup(
    Map<String, AllocationPolicy> policies,
    Map<String, List<Edit>> defaults,
    int mostPools,
    int mostWorkers,
    Duration idleAfter) {
  /**
   * A pool stops after this long unused. That is several times the pause between the beats of a
   * partition that has tasks of the pool.
   */
  private static final Duration IDLE_AFTER = Duration.ofMinutes(1);

  public PoolSetup(
      Map<String, AllocationPolicy> policies,
      Map<String, List<Edit>> defaults,
      int mostPools,
      int mostWorkers) {
    this(policies, defaults, mostPools, mostWorkers, IDLE_AFTER);
  }

  /** The values in force, where those that are stored come last. */
  public List<Edit> values(String pool, StoredSettings stored) {
    return StoredSettings.merge(
        PoolSettings.DEFAULTS,
        Stream.of(
                defaults.getOrDefault(Section.EACH, List.of()),
                defaults.getOrDefault(pool, List.of()),
                stored.values())
            .flatMap(List::stream)
            .toList());
  }
}
