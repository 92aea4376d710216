package dev.scheduler.core.actor.metrics;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.pool.PoolView;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One pool's counts as metrics, for as long as the pool lives on this instance. */
public final class PoolGauges {
  /** So that the number of series is bounded, the tenants after those that want most are summed. */
  static final int NAMED_TENANTS = 100;

  /** The most tenants that all pools of an instance name together. */
  static final int NAMED_IN_ALL = 2_000;

  /** Pools with no workers stop naming tenants here, which leaves room for the other pools. */
  static final int NAMED_IN_UNSTAFFED = NAMED_IN_ALL / 2;

  private static final String OTHERS = "(others)";

  private record Kind(String name, String description, ToLongFunction<Usage> value) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind("tasks.ready", "Due tasks that have not started", Usage::ready),
          new Kind("tasks.running", "Live attempts", Usage::running),
          new Kind("slots", "Workers' slots", Usage::slots),
          new Kind(
              "desired.slots",
              "Running tasks, plus ready ones that lack only a slot",
              Usage::desiredSlots));

  /** The gauges of the pool, or of one tenant. */
  private final class Series {
    private final List<Gauge> gauges = new ArrayList<>();
    private volatile Usage usage = Usage.NONE;

    Series(String prefix, Tags tags) {
      for (Kind kind : KINDS) {
        gauges.add(
            Gauge.builder(prefix + kind.name(), () -> kind.value().applyAsLong(usage))
                .description(kind.description())
                .tags(tags)
                .register(registry));
      }
    }

    void remove() {
      gauges.forEach(registry::remove);
    }
  }

  private final MeterRegistry registry;
  private final Tags tags;
  private final Map<String, Series> tenants = new HashMap<>();
  private @Nullable Series total;

  /** How many tenants all pools of the instance have taken room for. */
  private final AtomicInteger namedInAll;

  /** This pool's part of {@link #namedInAll}, which it keeps until it stops. */
  private int named;

  PoolGauges(MeterRegistry registry, String pool, AtomicInteger namedInAll) {
    this.namedInAll = namedInAll;
    this.registry = registry;
    tags = Tags.of("pool", pool);
  }

  public void set(PoolView view) {
    // The gauges are registered at the first tick. By then a predecessor of this pool on this
    // instance has removed its own.
    total = total == null ? new Series("scheduler.", tags) : total;
    total.usage = view.total();

    Set<String> known = new HashSet<>(tenants.keySet());
    known.remove(OTHERS);
    view.tenants().keySet().stream().limit(NAMED_TENANTS).forEach(known::add);
    makeRoom(Math.min(known.size(), NAMED_TENANTS), view.total().slots() > 0);

    Map<String, Usage> shown = new HashMap<>();
    view.tenants().entrySet().stream()
        .sorted(
            Comparator.comparingLong(
                tenant -> -Math.max(tenant.getValue().desiredSlots(), tenant.getValue().ready())))
        .forEachOrdered(
            tenant ->
                shown.merge(
                    shown.size() < named ? tenant.getKey() : OTHERS,
                    tenant.getValue(),
                    Usage::plus));
    // A tenant that has gone quiet stays at zero while there is room, so that an autoscaler sees
    // its gauges fall.
    for (String name : List.copyOf(tenants.keySet())) {
      if (shown.size() < named) {
        shown.putIfAbsent(name, Usage.NONE);
      } else if (!shown.containsKey(name)) {
        requireNonNull(tenants.remove(name)).remove();
      }
    }
    shown.forEach(
        (name, usage) ->
            tenants.computeIfAbsent(
                        name, any -> new Series("scheduler.tenant.", tags.and("tenant", name)))
                    .usage =
                usage);
  }

  public void close() {
    Optional.ofNullable(total).ifPresent(Series::remove);
    tenants.values().forEach(Series::remove);
    namedInAll.addAndGet(-named);
    named = 0;
  }

  private void makeRoom(int wanted, boolean staffed) {
    int most = staffed ? NAMED_IN_ALL : NAMED_IN_UNSTAFFED;
    while (named < wanted && namedInAll.getAndUpdate(all -> all < most ? all + 1 : all) < most) {
      named++;
    }
  }
}
