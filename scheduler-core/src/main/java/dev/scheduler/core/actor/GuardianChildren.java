package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.Props;
import akka.actor.typed.javadsl.ActorContext;
import dev.scheduler.core.actor.routing.Routes;
import dev.scheduler.core.partition.PartitionSettings;
import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.wire.Holding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Starts and stops the Guardian's Partitions and Pools, and knows how each stands. */
final class GuardianChildren {
  /**
   * The memory setting divided by this is the budget for large payloads on their way to workers.
   */
  private static final int PAYLOAD_SHARE = 8;

  private final ActorContext<Guardian.Command> context;
  private final Environment environment;
  private final Directory directory;
  private final LocalActors local;
  private final Map<Integer, Holding> holdings = new TreeMap<>();
  private final PayloadBudget payloads;

  /** By home partition, the pools that have yet to hear from every partition. */
  private final Map<Integer, Set<String>> reconciling = new HashMap<>();

  private final Set<String> restingPools = new HashSet<>();
  private Map<Integer, Long> turns = Map.of();
  private long spawned;

  GuardianChildren(
      ActorContext<Guardian.Command> context, Environment environment, Directory directory) {
    this.context = context;
    this.environment = environment;
    this.directory = directory;
    local = directory.local;
    PartitionSettings settings = environment.settings();
    payloads = new PayloadBudget(settings.memoryBytes() * settings.partitions() / PAYLOAD_SHARE);
  }

  /** A stopped child keeps its name for a moment, so each gets a number too. */
  <T> ActorRef<T> spawn(String name, Behavior<T> behavior, Props props) {
    ActorRef<T> actor = context.spawn(behavior, name + "~" + ++spawned, props);
    context.watch(actor);
    return actor;
  }

  List<Holding> holdings() {
    List<Holding> all = new ArrayList<>();
    for (Holding holding : holdings.values()) {
      all.add(
          !reconciling(holding.partition()).isEmpty()
              ? new Holding(holding.partition(), holding.epoch(), Holding.Phase.RECONCILING)
              : holding);
    }
    return all;
  }

  /**
   * Applies Kafka's assignment. A partition that is assigned again is always taken over anew, with
   * a new epoch (rule 9).
   */
  void assign(Map<Integer, Long> now) {
    Map<Integer, Long> before = turns;
    turns = now;
    now.forEach(
        (partition, turn) -> {
          if (!turn.equals(before.get(partition))) {
            start(partition, true);
          }
        });
    List.copyOf(holdings.keySet()).forEach(this::stopIfDone);
  }

  /** Records a partition's reported state, and returns whether that changed what was known. */
  boolean stand(ActorRef<PartitionActor.Command> actor, Holding holding) {
    int partition = holding.partition();
    Holding before = holdings.get(partition);
    if (before == null
        || !actor.equals(local.partitions.get(partition))
        || holding.equals(before)) {
      return false;
    }
    if (holding.epoch() != before.epoch()) {
      stopPools(partition);
    }
    if (before.serving()
        && holding.phase() == Holding.Phase.UNOWNED
        && turns.containsKey(partition)) {
      context
          .getLog()
          .warn(
              "Partition {} was fenced or has failed; it is taken over again once Kafka agrees",
              partition);
    }
    holdings.put(partition, holding);
    stopIfDone(partition);
    return true;
  }

  /** Records that a pool has finished reconciling, and returns whether that was not known yet. */
  boolean reconciled(String pool, ActorRef<PoolActor.Command> actor) {
    return actor.equals(local.pools.get(pool)) && reconciling(directory.home(pool)).remove(pool);
  }

  void rerouted(Set<Integer> partitions) {
    for (int partition : partitions) {
      Routes.Route route = directory.routes.to(partition);
      Holding here = holdings.get(partition);
      if (route != null && route.peer != null && here != null && here.serving()) {
        // An idle owner would not find out by itself that it has been fenced.
        local.toPartition(partition, PartitionActor.Signal.AUDIT);
      }
    }
    local.pools.values().forEach(pool -> pool.tell(new PoolActor.Moved(partitions)));
  }

  /** Starts a pool for which messages wait, or drops them if it may not run here now. */
  void startPool(String pool) {
    if (!local.awaited(pool)) {
      return;
    }
    Holding home = holdings.get(directory.home(pool));
    if (home == null || !home.serving() || restingPools.contains(pool)) {
      local.started(pool, null);
      return;
    }
    reconciling(home.partition()).add(pool);
    local.started(
        pool,
        spawn(
            "Pool-" + pool,
            PoolActor.create(
                pool, home.epoch(), environment, directory, payloads, context.getSelf()),
            Props.empty()));
  }

  /** Stops a pool that has found itself idle, unless a message has been sent to it since. */
  void stopIfQuiet(Guardian.Idle idle) {
    String pool = idle.pool();
    if (idle.actor().equals(local.pools.get(pool)) && local.removeIfQuiet(pool, idle.mark())) {
      reconciling(directory.home(pool)).remove(pool);
      context.stop(idle.actor());
    }
  }

  /** Takes a failed child out of service, and returns what brings it back. */
  Runnable rest(ActorRef<?> failed) {
    for (Map.Entry<String, ActorRef<PoolActor.Command>> entry : local.pools.entrySet()) {
      String pool = entry.getKey();
      if (entry.getValue().equals(failed)) {
        stopPool(pool);
        restingPools.add(pool);
        return () -> restingPools.remove(pool);
      }
    }
    for (Map.Entry<Integer, ActorRef<PartitionActor.Command>> entry : local.partitions.entrySet()) {
      int partition = entry.getKey();
      if (entry.getValue().equals(failed)) {
        stand(entry.getValue(), new Holding(partition, 0, Holding.Phase.UNOWNED));
        return () -> {
          if (failed.equals(local.partitions.get(partition))) {
            start(partition, false);
          }
        };
      }
    }
    return () -> {};
  }

  private void start(int partition, boolean justAssigned) {
    stop(partition);
    local.partitions.put(
        partition,
        spawn(
            "Partition-" + partition,
            PartitionActor.create(
                partition, justAssigned, environment, directory, context.getSelf()),
            Props.empty()));
    holdings.put(
        partition,
        new Holding(partition, 0, justAssigned ? Holding.Phase.RECOVERING : Holding.Phase.UNOWNED));
  }

  private void stopIfDone(int partition) {
    if (!turns.containsKey(partition) && !requireNonNull(holdings.get(partition)).serving()) {
      stop(partition);
    }
  }

  private void stop(int partition) {
    holdings.remove(partition);
    stopPools(partition);
    Optional.ofNullable(local.partitions.remove(partition)).ifPresent(context::stop);
  }

  /** A pool shares its home's epoch, and so ends with it. */
  private void stopPools(int partition) {
    local.pools.keySet().stream()
        .filter(pool -> directory.home(pool) == partition)
        .toList()
        .forEach(this::stopPool);
  }

  private void stopPool(String pool) {
    reconciling(directory.home(pool)).remove(pool);
    ActorRef<PoolActor.Command> actor = requireNonNull(local.pools.get(pool));
    local.remove(pool);
    context.stop(actor);
  }

  private Set<String> reconciling(int partition) {
    return reconciling.computeIfAbsent(partition, any -> new HashSet<>());
  }
}
