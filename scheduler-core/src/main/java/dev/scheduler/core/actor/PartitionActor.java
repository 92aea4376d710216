package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNull;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.PostStop;
import akka.actor.typed.PreRestart;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import akka.actor.typed.javadsl.TimerScheduler;
import dev.scheduler.core.actor.metrics.ActorLog;
import dev.scheduler.core.actor.metrics.PartitionWatch;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.partition.Outbox;
import dev.scheduler.core.partition.Partition;
import dev.scheduler.core.partition.RedrawnException;
import dev.scheduler.core.partition.log.FencedException;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.topic.Batch;
import dev.scheduler.core.port.topic.TopicPosition;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.wire.Holding;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Drives one partition's rules, and takes the partition over again after it was fenced or failed.
 */
final class PartitionActor extends AbstractBehavior<PartitionActor.Command> implements Outbox {
  /** Bounds the effect of a step in the wall clock on the timer. */
  private static final long LONGEST_SLEEP_MS = 5_000;

  private static final Duration CONFIRM_EVERY = Duration.ofSeconds(1);
  private static final Duration CATCH_UP_AGAIN = Duration.ofMillis(100);
  private static final int CATCH_UP_TRIES = 100;

  sealed interface Command {}

  /** The batch with this number in a stream. */
  record Records(long stream, long number, Batch batch) implements Command {}

  /** How many batches Intake has sent in a stream, or -1 if it does not know that one. */
  record Sent(long stream, long batches) implements Command {}

  record FromPool(PoolRequest request) implements Command, ActorLog.Envelope {
    @Override
    public Object content() {
      return request.body();
    }
  }

  record Ask<R>(@Nullable TopicPosition after, Call<R> call, int count, CompletableFuture<R> reply)
      implements Command, ActorLog.Envelope {
    @Override
    public Object content() {
      return call;
    }
  }

  /** Kafka has accepted an offset commit from this member. */
  record Confirmed() implements Command {}

  private record Resume(Runnable work) implements Command {}

  private record FindEnd(int triesLeft) implements Command {}

  private record FoundEnd(TopicPosition end) implements Command {}

  enum Signal implements Command {
    STEP,
    WAKE,
    CONFIRM,
    SWEEP,
    AUDIT
  }

  private final int id;
  private final Environment environment;
  private final Directory directory;
  private final ActorRef<Guardian.Command> guardian;

  private final TimerScheduler<Command> timers;
  private final PartitionWatch watch;
  private @Nullable Partition partition;
  private @Nullable Subscription subscription;
  private Holding holding;
  private boolean stepQueued;

  /**
   * Whether the takeover only follows its own split or inheritance, before which it had caught up.
   */
  private boolean redrawn;

  private long wakeAtMs = Long.MAX_VALUE;

  /** Unless Kafka has just assigned the partition, it waits for Kafka's word first (rule 14). */
  static Behavior<Command> create(
      int id,
      boolean justAssigned,
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian) {
    // Only the first start may skip Kafka's confirmation. A restart waits for it, since the failure
    // may be the first sign of another owner.
    AtomicBoolean mayStart = new AtomicBoolean(justAssigned);
    return environment
        .supervision()
        .supervise(
            "Partition-" + id,
            environment.meters(),
            Behaviors.<Command>setup(
                context ->
                    Behaviors.withTimers(
                        timers -> {
                          PartitionActor actor =
                              new PartitionActor(
                                  context, timers, id, environment, directory, guardian);
                          actor.awaitOwnership(
                              mayStart.getAndSet(false) ? new Confirmed() : Signal.CONFIRM);
                          return actor;
                        })));
  }

