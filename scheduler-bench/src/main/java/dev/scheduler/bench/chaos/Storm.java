package dev.scheduler.bench.chaos;

import static dev.scheduler.bench.chaos.history.History.SECOND;

import dev.scheduler.bench.chaos.check.Checker;
import dev.scheduler.bench.chaos.check.Evidence;
import dev.scheduler.bench.chaos.check.Violation;
import dev.scheduler.bench.chaos.history.History;
import dev.scheduler.bench.chaos.history.Strike;
import dev.scheduler.bench.chaos.plant.Plant;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;

/** Strikes a deployment under load, and waits each time until it has healed. */
final class Storm {
  private static final long ON_TIME = SECOND;

  /** A task with an ordering key first waits for the rest of its burst. */
  private static final long ON_TIME_IN_LINE = 3 * SECOND;

  /** The workers' lines about anything older than this have been read. */
  private static final long HEARD = 2 * SECOND;

  private static final int LOOKS_PER_READ_BACK = 8;

  private final Rig rig;
  private final History history;
  private final ReadBack readBack;
  private final Lateness lateness;
  private final int patienceSeconds;
  private final PrintWriter out;
  private final Set<String> suspected = new HashSet<>();

  Storm(Rig rig, ReadBack readBack, Lateness lateness, int patienceSeconds, PrintWriter out) {
    this.rig = rig;
    this.history = rig.history();
    this.readBack = readBack;
    this.lateness = lateness;
    this.patienceSeconds = patienceSeconds;
    this.out = out;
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
      Fault first = deck.remove(0);
      Fault second = kinds.get(random.nextInt(kinds.size()));
      boolean pair =
          overlap && random.nextInt(3) == 0 && second != first && first.pairs() && second.pairs();
      strikeAndHeal(pair ? List.of(first, second) : List.of(first), random);
      lookForViolations();
    }
  }

  /** Strikes with the faults that bring planted ones out, until all are seen or the time is up. */
  void expose(List<Plant> plants, double minutes, Random random) {
    long began = System.nanoTime();
    for (int round = 0; Time.secondsSince(began) < minutes * 60; round++) {
      readBack.stragglers();
      Time.pause(1 + HEARD / 1e6);
      lookForViolations();
      List<Plant> unseen =
          plants.stream().filter(plant -> Collections.disjoint(plant.breaks(), suspected)).toList();
      if (unseen.isEmpty()) {
        return;
      }
      List<Fault> faults = exposing(unseen.get(0));
      if (!faults.isEmpty()) {
        // An owner with no fence does most harm if it also has the pool, and so can start tasks.
        int target =
            faults.contains(Fault.ISOLATE)
                ? rig.deployment().homeOfDefaultPool()
                : round % Deployment.INSTANCES;
        strike(faults, target, faults.get(0).seconds(random)).run();
      }
    }
  }

  /** Adds a broker and a Cassandra node, and moves partitions to the broker. */
  void grow(int number) {
    episode("add-node", () -> rig.deployment().node(number).awaitReady());
    episode(
        "reassign",
        () -> {
          try (Brokers brokers = new Brokers(rig.deployment().brokers())) {
            brokers.reassignTo(number);
          }
        });
  }

  /**
   * Runs something, and counts the time until all is well again under its name. Gives the worst
   * lateness of that time, in seconds.
   */
  double episode(String name, Runnable work) {
    long from = Time.nowMicros();
    work.run();
    heal(name);
    return lateness.record(name, from);
  }

  /** Kills an instance, and starts it again once the others have had to do without it. */
  void kill(int target, int seconds) {
    strike(List.of(Fault.KILL), target, seconds).run();
    rig.deployment().instances.get(target).awaitReady();
  }

  private static List<Fault> exposing(Plant plant) {
    return switch (plant) {
      case ACCEPT_STALE -> List.of(Fault.STALL_WORKER);
      case NO_FENCE -> List.of(Fault.ISOLATE);
      case RESTART_ATTEMPTS -> List.of(Fault.KILL);
      case BLOCK_BEHIND_BACKLOG -> List.of(Fault.BACKLOG);
      default -> List.of();
    };
  }

  private void strikeAndHeal(List<Fault> faults, Random random) {
    Fault first = faults.get(0);
    String name = faults.size() == 1 ? first.toString() : "two-at-once";
    long from = Time.nowMicros();
    Runnable undo = strike(faults, random.nextInt(Deployment.INSTANCES), first.seconds(random));
    if (faults.size() == 1 && first.endsInJoin()) {
      lateness.record(name, from);
      episode(first == Fault.KILL_SITE ? "site-returns" : "join", undo);
    } else {
      undo.run();
      heal(name);
      lateness.record(name, from);
    }
  }

  /** Begins the faults, each at its own target, lets them last, and returns what ends them. */
  private Runnable strike(List<Fault> faults, int firstTarget, int seconds) {
    List<Runnable> ends = new ArrayList<>();
    for (Fault fault : faults) {
      int target = (firstTarget + ends.size()) % Deployment.INSTANCES;
      String name = fault.toString();
      String subject = fault.subject(rig, target);
      long from = Time.nowMicros();
      out.printf(
          Locale.ROOT, "%s %s at %s for %d s%n", Evidence.time(from), name, subject, seconds);
      int index = history.strikes.size();
      history.strikes.add(new Strike(name, fault.effect(), subject, from, History.NEVER));
      Runnable undo = fault.strike(rig, target);
      ends.add(
          () -> {
            undo.run();
            history.strikes.set(
                index, new Strike(name, fault.effect(), subject, from, Time.nowMicros()));
          });
    }
    Time.pause(seconds);
    return () -> ends.forEach(Runnable::run);
  }

  /** Waits until the cluster has been whole, and its tasks on time, for three looks in a row. */
  private void heal(String after) {
    long began = System.nanoTime();
    for (int look = 1, good = 0; good < 3; look++) {
      Time.pause(1);
      rig.workers().checkHeard();
      boolean whole = rig.deployment().whole();
      long overdue = overdue();
      good = whole && overdue == 0 ? good + 1 : 0;
      if (good == 0 && Time.secondsSince(began) > patienceSeconds) {
        throw new BenchException(
            "the service has not healed in %d s after %s: the cluster is %s, and %d tasks are overdue"
                .formatted(patienceSeconds, after, whole ? "whole" : "not whole", overdue));
      }
      if (whole && overdue > 0 && look % LOOKS_PER_READ_BACK == 0) {
        readBack.stragglers();
      }
    }
  }

  private long overdue() {
    long now = Time.nowMicros();
    return history
        .awaited()
        .filter(task -> task.runs().isEmpty())
        .filter(task -> task.due() < now - (task.plan().ordered() ? ON_TIME_IN_LINE : ON_TIME))
        .count();
  }

  /**
   * Shows the first violation of each guarantee at once. The check at the end has the last word.
   */
  private void lookForViolations() {
    long heard = Time.nowMicros() - HEARD;
    for (Violation violation : Checker.checkSoFar(history)) {
      if (violation.at() < heard && suspected.add(violation.guarantee())) {
        out.println("Suspected " + Evidence.of(violation, history));
      }
    }
  }
}
