package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNullElse;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.PostStop;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import dev.scheduler.core.pool.Appetite;
import dev.scheduler.core.pool.News;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolSettings;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.store.Futures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Drives one pool's rules, keeps its settings, and supervises a Slave for each of its workers. */
public final class PoolActor extends AbstractBehavior<PoolActor.Command> implements Pool.Outbox {
  private static final Duration TICK = Duration.ofSeconds(1);

  /** A pool's settings and live counts. */
  public record View(PoolSettings settings, long ready, long running, long slots) {
    /** Running tasks, plus the ready ones that lack only a slot. */
    public long desiredSlots() {
      return settings.paused() ? running : running + ready;
    }
  }

  sealed interface Command {}

  record Updated(Update update) implements Command {}

  record Polled(Poll poll, CompletableFuture<Poll.Reply> replyTo) implements Command {}

  record Patch(PoolSettings.Patch patch, CompletableFuture<View> replyTo) implements Command {}

  record AppetiteChanged(String worker, Appetite appetite) implements Command {}

  /** A worker has been silent for a lease since this poll of its. */
  record FellSilent(String worker, @Nullable Poll last) implements Command {}

  record SlotsChanged(String worker, int slots) implements Command {}

  private record SlaveFailed(String worker) implements Command {}

  /** The settings are in the store; null if the call failed. */
  private record Stored(@Nullable PoolSettings settings, @Nullable CompletableFuture<View> replyTo)
      implements Command {}

  private enum Signal implements Command {
    ALLOCATE,
    TICK
  }

  private final String name;
  private final long epoch;
  private final Environment environment;
  private final Directory directory;
  private final Pool pool;
  private final Meters.PoolGauges gauges;
  private final Map<String, Slave> slaves = new HashMap<>();

  /**
   * The patches that wait for the settings to be loaded, or for the one before them to be stored.
   */
  private final Deque<Patch> patches = new ArrayDeque<>();

  private @Nullable PoolSettings settings;
  private boolean storeBusy;
  private boolean allocateQueued;
  private long spawned;

  static Behavior<Command> create(
      String name, long epoch, Environment environment, Directory directory) {
    return Behaviors.supervise(
            Behaviors.<Command>setup(
                context ->
                    Behaviors.withTimers(
                        timers -> {
                          timers.startTimerWithFixedDelay(Signal.TICK, TICK);
                          return new PoolActor(context, name, epoch, environment, directory);
                        })))
        .onFailure(Guardian.RESTART);
  }

  private PoolActor(
      ActorContext<Command> context,
      String name,
      long epoch,
      Environment environment,
      Directory directory) {
    super(context);
    this.name = name;
    this.epoch = epoch;
    this.environment = environment;
    this.directory = directory;
    gauges = environment.meters().pool(name);
    pool = new Pool(directory.count(), this, environment.clock().millis());
    useStore();
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(this::handle)
        .onSignal(
            PostStop.class,
            signal -> {
              gauges.clear();
              return this;
            })
        .build();
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    directory.toPartition(partition, new PoolRequest(name, epoch, request));
  }

  @Override
  public void toWorker(String worker, List<News> news) {
    slave(worker).actor.tell(new SlaveActor.Heard(news));
  }

