package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.DispatcherSelector;
import akka.actor.typed.SupervisorStrategy;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import dev.scheduler.core.topic.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The root actor. It runs Intake, a Partition for each assigned partition, and the Pools that live
 * with those.
 */
public final class Guardian extends AbstractBehavior<Guardian.Command> {
  static final SupervisorStrategy RESTART =
      SupervisorStrategy.restartWithBackoff(Duration.ofMillis(200), Duration.ofSeconds(10), 0.2);

  public sealed interface Command {}

  /** The first message. It comes once Kafka and Cassandra are set up. */
  public record Start(Environment environment, ActorRef<Directory> replyTo) implements Command {}

  record Assigned(Set<Integer> partitions) implements Command {}

  record Revoked(Set<Integer> partitions) implements Command {}

  /** The consumer has left the group. */
  record Unassigned() implements Command {}

  record Running(int partition, Directory.Owner owner) implements Command {}

  record NotRunning(int partition, ActorRef<PartitionActor.Command> actor) implements Command {}

  record ToPool(String pool, PoolActor.Command command) implements Command {}

  private record WatchIntake() implements Command {}

  private final Environment environment;
  private final Directory directory;
  private final AtomicReference<TopicReader> reader = new AtomicReference<>();
  private final ActorRef<IntakeActor.Command> intake;
  private final Map<Integer, ActorRef<PartitionActor.Command>> partitions = new HashMap<>();
  private long spawned;

  public static Behavior<Command> create() {
    return Behaviors.receive(Command.class)
        .onMessage(
            Start.class,
            start ->
                Behaviors.setup(
                    context ->
                        Behaviors.withTimers(
                            timers -> {
                              timers.startTimerWithFixedDelay(
                                  new WatchIntake(), Duration.ofSeconds(5));
                              Guardian guardian = new Guardian(context, start.environment());
                              start.replyTo().tell(guardian.directory);
                              return guardian;
                            })))
        .build();
  }

  private Guardian(ActorContext<Command> context, Environment environment) {
    super(context);
    context.setLoggerName(Guardian.class);
    this.environment = environment;
    directory = new Directory(context.getSelf(), environment);
    intake =
        context.spawn(
            IntakeActor.create(environment, directory, context.getSelf(), reader),
            "Intake",
            DispatcherSelector.blocking());
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            command -> {
              handle(command);
              return this;
            })
        .build();
  }

  private void handle(Command command) {
    if (command instanceof ToPool toPool) {
      toPool(toPool.pool(), toPool.command());
    } else if (command instanceof Assigned assigned) {
      assigned.partitions().forEach(this::start);
      directory.assigned = Set.copyOf(partitions.keySet());
    } else if (command instanceof Revoked revoked) {
      revoked.partitions().forEach(this::stop);
      // With none left this member may be out of the group; it hears again when it has joined.
      directory.assigned = partitions.isEmpty() ? null : Set.copyOf(partitions.keySet());
    } else if (command instanceof Unassigned) {
      directory.assigned = null;
      List.copyOf(partitions.keySet()).forEach(this::stop);
    } else if (command instanceof Running running
        && running.owner().actor().equals(partitions.get(running.partition()))) {
      directory.owners.put(running.partition(), running.owner());
    } else if (command instanceof NotRunning down
        && down.actor().equals(partitions.get(down.partition()))) {
      withdraw(down.partition());
    } else if (command instanceof WatchIntake
        && directory.intakeStalled()
        && reader.get() != null) {
      getContext().getLog().warn("The Kafka consumer has stalled, so it is restarted");
      requireNonNull(reader.get()).interrupt();
    }
  }

  private void start(int partition) {
    partitions.computeIfAbsent(
        partition,
        id ->
            getContext()
                .spawn(
                    PartitionActor.create(
                        id, environment, directory, getContext().getSelf(), intake),
                    childName("Partition-" + id)));
  }

  private void stop(int partition) {
    ActorRef<PartitionActor.Command> actor = partitions.remove(partition);
    if (actor != null) {
      withdraw(partition);
      getContext().stop(actor);
    }
  }

  /** A pool shares its home's epoch, and so ends with it. */
  private void withdraw(int partition) {
    directory.owners.remove(partition);
    for (String pool : List.copyOf(directory.pools.keySet())) {
      if (directory.home(pool) == partition) {
        getContext().stop(requireNonNull(directory.pools.remove(pool)));
      }
    }
  }

  private void toPool(String pool, PoolActor.Command command) {
    Directory.Owner home = directory.owners.get(directory.home(pool));
    if (home == null) {
      return;
    }
    ActorRef<PoolActor.Command> actor = directory.pools.get(pool);
    if (actor == null) {
      actor =
          getContext()
              .spawn(
                  PoolActor.create(pool, home.epoch(), environment, directory),
                  childName("Pool-" + pool));
      directory.pools.put(pool, actor);
    }
    actor.tell(command);
  }

  /** A stopped child keeps its name for a moment, so its successor needs another. */
  private String childName(String name) {
    return name + "~" + ++spawned;
  }
}
