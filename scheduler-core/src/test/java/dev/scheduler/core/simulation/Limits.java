package dev.scheduler.core.simulation;

import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.grid.Dedicated;
import dev.scheduler.core.grid.Shared;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.partition.NameLimits;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Field;
import dev.scheduler.core.settings.PoolSettings;
import dev.scheduler.core.settings.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The limits that a run sets, and the checks that they hold. */
final class Limits {
  static final String FLOODING_TENANT = "flood";
  static final NameLimits.Most NAMES = new NameLimits.Most(10, 10, Workload.TYPES.size());

  private static final String LIMITED_POOL = "pdf";
  private static final String DEDICATED_POOL = "default";
  private static final String CAPPED_TENANT = "acme";
  private static final String PACED_TYPE = "report";
  private static final int MAX_RUNNING = 1;
  private static final long INTERVAL_MS = 1_000;

  /** One start is on hand, and a partition may have held back the one before. */
  private static final int BURST = 2;

  private final Timeline timeline;
  private final boolean limited;
  private final boolean dedicated;
  private final List<Long> pacedStartsMs = new ArrayList<>();
  private final List<Long> unsettledMs = new ArrayList<>();

  Limits(Timeline timeline) {
    this.timeline = timeline;
    limited = timeline.chance(0.5);
    dedicated = timeline.chance(0.4);
  }

  static boolean floods(TaskKey key) {
    return key.tenant().equals(FLOODING_TENANT);
  }

  PoolSettings settings(String pool) {
    return limited && pool.equals(LIMITED_POOL)
        ? PoolSettings.of(
            List.of(
                new Edit(Section.TENANTS, CAPPED_TENANT, Field.MAX_RUNNING, "" + MAX_RUNNING),
                new Edit(Section.TYPES, PACED_TYPE, Field.RATE, "1/s")))
        : PoolSettings.DEFAULT;
  }

  AllocationPolicy policy(String pool) {
    return dedicated && pool.equals(DEDICATED_POOL) ? new Dedicated.Policy() : new Shared.Policy();
  }

  /** A partition has a new owner or its clock has jumped, which may give a rate a start more. */
  void unsettle() {
    unsettledMs.add(timeline.nowMs());
  }

  /** Judges a durable start, against the tasks as they were before it. */
  void starts(Task task, long atMs, List<Task> tasks) {
    if (!limited || !task.spec().pool().equals(LIMITED_POOL)) {
      return;
    }
    if (task.key().tenant().equals(CAPPED_TENANT)) {
      List<TaskKey> running =
          tasks.stream()
              .filter(other -> other.attempt() != null && other.spec().pool().equals(LIMITED_POOL))
              .map(Task::key)
              .filter(key -> key.tenant().equals(CAPPED_TENANT))
              .toList();
      timeline.check(
          running.size() < MAX_RUNNING, "maxRunning: %s starts beside %s", task.key(), running);
    }
    if (task.spec().type().equals(PACED_TYPE)) {
      pacedStartsMs.add(atMs);
      pacedStartsMs.forEach(fromMs -> checkRate(fromMs, atMs));
    }
  }

  void executes(String worker, String pool, Set<Token> tokens) {
    timeline.check(
        !dedicated
            || !pool.equals(DEDICATED_POOL)
            || tokens.stream().map(token -> token.key().tenant()).distinct().count() <= 1,
        "the dedicated %s has the tasks of two tenants: %s",
        worker,
        tokens);
  }

  /** Each owner stands for an instance, and so admits its own share of a flood of types. */
  void checkNames(World world) {
    world.model().tasks().stream()
        .filter(task -> floods(task.key()))
        .collect(Collectors.groupingBy(task -> world.grownHome(task.key()), Collectors.counting()))
        .forEach(
            (partition, types) ->
                timeline.check(
                    types <= NAMES.types(), "partition %d admits %d types", partition, types));
  }

  private void checkRate(long fromMs, long toMs) {
    if (fromMs > toMs) {
      return;
    }
    long starts = pacedStartsMs.stream().filter(ms -> ms >= fromMs && ms <= toMs).count();
    long more = unsettledMs.stream().filter(ms -> ms >= fromMs - 30_000 && ms <= toMs).count();
    timeline.check(
        starts <= (toMs - fromMs) / INTERVAL_MS + 1 + BURST + more,
        "rate: %d tasks start in %d ms",
        starts,
        toMs - fromMs);
  }
}
