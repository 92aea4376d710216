package dev.scheduler.core.actor;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.ChildFailed;
import akka.actor.typed.DispatcherSelector;
import akka.actor.typed.PostStop;
import akka.actor.typed.Terminated;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import dev.scheduler.core.actor.routing.Peers;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.pool.WorkerSession;
import dev.scheduler.core.port.SetupException;
import dev.scheduler.core.port.topic.TopicReader;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The root actor. It runs Intake, the Sweeper, a Partition for each assigned partition, and the
 * Pools that live with those.
 *
 * <p>A partition that Kafka takes away goes on running what it has stored until its next owner
 * fences it. So tasks wait only for the takeover, and not for the rebalance before it.
 */
public final class Guardian extends AbstractBehavior<Guardian.Command> {
  private static final Duration TICK = Duration.ofSeconds(1);

  /** How many ticks a question may wait for an owner to answer it. */
  private static final int ROUTE_WAIT_TICKS = 2;

  public sealed interface Command {}

  /** The first message. It comes once the instance is a member of the cluster. */
  public record Start(Environment environment, ActorRef<Actors> replyTo) implements Command {}

  /**
   * All that Kafka has assigned.
   *
   * @param turns a number for each partition, which is another each time that it is assigned
   * @param swept whether this only repeats what was said before
   */
  record Assigned(boolean inGroup, Map<Integer, Long> turns, boolean swept) implements Command {}

  record Standing(ActorRef<PartitionActor.Command> actor, Holding holding, boolean swept)
      implements Command {}

  record Reconciled(String pool, ActorRef<PoolActor.Command> actor, boolean swept)
      implements Command {}

  record Rerouted(Set<Integer> partitions) implements Command {}

  /** A message waits for this pool, which is not running. */
  record ToPool(String pool) implements Command {}

  /** A pool has nothing to do, as of this {@link LocalActors#markQuiet mark}. */
  record Idle(String pool, ActorRef<PoolActor.Command> actor, Object mark) implements Command {}

  private record Rested(Runnable resume) implements Command {}

  enum Signal implements Command {
    TICK,
    ANNOUNCE,
    LEAVE
  }

  private final Environment environment;
  private final Actors actors;
  private final LocalActors local;
  private final GuardianChildren children;
  private final AtomicReference<TopicReader> reader = new AtomicReference<>();
  private Assigned assigned = new Assigned(false, Map.of(), false);
  private boolean leaving;
  private long ticks;
  private long silentTicks;

  public static Behavior<Command> create() {
    return Behaviors.receive(Command.class)
        .onMessage(
            Start.class,
            start ->
                Behaviors.setup(
                    context ->
                        Behaviors.withTimers(
                            timers -> {
                              timers.startTimerWithFixedDelay(Signal.TICK, TICK);
                              Guardian guardian = new Guardian(context, start.environment());
                              start.replyTo().tell(guardian.actors);
                              return guardian;
                            })))
        .build();
  }

