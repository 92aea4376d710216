package dev.scheduler.core.actor.metrics;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.diagnosis.Effort;
import dev.scheduler.core.diagnosis.Failure;
import dev.scheduler.core.diagnosis.FailureGroups;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.diagnosis.Measure;
import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Work;
import dev.scheduler.core.grid.Usage;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Holds what an instance's actors count until the diagnosis takes it. Every map has a bound. */
public final class Vitals {
  private static final int MOST_GROUPS = 1_000;

  /** A pool that lives here, as of its last tick. */
  public record PoolState(Usage usage, List<HoldUp> holdUps) {}

  /** All that has been counted since the last call of {@link #take}. */
  public record Taken(
      Map<Measure, Long> measures,
      Map<Work, Effort> efforts,
      Collection<Failure> failures,
      Collection<Punctuality> punctuality) {}

  private final Map<Measure, LongAdder> measures = new EnumMap<>(Measure.class);
  private final Map<Work, Effort> efforts = new ConcurrentHashMap<>();
  private final FailureGroups failures = new FailureGroups(MOST_GROUPS);
  private final Map<List<String>, Punctuality> punctuality = new ConcurrentHashMap<>();
  private final Map<String, PoolState> pools = new ConcurrentHashMap<>();

  Vitals() {
    EnumSet.allOf(Measure.class).forEach(measure -> measures.put(measure, new LongAdder()));
  }

  public void add(Measure measure, long amount) {
    requireNonNull(measures.get(measure)).add(amount);
  }

  public Map<String, PoolState> pools() {
    return Map.copyOf(pools);
  }

  public Taken take() {
    Map<Measure, Long> sums = new EnumMap<>(Measure.class);
    measures.forEach(
        (measure, adder) -> {
          long sum = adder.sumThenReset();
          if (sum != 0) {
            sums.put(measure, sum);
          }
        });
    List<Failure> failed;
    synchronized (failures) {
      failed = failures.take();
    }
    return new Taken(sums, drain(efforts), failed, drain(punctuality).values());
  }

  public void pool(String name, @Nullable PoolState state) {
    pools.compute(name, (key, before) -> state);
  }

  void ended(Work work, Effort effort) {
    efforts.merge(full(efforts, work) ? Work.OTHERS : work, effort, Effort::plus);
  }

  void failed(Failure failure) {
    synchronized (failures) {
      failures.add(failure);
    }
  }

  void started(String pool, String tenant, boolean onTime) {
    List<String> key = List.of(pool, tenant);
    key = full(punctuality, key) ? List.of(Work.OTHERS.pool(), Work.OTHERS.pool()) : key;
    punctuality.merge(
        key, new Punctuality(key.get(0), key.get(1), 1, onTime ? 1 : 0), Punctuality::plus);
  }

  private static <K> boolean full(Map<K, ?> map, K key) {
    return map.size() >= MOST_GROUPS && !map.containsKey(key);
  }

  private static <K, V> Map<K, V> drain(Map<K, V> counts) {
    Map<K, V> taken = new HashMap<>();
    List.copyOf(counts.keySet()).forEach(key -> taken.put(key, counts.remove(key)));
    return taken;
  }
}
