package dev.scheduler.bench.chaos;

import dev.scheduler.bench.chaos.history.Strike.Effect;
import dev.scheduler.bench.process.Child;
import dev.scheduler.bench.process.Time;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** What can go wrong. */
enum Fault {
  KILL,
  SIGTERM,
  FREEZE,
  CUT_INSTANCE,
  CUT_PAIR,
  CUT_KAFKA,
  CUT_CASSANDRA,
  /** The instance reaches only Cassandra and its callers, so only the fence can stop it. */
  ISOLATE,
  KILL_KAFKA,
  KILL_CASSANDRA,
  KILL_SITE,
  KILL_WORKER,
  /** A worker freezes for well under its lease, so it must keep its attempts. */
  PAUSE_WORKER,
  /** A worker freezes for longer than its lease, and then goes on with what it held. */
  STALL_WORKER,
  CLOCK_AHEAD,
  CLOCK_BEHIND,
  CUT_TAIL,
  BACKLOG;

  private static final int EXIT_LIMIT_SECONDS = 30;
  private static final int AHEAD_SECONDS = 30 * 60;
  private static final int BEHIND_SECONDS = 30;
  private static final double UNREAD_SECONDS = 1.5;

  /** Whether it ends with an instance starting anew. */
  boolean endsInJoin() {
    return this == KILL || this == SIGTERM || this == KILL_SITE;
  }

  boolean skewsClock() {
    return this == CLOCK_AHEAD || this == CLOCK_BEHIND;
  }

  /** Whether it may come with another. The rest need the servers up, or nothing else wrong. */
  boolean pairs() {
    return !skewsClock() && this != CUT_TAIL && this != BACKLOG;
  }

  Effect effect() {
    return switch (this) {
      case KILL_WORKER -> Effect.WORKER_KILLED;
      case PAUSE_WORKER, STALL_WORKER -> Effect.WORKER_STALLED;
      case CLOCK_AHEAD -> Effect.CLOCK_AHEAD;
      case CLOCK_BEHIND -> Effect.CLOCK_BEHIND;
      case BACKLOG -> Effect.BACKLOG;
      default -> Effect.DELAY;
    };
  }

  /** How long it lasts. */
  int seconds(Random random) {
    return switch (this) {
      // An instance that is back within Kafka's session would hide what its loss costs.
      case KILL, SIGTERM -> 12;
      case KILL_SITE -> 40;
      case PAUSE_WORKER, CUT_TAIL -> 2 + random.nextInt(5);
      // The lease runs out meanwhile.
      case KILL_WORKER, STALL_WORKER -> 24 + random.nextInt(6);
      case ISOLATE, CLOCK_AHEAD, CLOCK_BEHIND, BACKLOG -> 15;
      default -> 2 + random.nextInt(24);
    };
  }

  String subject(Rig rig, int target) {
    return switch (this) {
      case KILL_WORKER, PAUSE_WORKER, STALL_WORKER -> rig.workers().name(target);
      case KILL_KAFKA, CUT_TAIL -> "Kafka";
      case KILL_CASSANDRA -> "Cassandra";
      case BACKLOG -> "all partitions";
      default -> "instance-%d (port %d)".formatted(target + 1, rig.deployment().httpPort(target));
    };
  }

  /** Strikes an instance, what that depends on or its worker, and returns what ends the fault. */
  Runnable strike(Rig rig, int target) {
    Deployment deployment = rig.deployment();
    Part instance = deployment.instances.get(target);
    int next = (target + 1) % Deployment.INSTANCES;
    return switch (this) {
      case KILL -> kill(instance);
      case SIGTERM -> terminate(instance);
      case FREEZE -> freeze(instance.child());
      case CUT_INSTANCE -> cut(toOthers(deployment, target));
      case CUT_PAIR -> cut(between(deployment, target, next));
      case CUT_KAFKA -> cut(toKafka(deployment, target));
      case CUT_CASSANDRA -> cut(Stream.of(deployment.link(target, deployment.cassandraPort())));
      case ISOLATE -> cut(Stream.concat(toOthers(deployment, target), toKafka(deployment, target)));
      case KILL_KAFKA -> kill(deployment.servers.get(0));
      case KILL_CASSANDRA -> kill(deployment.servers.get(1));
      case KILL_SITE -> {
        Part servers = deployment.servers.get(target);
        instance.child().killFamily();
        servers.child().killFamily();
        yield () -> {
          servers.startAgain();
          servers.awaitReady();
          instance.startAgain();
        };
      }
      case KILL_WORKER -> {
        rig.workers().replace(target);
        yield () -> {};
      }
      case PAUSE_WORKER, STALL_WORKER -> freeze(rig.workers().child(target));
      case CLOCK_AHEAD -> skew(instance, AHEAD_SECONDS);
      case CLOCK_BEHIND -> skew(instance, -BEHIND_SECONDS);
      case CUT_TAIL -> {
        Tail tail = new Tail(deployment.kafkaLogs());
        yield () -> cutTail(rig, target, tail);
      }
      case BACKLOG -> {
        rig.backlog().grow();
        yield () -> {};
      }
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Runnable freeze(Child child) {
    child.signal("STOP");
    return () -> child.signal("CONT");
  }

  private static Runnable skew(Part instance, int seconds) {
    terminate(instance);
    instance.startAgain(FakeTime.variables(seconds));
    instance.awaitReady();
    return () -> kill(instance).run();
  }

  /** One instance cannot read the last records, so the tail has both read and unread ones. */
  private static void cutTail(Rig rig, int target, Tail tail) {
    Runnable reconnect = cut(toKafka(rig.deployment(), target));
    Time.pause(UNREAD_SECONDS);
    Runnable restart = kill(rig.deployment().servers.get(0));
    rig.history().cuts.addAll(tail.cut());
    reconnect.run();
    restart.run();
  }

  private static Stream<Link> toKafka(Deployment deployment, int instance) {
    return Stream.of(deployment.link(instance, deployment.kafkaPort()));
  }

  private static Stream<Link> toOthers(Deployment deployment, int instance) {
    return Stream.of(1, 2)
        .flatMap(step -> between(deployment, instance, (instance + step) % Deployment.INSTANCES));
  }

  private static Runnable kill(Part part) {
    part.child().killFamily();
    return part::startAgain;
  }

  private static Runnable terminate(Part instance) {
    instance.child().signal("TERM");
    if (!instance.child().endsWithin(EXIT_LIMIT_SECONDS)) {
      throw instance.child().failure("has not exited " + EXIT_LIMIT_SECONDS + " s after SIGTERM");
    }
    return instance::startAgain;
  }

  private static Stream<Link> between(Deployment deployment, int one, int other) {
    return Stream.of(
        deployment.link(one, deployment.clusterPort(other)),
        deployment.link(other, deployment.clusterPort(one)));
  }

  private static Runnable cut(Stream<Link> which) {
    List<Link> links = which.toList();
    links.forEach(link -> link.cut(true));
    return () -> links.forEach(link -> link.cut(false));
  }
}
