package dev.scheduler.server.oncall;

import dev.scheduler.core.actor.metrics.Vitals;
import dev.scheduler.core.diagnosis.Effort;
import dev.scheduler.core.diagnosis.Failure;
import dev.scheduler.core.diagnosis.Punctuality;
import dev.scheduler.core.diagnosis.Sample;
import dev.scheduler.core.diagnosis.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What an instance has counted lately: samples for ten minutes, attempts for one window,
 * punctuality for an hour.
 */
final class Recent {
  private static final long HALF_HOUR_MS = Duration.ofMinutes(30).toMillis();
  private static final int MOST_TENANTS = 2_000;

  private final Deque<Sample> samples = new ArrayDeque<>();
  private final Deque<Vitals.Taken> window = new ArrayDeque<>();
  private Map<List<String>, Punctuality> thisHalf = new HashMap<>();
  private Map<List<String>, Punctuality> lastHalf = Map.of();
  private long half;

  synchronized void add(Vitals.Taken taken, long atMs) {
    samples.add(new Sample(atMs, taken.measures()));
    window.add(taken);
    if (samples.size() > Pace.KEPT_STEPS) {
      samples.remove();
    }
    if (window.size() > Pace.WINDOW_STEPS) {
      window.remove();
    }
    if (atMs / HALF_HOUR_MS != half) {
      half = atMs / HALF_HOUR_MS;
      lastHalf = thisHalf;
      thisHalf = new HashMap<>();
    }
    for (Punctuality one : taken.punctuality()) {
      boolean room =
          thisHalf.size() < MOST_TENANTS || thisHalf.containsKey(List.of(one.pool(), one.tenant()));
      Punctuality kept =
          room
              ? one
              : new Punctuality(
                  Work.OTHERS.pool(), Work.OTHERS.pool(), one.started(), one.onTime());
      thisHalf.merge(List.of(kept.pool(), kept.tenant()), kept, Punctuality::plus);
    }
  }

  synchronized List<Sample> samples(int count) {
    return samples.stream().skip(Math.max(0, samples.size() - count)).toList();
  }

  /**
   * The counts of the last half hour and of this one. A pool and tenant may appear once for each.
   */
  synchronized List<Punctuality> punctuality() {
    return Stream.concat(lastHalf.values().stream(), thisHalf.values().stream()).toList();
  }

  synchronized Map<Work, Effort> efforts() {
    return window.stream()
        .flatMap(taken -> taken.efforts().entrySet().stream())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Effort::plus));
  }

  synchronized Map<Work, List<Failure>> failures() {
    return window.stream()
        .flatMap(taken -> taken.failures().stream())
        .collect(Collectors.groupingBy(Failure::work));
  }
}
