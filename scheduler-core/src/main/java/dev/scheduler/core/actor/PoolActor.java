package dev.scheduler.core.actor;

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
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.pool.roster.KnownPools;
import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drives one pool's rules, and supervises a Slave for each of its workers. It starts with its first
 * message, and asks to be stopped once it has no tasks, workers or waiting callers.
 */
final class PoolActor extends AbstractBehavior<PoolActor.Command> implements Pool.Outbox {
  private static final Duration TICK = Duration.ofSeconds(1);

  /** A pool that has no workers, and in which nothing changes, ticks this seldom. */
  private static final Duration SLOW_TICK = Duration.ofSeconds(5);

  /** A rate that is faster than this starts its tasks a few at a time. */
  private static final long FINEST_PACE_MS = 5;

  sealed interface Command {}

  record Updated(Update update) implements Command {}

  /** These partitions have another owner now, or none. */
  record Moved(Set<Integer> partitions) implements Command {}

  record Polled(Poll poll, CompletableFuture<Poll.Reply> replyTo) implements Command {}

  record View(StoredSettings atLeast, CompletableFuture<PoolView> replyTo) implements Command {}

  record Loads(CompletableFuture<Map<String, WorkerLoad>> replyTo) implements Command {}

  record Explain(QueueKey queue, CompletableFuture<HoldUp> replyTo) implements Command {}

  /** It is answered once the pool has asked the registry who drains, and has stored the answer. */
  record Remind(CompletableFuture<Boolean> replyTo) implements Command {}

  record Hold(Question.Hold hold, CompletableFuture<Boolean> replyTo) implements Command {}

  /** What a Slave says of its worker. If it is {@code swept}, it repeats what was said before. */
  sealed interface FromSlave extends Command {
    String worker();

    ActorRef<SlaveActor.Command> slave();
  }

  record VacancyChanged(
      String worker, ActorRef<SlaveActor.Command> slave, Vacancy vacancy, boolean swept)
      implements FromSlave {}

  record Attended(
      String worker,
      ActorRef<SlaveActor.Command> slave,
      Attendance attendance,
      int slots,
      boolean swept)
      implements FromSlave {}

  /** A worker has been silent for a whole lease since its {@code last} poll. */
  record FellSilent(String worker, ActorRef<SlaveActor.Command> slave, @Nullable Poll last)
      implements FromSlave {}

  /** A Slave no longer has the payloads of these attempts. */
  record Unloaded(List<Token> tokens) implements Command {}

  record SlaveFailed(String worker) implements Command {}

  /** Passes a signal on to every Slave. */
  record ToSlaves(SlaveActor.Signal signal) implements Command {}

  private record Resume(PoolActor incarnation, Runnable work) implements Command {}

  enum Signal implements Command {
    ALLOCATE,
    HAND_OVER,
    TICK,
    SWEEP
  }

  private final PoolContext context;
  private final ActorRef<Guardian.Command> guardian;
  private final TimerScheduler<Command> timers;
  private final PayloadBudget.Account payloads;
  private final Pool pool;
  private final SettingsKeeper settings;
  private final RosterLink roster;
  private final PoolWorkers workers;
  private final PoolReporter reporter;
  private final PoolStops stops;
  private final PoolActivity activity;
  private Duration tickEvery = Duration.ZERO;
  private boolean reconciled;
  private boolean rollComplete;
  private boolean allocateQueued;
  private long handOverAtMs;

  static Behavior<Command> create(
      String name,
      long epoch,
      Environment environment,
      Directory directory,
      PayloadBudget budget,
      ActorRef<Guardian.Command> guardian) {
    return environment
        .supervision()
        .supervise(
            "Pool-" + name,
            environment.meters(),
            Behaviors.<Command>setup(
                actor ->
                    Behaviors.withTimers(
                        timers ->
                            new PoolActor(
                                actor,
                                timers,
                                name,
                                epoch,
                                environment,
                                directory,
                                budget,
                                guardian))));
  }

