package dev.scheduler.core.actor;

import dev.scheduler.core.actor.metrics.PoolGauges;
import dev.scheduler.core.actor.metrics.Vitals;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolView;
import java.util.Map;

/** Shows a pool's counts in its view, its gauges and the diagnosis. */
final class PoolReporter {
  private final PoolContext context;
  private final Pool pool;
  private final SettingsKeeper settings;
  private final PoolGauges gauges;
  private int ticksSinceReport;

  PoolReporter(PoolContext context, Pool pool, SettingsKeeper settings) {
    this.context = context;
    this.pool = pool;
    this.settings = settings;
    gauges = context.environment().meters().pool(context.name());
  }

  PoolView view() {
    Map<String, Usage> tenants = pool.usage(context.nowMs());
    Usage total =
        new Usage(
            pool.ready(),
            pool.running(),
            pool.dispatch().slots(),
            tenants.values().stream().mapToLong(Usage::desiredSlots).sum());
    return new PoolView(settings.values(), settings.stored().changes(), total, tenants);
  }

  /** A report walks every tenant and queue, so a pool that has many reports less often. */
  void tick() {
    if (++ticksSinceReport >= pool.dispatch().ticksPerWalk()) {
      ticksSinceReport = 0;
      PoolView view = view();
      gauges.set(view);
      vitals()
          .pool(
              context.name(),
              new Vitals.PoolState(view.total(), pool.dispatch().obstacles().all()));
    }
  }

  void close() {
    gauges.close();
    vitals().pool(context.name(), null);
  }

  private Vitals vitals() {
    return context.environment().meters().vitals();
  }
}
