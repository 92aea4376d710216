package dev.scheduler.bench.chaos;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Strikes a deployment under load, waits each time until it has healed, and times the lateness. */
final class Storm {
  private static final int HEAL_LIMIT_SECONDS = 180;
  private static final long ON_TIME_MICROS = 500_000;

  /** A span of time, named for what happened in it. */
  private record Episode(String name, long from, long to) {}

  private final Deployment deployment;
  private final History history;
  private final PrintWriter out;
  private final List<Episode> episodes = new ArrayList<>();
  private int faults;

  Storm(Deployment deployment, History history, PrintWriter out) {
    this.deployment = deployment;
    this.history = history;
    this.out = out;
  }

  int faults() {
    return faults;
  }

  /**
   * Goes through the kinds in a shuffled order, again and again. With {@code overlap}, some come in
   * pairs.
   */
  void rage(List<Fault> kinds, boolean overlap, double minutes, Random random) {
    List<Fault> deck = new ArrayList<>();
    for (long began = System.nanoTime(); Time.secondsSince(began) < minutes * 60; ) {
      if (deck.isEmpty()) {
        deck.addAll(kinds);
        Collections.shuffle(deck, random);
      }
      List<Fault> now = new ArrayList<>(List.of(deck.remove(0)));
      Fault second = kinds.get(random.nextInt(kinds.size()));
      if (overlap && random.nextInt(4) == 0 && second != now.get(0)) {
        now.add(second);
      }
      strike(now, random.nextInt(Deployment.INSTANCES), random);
    }
  }

  /** Adds a broker and a Cassandra node, and moves partitions to the broker. */
  void grow(int number) {
    episode("add-node", () -> deployment.node(number).awaitReady());
    episode(
        "reassign",
        () -> {
          try (Brokers brokers = new Brokers(deployment.brokers())) {
            brokers.reassignTo(number);
          }
        });
  }

  /** Loses tasks for real: their records are deleted while no instance can read them. */
  void plant() {
    List<Runnable> thaws =
        IntStream.range(0, Deployment.INSTANCES)
            .mapToObj(target -> Fault.FREEZE.strike(deployment, target))
            .toList();
    Time.pause(2);
    try (Brokers brokers = new Brokers(deployment.brokers())) {
      brokers.deleteRecords();
    }
    thaws.forEach(Runnable::run);
  }

  /** Runs something, and counts the time until all is well again under its name. */
  void episode(String name, Runnable work) {
    long from = Time.nowMicros();
    work.run();
    heal(name);
    record(name, from);
  }

  void summarize() {
    out.printf(
        Locale.ROOT,
        "%n%-18s %6s %16s %16s%n",
        "episode",
        "times",
        "median late, s",
        "worst late, s");
    episodes.stream()
        .collect(Collectors.groupingBy(Episode::name, TreeMap::new, Collectors.toList()))
        .forEach(
            (name, all) -> {
              double[] late = all.stream().mapToDouble(this::lateness).sorted().toArray();
              out.printf(
                  Locale.ROOT,
                  "%-18s %6d %16.1f %16.1f%n",
                  name,
                  late.length,
                  late[late.length / 2],
                  late[late.length - 1]);
            });
  }

  private void strike(List<Fault> now, int target, Random random) {
    String name = now.size() == 1 ? now.get(0).toString() : "two-at-once";
    boolean join = now.size() == 1 && now.get(0).endsInJoin();
    // An instance that is back within Kafka's session would hide what its loss costs.
    int seconds = now.contains(Fault.KILL_SITE) ? 40 : join ? 12 : 2 + random.nextInt(24);
    out.printf(
        Locale.ROOT, "%s %s at instance %d for %d s%n", Instant.now(), now, target + 1, seconds);
    faults += now.size();

    long from = Time.nowMicros();
    List<Runnable> undo = new ArrayList<>();
    for (Fault fault : now) {
      undo.add(fault.strike(deployment, (target + undo.size()) % Deployment.INSTANCES));
    }
    Time.pause(seconds);
    if (join) {
      record(name, from);
      episode(now.contains(Fault.KILL_SITE) ? "site-returns" : "join", undo.get(0));
    } else {
      undo.forEach(Runnable::run);
      heal(name);
      record(name, from);
    }
  }

  /** Waits until the cluster has been whole, and its tasks on time, for three looks in a row. */
  private void heal(String after) {
    long began = System.nanoTime();
    for (int good = 0; good < 3; ) {
      if (Time.secondsSince(began) > HEAL_LIMIT_SECONDS) {
        throw new BenchException(
            "the service has not healed in " + HEAL_LIMIT_SECONDS + " s after " + after);
      }
      Time.pause(1);
      good =
          deployment.whole() && history.overdue(Time.nowMicros() - ON_TIME_MICROS) == 0
              ? good + 1
              : 0;
    }
  }

  private void record(String name, long from) {
    Episode episode = new Episode(name, from, Time.nowMicros());
    episodes.add(episode);
    out.printf(
        Locale.ROOT,
        "  %s: %.0f s, worst lateness so far %.1f s%n",
        name,
        (episode.to() - from) / 1e6,
        lateness(episode));
  }

  private double lateness(Episode episode) {
    // What fell due just before an episode and had not started is that episode's.
    return history.worstLateness(episode.from() - ON_TIME_MICROS, episode.to() - ON_TIME_MICROS);
  }
}
