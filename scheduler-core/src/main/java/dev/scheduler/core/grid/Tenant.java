package dev.scheduler.core.grid;

import java.util.NavigableSet;
import java.util.TreeSet;

/** A tenant of one pool, while it has tasks there or a reservation. */
public final class Tenant {
  final Gate gate;
  final NavigableSet<Offers> queues = new TreeSet<>(Offers.ORDER);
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
}