  private Guardian(ActorContext<Command> context, Environment environment) {
    super(context);
    context.setLoggerName(Guardian.class);
    this.environment = environment;
    actors = new Actors(context.getSelf(), environment);
    local = actors.directory.local;
    children = new GuardianChildren(context, environment, actors.directory);
    environment.network().listen(actors.directory::receive);
    context.spawn(Sweeper.create(environment, local), "Sweeper");
    startIntake();
    announce(true);
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            environment.meters().actorLog().around("Guardian", this::handle, command -> List.of()))
        .onSignal(ChildFailed.class, this::escalated)
        .onSignal(Terminated.class, stopped -> this)
        .onSignal(
            PostStop.class,
            signal -> {
              actors.readiness.stopped();
              actors.directory.peers.close();
              return this;
            })
        .build();
  }

  private Behavior<Command> handle(Command command) {
    if (command instanceof ToPool toPool) {
      children.startPool(toPool.pool());
    } else if (command instanceof Idle idle) {
      children.stopIfQuiet(idle);
    } else if (command instanceof Assigned now) {
      repairedIf(
          now.swept()
              && (now.inGroup() != assigned.inGroup() || !now.turns().equals(assigned.turns())),
          "an assignment from Kafka was not acted on");
      assigned = now;
      children.assign(now.turns());
    } else if (command instanceof Standing standing) {
      repairedIf(
          children.stand(standing.actor(), standing.holding()) && standing.swept(),
          "the state of partition " + standing.holding().partition() + " was not known");
    } else if (command instanceof Reconciled done) {
      if (!children.reconciled(done.pool(), done.actor())) {
        // Every pool repeats Reconciled at every sweep. A repeat changes nothing to announce.
        return this;
      }
      repairedIf(done.swept(), "pool " + done.pool() + " was taken to be reconciling");
    } else if (command instanceof Rerouted rerouted) {
      children.rerouted(rerouted.partitions());
    } else if (command instanceof Rested rested) {
      rested.resume().run();
    } else if (command == Signal.TICK) {
      tick();
    } else if (command == Signal.LEAVE) {
      leaving = true;
      Optional.ofNullable(local.intake).ifPresent(getContext()::stop);
    }
    announce(command == Signal.TICK);
    return this;
  }

  private void tick() {
    if (++ticks % ROUTE_WAIT_TICKS == 0) {
      actors.directory.routes.giveUpWaiting();
    }
    protectLeases();
    TopicReader stalled =
        !leaving && actors.readiness.intakeStalled() ? reader.getAndSet(null) : null;
    if (stalled != null) {
      getContext().getLog().warn("The Kafka consumer has stalled, so it is restarted");
      stalled.interrupt();
    }
  }

  /**
   * Renews the leases while an instance is silent, since workers that poll through it need time to
   * find another (rule 18). Renewals run out during a long silence, so the leases start afresh when
   * a long silence ends.
   */
  private void protectLeases() {
    if (!actors.directory.peers.others(true).isEmpty()) {
      silentTicks++;
      tellSlaves(SlaveActor.Signal.RENEW_LEASE);
    } else {
      if (silentTicks * TICK.toMillis() > WorkerSession.LONGEST_RENEWAL_MS / 2) {
        tellSlaves(SlaveActor.Signal.RESTART_LEASE);
      }
      silentTicks = 0;
    }
  }

  private void tellSlaves(SlaveActor.Signal signal) {
    local.pools.values().forEach(pool -> pool.tell(new PoolActor.ToSlaves(signal)));
  }

  private void announce(boolean again) {
    List<Holding> holdings = children.holdings();
    List<Holding> mine =
        holdings.stream()
            .filter(holding -> assigned.turns().containsKey(holding.partition()))
            .toList();
    Registrar registrar = local.registrar;
    if (registrar != null) {
      holdings.add(new Holding(Holding.REGISTRY, registrar.epoch(), Holding.Phase.RUNNING));
    }
    Message.Presence own =
        new Message.Presence(
            environment.settings().instance(),
            environment.site(),
            leaving,
            assigned.inGroup(),
            actors.reachesStore,
            holdings,
            FormatGate.NEWEST,
            environment.settings().format().limit(),
            actors.reachesKafka,
            mine.size());
    Peers peers = actors.directory.peers;
    peers.announce(own, again);
    actors.readiness.update(
        own,
        mine,
        peers.others(false).isEmpty()
            && peers.others(true).size() > 1
            && mine.size() < environment.growth().count());
  }

  private Behavior<Command> escalated(ChildFailed failed) {
    if (failed.cause() instanceof SetupException fatal) {
      actors.fatal.complete(fatal);
      return Behaviors.stopped();
    }
    Duration rest = environment.supervision().rest();
    getContext()
        .getLog()
        .error(
            "{} keeps failing, so it rests for {}: {}",
            failed.getRef().path().name(),
            Durations.format(rest.toMillis()),
            failed.cause().toString());
    environment
        .meters()
        .escalated(failed.getRef().path().name().replaceFirst("~\\d+$", ""), failed.cause());
    ActorRef<?> child = failed.getRef();
    Runnable resume = child.equals(local.intake) ? this::startIntake : children.rest(child);
    getContext().scheduleOnce(rest, getContext().getSelf(), new Rested(resume));
    announce(false);
    return this;
  }

  private void startIntake() {
    if (!leaving) {
      local.intake =
          children.spawn(
              "Intake",
              IntakeActor.create(environment, actors.readiness, getContext().getSelf(), reader),
              DispatcherSelector.blocking());
    }
  }

  private void repairedIf(boolean repaired, String what) {
    if (repaired) {
      environment.meters().repaired(what);
    }
  }
}