  private Behavior<Command> handle(Command command) {
    long nowMs = environment.clock().millis();
    if (command instanceof Updated updated) {
      pool.update(updated.update(), nowMs);
      allocateSoon();
    } else if (command instanceof Polled polled) {
      Slave slave = slave(polled.poll().worker());
      slave.last = polled.poll();
      slave.actor.tell(new SlaveActor.Polled(polled.poll(), polled.replyTo()));
    } else if (command instanceof AppetiteChanged changed && slaves.containsKey(changed.worker())) {
      pool.appetite(changed.worker(), changed.appetite());
      allocateSoon();
    } else if (command instanceof SlotsChanged changed && slaves.containsKey(changed.worker())) {
      slave(changed.worker()).slots = changed.slots();
    } else if (command == Signal.ALLOCATE) {
      allocateQueued = false;
      if (settings != null && !settings.paused()) {
        pool.allocate(nowMs);
      }
    } else if (command == Signal.TICK) {
      pool.tick(nowMs);
      gauges.set(view());
      useStore();
    } else if (command instanceof FellSilent silent) {
      dismiss(silent);
    } else if (command instanceof SlaveFailed failed) {
      slaves.remove(failed.worker());
      pool.appetite(failed.worker(), Appetite.NONE);
      toWorker(failed.worker(), pool.attemptsOf(failed.worker()));
    } else if (command instanceof Patch patch) {
      patches.add(patch);
      useStore();
    } else if (command instanceof Stored stored) {
      stored(stored);
    }
    return this;
  }

  /** Behind whatever else is in the mailbox, so that slots freed together are granted together. */
  private void allocateSoon() {
    if (!allocateQueued && pool.ready() > 0) {
      allocateQueued = true;
      getContext().getSelf().tell(Signal.ALLOCATE);
    }
  }

  private void useStore() {
    while (!storeBusy && (settings == null || !patches.isEmpty())) {
      if (settings == null) {
        callStore(PoolSettings.load(environment.store(), name), null);
        return;
      }
      Patch patch = patches.remove();
      if (patch.patch().equals(PoolSettings.Patch.NOTHING)) {
        patch.replyTo().complete(view());
      } else {
        PoolSettings changed = settings.with(patch.patch(), environment.clock().millis());
        callStore(
            changed.save(environment.store(), name).thenApply(done -> changed), patch.replyTo());
      }
    }
  }

  private void callStore(
      CompletableFuture<PoolSettings> call, @Nullable CompletableFuture<View> replyTo) {
    storeBusy = true;
    Futures.orElse(call, cause -> environment.meters().settingsFailed(name, cause));
    getContext().pipeToSelf(call, (stored, error) -> new Stored(stored, replyTo));
  }

  private void stored(Stored stored) {
    storeBusy = false;
    PoolSettings latest = stored.settings();
    if (latest == null) {
      // Their callers time out and try again.
      patches.clear();
      return;
    }
    settings = latest;
    slaves.values().forEach(slave -> slave.actor.tell(new SlaveActor.Lease(latest.leaseMs())));
    if (stored.replyTo() != null) {
      stored.replyTo().complete(view());
    }
    allocateSoon();
    useStore();
  }

  private View view() {
    long slots = slaves.values().stream().mapToLong(slave -> slave.slots).sum();
    return new View(
        requireNonNullElse(settings, PoolSettings.DEFAULT), pool.ready(), pool.running(), slots);
  }

  @SuppressWarnings("ReferenceEquality") // An equal poll may have come since.
  private void dismiss(FellSilent silent) {
    Slave slave = slaves.get(silent.worker());
    if (slave != null && slave.last == silent.last() && pool.forget(silent.worker())) {
      slaves.remove(silent.worker());
      getContext().unwatch(slave.actor);
      getContext().stop(slave.actor);
    }
  }

  private Slave slave(String worker) {
    return slaves.computeIfAbsent(
        worker,
        any -> {
          long leaseMs = requireNonNullElse(settings, PoolSettings.DEFAULT).leaseMs();
          SlaveActor.Home home =
              new SlaveActor.Home(name, epoch, getContext().getSelf(), directory);
          ActorRef<SlaveActor.Command> actor =
              getContext()
                  .spawn(
                      SlaveActor.create(worker, leaseMs, home),
                      "Slave-" + worker + "~" + ++spawned);
          getContext().watchWith(actor, new SlaveFailed(worker));
          return new Slave(actor);
        });
  }

  private static final class Slave {
    final ActorRef<SlaveActor.Command> actor;
    @Nullable Poll last;
    int slots;

    Slave(ActorRef<SlaveActor.Command> actor) {
      this.actor = actor;
    }
  }
}
