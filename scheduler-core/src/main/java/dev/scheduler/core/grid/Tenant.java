package dev.scheduler.core.grid;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** A tenant of one pool, while it has tasks there or a reservation. */
public final class Tenant {
  final Gate gate;
  final Set<Offers> queues = new LinkedHashSet<>();

  /** The queues that may be granted from, by their {@link TypeGroups group}, most urgent first. */
  final Map<String, NavigableSet<Offers>> groups = new LinkedHashMap<>();

  long ready;
  long turn;
  int held;
  int unmet;
  long alarmAtMs = Long.MAX_VALUE;

  /** What it has held, times for how long, over its weight. */
  double usage;

  long usageAtMs;
  boolean contending;

  private final String name;

  Tenant(String name, Gate gate) {
    this.name = name;
    this.gate = gate;
  }

  public String name() {
    return name;
  }

  public int weight() {
    return gate.quota.weight();
  }

  /** Its live attempts, and those that are granted. */
  public int busy() {
    return gate.busy;
  }

  /** Its due tasks that are not yet granted. */
  public long ready() {
    return ready;
  }

  /** How much of its reservation it does not hold. */
  public int unmet() {
    return unmet;
  }

  void list(Offers queue) {
    groups.computeIfAbsent(queue.group, any -> new TreeSet<>(Offers.ORDER)).add(queue);
  }

  void unlist(Offers queue) {
    groups.computeIfPresent(
        queue.group, (group, listed) -> listed.remove(queue) && listed.isEmpty() ? null : listed);
  }
}