  private PartitionActor(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      int id,
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian) {
    super(context);
    context.setLoggerName(PartitionActor.class);
    this.timers = timers;
    this.id = id;
    this.environment = environment;
    this.directory = directory;
    this.guardian = guardian;
    watch = environment.meters().partition(id);
    holding = new Holding(id, 0, Holding.Phase.UNOWNED);
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            environment
                .meters()
                .actorLog()
                .around(
                    "Guardian/Partition-" + id,
                    this::handle,
                    command -> watch.takeTouched(),
                    watch::takeEvents))
        .onSignal(PreRestart.class, signal -> retire())
        .onSignal(PostStop.class, signal -> retire())
        .build();
  }

  @Override
  public void running(long epoch, TopicPosition position) {
    getContext()
        .getLog()
        .debug("Partition {} is running at epoch {} from offset {}", id, epoch, position.offset());
    watch.tookOver();
    environment.growth().heardOf(requireNonNull(partition).count());
    stand(epoch, Holding.Phase.RECONCILING);
    subscription = new Subscription(id, position, directory.local, getContext().getSelf());

    getContext().getSelf().tell(redrawn ? new FoundEnd(position) : new FindEnd(CATCH_UP_TRIES));
    redrawn = false;
  }

  @Override
  public void read(TopicPosition from) {
    requireNonNull(subscription).read(from);
  }

  @Override
  public void consumed(long bytes) {
    requireNonNull(subscription).consumed(bytes);
  }

  @Override
  public void committed(TopicPosition position) {
    requireNonNull(subscription).committed(position);
  }

  @Override
  public void toPool(String pool, Update update) {
    directory.toPool(pool, update);
  }

  private Behavior<Command> handle(Command command) {
    if (command == Signal.SWEEP) {
      guardian.tell(new Guardian.Standing(getContext().getSelf(), holding, true));
      Optional.ofNullable(subscription).ifPresent(stream -> stream.report(true));
    } else if (command instanceof Sent sent) {
      if (subscription != null && subscription.mend(sent)) {
        environment.meters().repaired("records had not reached partition " + id);
      }
      return this;
    }
    Partition current = partition;
    if (current == null) {
      awaitOwnership(command);
      return this;
    }
    current.setTime(environment.clock().millis());
    if (command == Signal.STEP) {
      step(current);
      return this;
    }
    input(current, command);
    boolean answeredAtOnce = command instanceof Ask<?> ask && ask.reply().isDone();
    // The step goes behind whatever else is in the mailbox, so that one commit serves it all.
    if (!stepQueued && !answeredAtOnce) {
      stepQueued = true;
      getContext().getSelf().tell(Signal.STEP);
    }
    return this;
  }

  private void awaitOwnership(Command command) {
    if (command instanceof Confirmed) {
      timers.cancelAll();
      stand(0, Holding.Phase.RECOVERING);
      ActorRef<Command> self = getContext().getSelf();
      Partition.Ports ports =
          new Partition.Ports(
              environment.store(),
              environment.topic(),
              directory::partitions,
              this,
              watch,
              work -> self.tell(new Resume(work)),
              new Secrets());
      partition = new Partition(id, environment.settings(), ports, environment.clock().millis());
      stepQueued = false;
      wakeAtMs = Long.MAX_VALUE;
    } else if (command == Signal.CONFIRM) {
      directory.local.toIntake(new IntakeActor.Confirm(id, getContext().getSelf()));
      timers.startSingleTimer(Signal.CONFIRM, CONFIRM_EVERY);
    } else if (command instanceof Ask<?> ask) {
      refuse(ask, "is being taken over");
    }
  }

  private void input(Partition current, Command command) {
    if (command instanceof Resume resume) {
      resume.work().run();
    } else if (command instanceof Records records
        && subscription != null
        && subscription.accept(records)) {
      current.receive(records.batch());
    } else if (command instanceof FromPool fromPool) {
      current.receive(fromPool.request());
    } else if (command instanceof Ask<?> ask) {
      call(current, ask);
    } else if (command == Signal.SWEEP) {
      current.sweep();
    } else if (command == Signal.AUDIT) {
      current.audit();
    } else if (command == Signal.WAKE) {
      wakeAtMs = Long.MAX_VALUE;
    } else if (command instanceof FindEnd find && find.triesLeft() > 0) {
      findEnd(find);
    } else if (command instanceof FoundEnd found && current.available()) {
      current.startAfter(found.end());
    }
  }

  private <R> void call(Partition current, Ask<R> ask) {
    if (!current.answers(
        ask.after(), ask.call(), Math.max(ask.count(), environment.growth().founding()))) {
      refuse(ask, "is changing its keys, since the service is growing");
    } else if (!current.available()) {
      refuse(ask, "is waiting for Cassandra");
    } else {
      current.call(ask.after(), ask.call(), ask.reply());
    }
  }

  private <R> void refuse(Ask<R> ask, String why) {
    ask.reply().completeExceptionally(new UnavailableException("partition " + id + " " + why));
  }

  /**
   * Finds how far this partition must read to catch up. The search fails and is repeated while
   * other partitions are still recovering, since they may have forwards for this one.
   */
  private void findEnd(FindEnd find) {
    Executor later =
        CompletableFuture.delayedExecutor(CATCH_UP_AGAIN.toMillis(), TimeUnit.MILLISECONDS);
    ActorRef<Command> self = getContext().getSelf();
    Futures.listen(
        directory.stableCatchUp().ends(),
        ends -> self.tell(new FoundEnd(requireNonNull(ends.get(id)))),
        error -> later.execute(() -> self.tell(new FindEnd(find.triesLeft() - 1))));
  }

  private void step(Partition current) {
    stepQueued = false;
    try {
      current.step();
    } catch (RedrawnException e) {
      // Its fence has just held, so it need not wait for Kafka's word as a fenced owner must.
      boolean caughtUp = !current.catchingUp();
      close();
      redrawn = caughtUp;
      awaitOwnership(new Confirmed());
      return;
    } catch (FencedException e) {
      getContext().getLog().debug("Fenced: {}", e.getMessage());
      retire();
      timers.startSingleTimer(Signal.CONFIRM, CONFIRM_EVERY);
      return;
    }
    if (holding.phase() == Holding.Phase.RECONCILING && !current.catchingUp()) {
      stand(holding.epoch(), Holding.Phase.RUNNING);
    }
    environment.meters().memory(id, current.memoryBytes());
    long sleepMs = Math.min(current.idleMs(), LONGEST_SLEEP_MS);
    long atMs = environment.clock().millis() + sleepMs;
    if (atMs < wakeAtMs) {
      wakeAtMs = atMs;
      timers.startSingleTimer(Signal.WAKE, Duration.ofMillis(sleepMs));
    }
  }

  private Behavior<Command> retire() {
    if (partition != null) {
      close();
      stand(0, Holding.Phase.UNOWNED);
    }
    return this;
  }

  private void close() {
    requireNonNull(partition).close();
    partition = null;
    environment.meters().memory(id, 0);
    subscription = null;
    redrawn = false;
  }

  private void stand(long epoch, Holding.Phase phase) {
    holding = new Holding(id, epoch, phase);
    environment.meters().timeline().moved(id, phase);
    guardian.tell(new Guardian.Standing(getContext().getSelf(), holding, false));
  }
}
