package dev.scheduler.core.actor.metrics;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.diagnosis.TimelineEntry;
import dev.scheduler.core.diagnosis.Words;
import dev.scheduler.core.wire.Holding;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** This instance's newest entries of the timeline. They wait here until they are stored. */
public final class Timeline {
  private static final int MOST = 2_000;
  private static final int DETAIL_CHARS = 500;

  private final String instance;
  private final Clock clock;
  private final Deque<TimelineEntry> entries = new ArrayDeque<>();

  /** Partitions move many at a time, so those that reach one state share an entry. */
  private final Map<Holding.Phase, Set<Integer>> moved = new LinkedHashMap<>();

  private final Map<Holding.Phase, Long> movedAtMs = new HashMap<>();
  private long serial;
  private Predicate<String> erased = tenant -> false;

  Timeline(String instance, Clock clock) {
    this.instance = instance;
    this.clock = clock;
  }

  public void add(String kind, String subject, String detail) {
    add(clock.millis(), kind, subject, detail);
  }

  /** The same, for a caller that stores the entry at once. */
  public synchronized List<TimelineEntry> addAndGet(String kind, String subject, String detail) {
    add(kind, subject, detail);
    return entries.isEmpty() ? List.of() : List.of(entries.getLast());
  }

  /** Keeps nothing of these tenants, until it is told of others. */
  public synchronized void forget(Predicate<String> tenants) {
    erased = tenants;
    entries.removeIf(entry -> entry.tellsOf(tenants));
  }

  public synchronized void moved(int partition, Holding.Phase phase) {
    moved.computeIfAbsent(phase, any -> new TreeSet<>()).add(partition);
    movedAtMs.putIfAbsent(phase, clock.millis());
  }

  /** The entries with a serial above {@code lastSerial}, oldest first. */
  public synchronized List<TimelineEntry> after(long lastSerial) {
    moved.forEach(
        (phase, partitions) ->
            add(
                requireNonNull(movedAtMs.remove(phase)),
                "partition-" + phase.label(),
                (partitions.size() == 1 ? "partition " : "partitions ") + Words.ranges(partitions),
                ""));
    moved.clear();
    return lastSerial == serial
        ? List.of()
        : entries.stream().filter(entry -> entry.serial() > lastSerial).toList();
  }

  private synchronized void add(long atMs, String kind, String subject, String detail) {
    if (entries.size() == MOST) {
      entries.remove();
    }
    entries.add(
        new TimelineEntry(
            atMs,
            instance,
            ++serial,
            kind,
            subject,
            detail.codePointCount(0, detail.length()) > DETAIL_CHARS
                ? detail.substring(0, detail.offsetByCodePoints(0, DETAIL_CHARS)) + "…"
                : detail));
    if (entries.getLast().tellsOf(erased)) {
      entries.removeLast();
    }
  }
}