  private PoolActor(
      ActorContext<Command> actor,
      TimerScheduler<Command> timers,
      String name,
      long epoch,
      Environment environment,
      Directory directory,
      PayloadBudget budget,
      ActorRef<Guardian.Command> guardian) {
    super(actor);
    actor.setLoggerName(PoolActor.class);
    this.guardian = guardian;
    this.timers = timers;
    ActorRef<Command> self = actor.getSelf();
    Executor inbox = work -> self.tell(new Resume(this, work));
    context =
        new PoolContext(
            name, epoch, environment.growth().count(), self, inbox, environment, directory);
    payloads = budget.open(() -> self.tell(Signal.ALLOCATE));
    activity = new PoolActivity(environment.pools().idleAfter());
    settings = new SettingsKeeper(context, this::settingsChanged);
    roster = new RosterLink(context, this::rollCall, this::obey);
    pool = new Pool(context.partitions(), this, payloads, context.nowMs());
    Slaves slaves = new Slaves(actor, context, () -> settings.current().leaseMs());
    workers = new PoolWorkers(context, slaves, pool, settings, roster::report);
    reporter = new PoolReporter(context, pool, settings);
    stops = new PoolStops(context, workers.notes, this::configure);
    tickEvery(TICK);
    settings.proceed();
    workers.notes.proceed();
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            context
                .environment()
                .meters()
                .actorLog()
                .around(
                    "Guardian/Pool-" + context.name(),
                    this::handle,
                    command ->
                        command instanceof Updated updated
                            ? ActorLog.tasksOf(updated.update().changes())
                            : List.of()))
        .onSignal(PostStop.class, signal -> close())
        .onSignal(PreRestart.class, signal -> close())
        .build();
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    context.toPartition(partition, request);
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> changes) {
    workers.tell(worker, changes);
  }

  @Override
  public void retire(String worker) {
    workers.retire(worker);
  }

  @Override
  public void bind(String worker, String tenant) {
    Consumer<@Nullable String> bound =
        serves -> context.inbox().execute(() -> pool.dispatch().bound(worker, serves));
    // After a failure the worker is tried again at the next allocation, which a tick brings.
    Futures.listen(
        context.tables().bind(worker, tenant, context.nowMs()),
        serves -> {
          bound.accept(serves);
          context.inbox().execute(this::allocateSoon);
        },
        error -> bound.accept(null));
  }

  private Behavior<Command> close() {
    payloads.close();
    reporter.close();
    workers.close();
    return this;
  }

  private Behavior<Command> handle(Command command) {
    long nowMs = context.nowMs();
    if (command instanceof Updated updated) {
      update(updated.update(), nowMs);
    } else if (command instanceof Polled polled) {
      tickEvery(TICK);
      use();
      workers.polled(polled);
    } else if (command instanceof FromSlave report) {
      workers.hear(report);
      allocateSoon();
    } else if (command instanceof Unloaded unloaded) {
      pool.unloaded(unloaded.tokens());
    } else if (command instanceof Signal signal) {
      signal(signal, nowMs);
    } else if (command instanceof Resume resume && resume.incarnation().equals(this)) {
      resume.work().run();
    } else if (command instanceof Moved moved) {
      moved(moved.partitions(), nowMs);
    } else if (command instanceof SlaveFailed failed) {
      workers.failed(failed.worker());
    } else if (command instanceof ToSlaves all) {
      workers.slaves.tellAll(all.signal());
    } else if (command instanceof View view) {
      settings.after(view.atLeast(), view.replyTo(), reporter::view);
    } else if (command instanceof Hold hold) {
      use();
      tickEvery(TICK);
      stops.hold(hold.hold(), hold.replyTo());
      allocateSoon();
    } else if (command instanceof Explain explain) {
      stops.review();
      pool.dispatch().setTime(nowMs);
      settings.after(
          StoredSettings.NONE,
          explain.replyTo(),
          () -> pool.dispatch().obstacles().of(explain.queue()));
    } else if (command instanceof Loads loads) {
      loads.replyTo().complete(workers.loads());
    } else if (command instanceof Remind remind) {
      roster.report(remind.replyTo(), () -> workers.notes.whenStored(remind.replyTo()));
    }
    return this;
  }

  private void signal(Signal signal, long nowMs) {
    switch (signal) {
      case ALLOCATE -> {
        allocateQueued = false;
        long sleepMs = Math.min(stops.review(), pool.allocate(nowMs));
        if (sleepMs < TICK.toMillis()) {
          timers.startSingleTimer(
              Signal.ALLOCATE, Duration.ofMillis(Math.max(sleepMs, FINEST_PACE_MS)));
        }
      }
      case HAND_OVER -> handOver(nowMs);
      case TICK -> tick(nowMs);
      case SWEEP -> sweep();
    }
  }

  private void update(Update update, long nowMs) {
    if (pool.update(update, nowMs)) {
      context
          .environment()
          .meters()
          .repaired(
              "a message between pool %s and partition %d was lost"
                  .formatted(context.name(), update.partition()));
    }
    if (!reconciled && !pool.reconciling()) {
      reconciled = true;
      guardian.tell(new Guardian.Reconciled(context.name(), context.actor(), false));
    }
    if (!update.vacant()) {
      use();
    }
    if (!update.beat()) {
      tickEvery(TICK);
      allocateSoon();
    }
    handOver(nowMs);
  }

  private void handOver(long nowMs) {
    long sleepMs = pool.handOver(nowMs);
    if (sleepMs != Long.MAX_VALUE
        && (nowMs + sleepMs < handOverAtMs || !timers.isTimerActive(Signal.HAND_OVER))) {
      handOverAtMs = nowMs + sleepMs;
      timers.startSingleTimer(Signal.HAND_OVER, Duration.ofMillis(sleepMs));
    }
  }

  private void moved(Set<Integer> partitions, long nowMs) {
    tickEvery(TICK);
    partitions.stream()
        .filter(id -> id >= 0 && id < context.partitions())
        .forEach(id -> pool.moved(id, nowMs));
    if (partitions.contains(Holding.REGISTRY)) {
      roster.report();
    }
  }

  private void tick(long nowMs) {
    stops.review();
    pool.tick(nowMs);
    allocateSoon();
    reporter.tick();
    settings.proceed();
    workers.tick(ranForLease());
    if (!rollComplete && ranForLease()) {
      rollComplete = true;
      roster.report();
    }
    if (!workers.none() || !pool.dispatch().atRest()) {
      use();
    } else if (activity.lapse()) {
      roster.report();
    }
    roster.reportEvery(KnownPools.CALL_EVERY_MS);
    if (idle()) {
      offerToStop();
    } else if (workers.none() && settings.settled() && pool.dispatch().ticksPerWalk() == 1) {
      tickEvery(activity.unused() ? TICK : SLOW_TICK);
    }
  }

  private void sweep() {
    if (reconciled) {
      guardian.tell(new Guardian.Reconciled(context.name(), context.actor(), true));
    }
    if (!workers.none()) {
      workers.sweep();
      roster.report();
    }
  }

  private void use() {
    if (activity.use()) {
      roster.report();
    }
  }

  /**
   * Whether the pool may stop. It must have run for a whole lease first, or the registry would
   * never learn that its workers are lost.
   */
  private boolean idle() {
    return activity.idle()
        && workers.none()
        && ranForLease()
        && settings.settled()
        && workers.notes.stored()
        && roster.settled();
  }

  /**
   * The check that follows the mark is behind every message sent before it. Any message sent after
   * it removes the mark, and the Guardian then leaves the pool running. So none is lost.
   */
  private void offerToStop() {
    Object mark = context.directory().local.markQuiet(context.name());
    context
        .inbox()
        .execute(
            () -> {
              if (idle()) {
                guardian.tell(new Guardian.Idle(context.name(), context.actor(), mark));
              }
            });
  }

  private void tickEvery(Duration interval) {
    if (!interval.equals(tickEvery)) {
      tickEvery = interval;
      timers.startTimerWithFixedDelay(Signal.TICK, interval);
    }
  }

  /** Queues an allocation behind the mailbox, so that slots freed together are granted together. */
  private void allocateSoon() {
    if (!allocateQueued && pool.ready() > 0 && !workers.none()) {
      allocateQueued = true;
      context.actor().tell(Signal.ALLOCATE);
    }
  }

  private void configure() {
    if (!settings.loaded()) {
      return;
    }
    String allocation = settings.current().allocation();
    AllocationPolicy policy = context.environment().pools().policies().get(allocation);
    if (policy == null) {
      getContext()
          .getLog()
          .error(
              "Pool {} starts nothing, since this instance lacks its policy {}",
              context.name(),
              allocation);
    }
    pool.dispatch().setTime(context.nowMs());
    pool.dispatch().configure(settings.current().under(stops.current()), policy);
  }

  private void settingsChanged() {
    stops.review();
    configure();
    roster.report();
    workers.slaves.tellAll(new SlaveActor.Lease(settings.current().leaseMs()));
    tickEvery(TICK);
    allocateSoon();
  }

  private void obey(Question.Instructions instructions) {
    workers.drain(instructions.draining());
    Optional.ofNullable(instructions.settings()).ifPresent(settings::offer);
  }

  private boolean ranForLease() {
    return settings.loaded() && activity.ranFor(settings.current().leaseMs());
  }

  private RollCall rollCall() {
    return new RollCall(
        context.name(),
        context.epoch(),
        workers.slaves.named(Attendance.PRESENT),
        workers.slaves.named(Attendance.LEFT),
        ranForLease() && workers.notes.loaded(),
        settings.stored().version(),
        activity.unused());
  }
}
