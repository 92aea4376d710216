package dev.scheduler.bench.workload;

import dev.scheduler.bench.side.BenchTask;
import java.util.Locale;

/** The ways in which tasks can wait. */
public enum Kind {
  /** Due from a day to a month ahead. */
  FUTURE,
  /** Due, in a pool with no workers. */
  OVERDUE,
  /** Due, in the workers' own pool, behind a task that holds their key while it backs off. */
  STUCK,
  /** As overdue, over a million ordering keys. */
  KEYS,
  /** As overdue, over 10,000 tenants. */
  TENANTS,
  /** Suspended, each for a task of its own that never comes. */
  SUSPENDED;

  static final String STUCK_KEY = "stuck";

  BenchTask task(long index) {
    BenchTask due = BenchTask.now(BenchTask.MUST_WAIT);
    BenchTask unserved = due.withPool("unserved");
    return switch (this) {
      case FUTURE -> BenchTask.future();
      case OVERDUE -> unserved;
      case STUCK -> due.withOrderingKey(STUCK_KEY);
      case KEYS -> unserved.withOrderingKey("key-" + index % 1_000_000);
      case TENANTS -> unserved.withTenant("tenant-" + index % 10_000);
      case SUSPENDED -> due.withDependency("never-" + index);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
