package dev.scheduler.bench.chaos;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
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
  KILL_KAFKA,
  KILL_CASSANDRA,
  KILL_SITE;

  private static final int EXIT_LIMIT_SECONDS = 30;

  /** Whether it ends with an instance starting anew. */
  boolean endsInJoin() {
    return this == KILL || this == SIGTERM || this == KILL_SITE;
  }

  /** Strikes an instance, or what that depends on, and returns what undoes it. */
  Runnable strike(Deployment deployment, int target) {
    Part instance = deployment.instances.get(target);
    int next = (target + 1) % Deployment.INSTANCES;
    int last = (target + 2) % Deployment.INSTANCES;
    return switch (this) {
      case KILL -> kill(instance);
      case SIGTERM -> terminate(instance);
      case FREEZE -> {
        instance.child().signal("STOP");
        yield () -> instance.child().signal("CONT");
      }
      case CUT_INSTANCE ->
          cut(Stream.concat(between(deployment, target, next), between(deployment, target, last)));
      case CUT_PAIR -> cut(between(deployment, target, next));
      case CUT_KAFKA -> cut(Stream.of(deployment.link(target, deployment.kafkaPort())));
      case CUT_CASSANDRA -> cut(Stream.of(deployment.link(target, deployment.cassandraPort())));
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
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Runnable kill(Part part) {
    part.child().killFamily();
    return part::startAgain;
  }

  private static Runnable terminate(Part instance) {
    Process process = instance.child().process();
    instance.child().signal("TERM");
    if (process
        .onExit()
        .completeOnTimeout(process, EXIT_LIMIT_SECONDS, TimeUnit.SECONDS)
        .join()
        .isAlive()) {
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
