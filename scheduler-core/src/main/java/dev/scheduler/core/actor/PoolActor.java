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
import dev.scheduler.core.actor.metrics.PoolGauges;
import dev.scheduler.core.actor.metrics.Vitals;
import dev.scheduler.core.diagnosis.HoldUp;
import dev.scheduler.core.grid.AllocationPolicy;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.PoolTables;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.pool.Update;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.pool.roster.RollCall;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.StoredSettings;
import dev.scheduler.core.task.QueueKey;
import dev.scheduler.core.wire.Holding;
import dev.scheduler.core.wire.Question;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Drives one pool's rules, and supervises a Slave for each of its workers. */
final class PoolActor extends AbstractBehavior<PoolActor.Command> implements Pool.Outbox {
  private static final Duration TICK = Duration.ofSeconds(1);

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

  record Remind(CompletableFuture<Boolean> replyTo) implements Command {}

  /** If {@code swept}, it only repeats what was said before. */
  record VacancyChanged(String worker, Vacancy vacancy, boolean swept) implements Command {}

  record Attended(String worker, Attendance attendance, int slots, boolean swept)
      implements Command {}

  /** A worker has been silent for a lease since this poll of its. */
  record FellSilent(String worker, @Nullable Poll last) implements Command {}

  record SlaveFailed(String worker) implements Command {}

  private record Resume(PoolActor incarnation, Runnable work) implements Command {}

  enum Signal implements Command {
    ALLOCATE,
    TICK,
    SWEEP,
    RENEW_LEASES
  }

  private final String name;
  private final long epoch;
  private final Environment environment;
  private final Directory directory;
  private final ActorRef<Guardian.Command> guardian;
  private final PoolGauges gauges;
  private final TimerScheduler<Command> timers;
  private final Executor inbox;
  private final PoolTables tables;
  private final SettingsKeeper settings;
  private final Slaves slaves;
  private final RosterLink roster;
  private final Pool pool;
  private final long startedAtNanos = System.nanoTime();
  private boolean reconciled;
  private boolean allocateQueued;

  static Behavior<Command> create(
      String name,
      long epoch,
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian) {
    return environment
        .supervision()
        .supervise(
            "Pool-" + name,
            environment.meters(),
            Behaviors.<Command>setup(
                context ->
                    Behaviors.withTimers(
                        timers -> {
                          timers.startTimerWithFixedDelay(Signal.TICK, TICK);
                          return new PoolActor(
                              context, timers, name, epoch, environment, directory, guardian);
                        })));
  }

  private PoolActor(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      String name,
      long epoch,
      Environment environment,
      Directory directory,
      ActorRef<Guardian.Command> guardian) {
    super(context);
    this.name = name;
    this.epoch = epoch;
    this.environment = environment;
    this.directory = directory;
    this.guardian = guardian;
    ActorRef<Command> self = context.getSelf();
    context.setLoggerName(PoolActor.class);
    this.timers = timers;
    tables = new PoolTables(environment.store(), name);
    inbox = work -> self.tell(new Resume(this, work));
    gauges = environment.meters().pool(name);
    settings =
        new SettingsKeeper(
            tables,
            environment,
            () -> directory.stillHome(name, epoch),
            inbox,
            this::settingsChanged);
    slaves =
        new Slaves(
            context,
            new SlaveActor.Home(name, epoch, self, directory, environment.meters()),
            () -> settings.current().leaseMs(),
            environment.supervision().period());
    roster = new RosterLink(directory, inbox, this::rollCall, this::obey);
    pool = new Pool(directory.count(), this, environment.clock().millis());
    settings.proceed();
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            environment
                .meters()
                .actorLog()
                .around(
                    "Guardian/Pool-" + name,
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
    directory.toPartition(partition, new PoolRequest(name, epoch, request));
  }

  @Override
  public void toWorker(String worker, List<AttemptChange> changes) {
    slaves.of(worker).actor.tell(new SlaveActor.Heard(changes));
  }

  @Override
  public void retire(String worker) {
    Optional.ofNullable(slaves.find(worker))
        .ifPresent(slave -> slave.actor.tell(SlaveActor.Signal.RETIRE));
  }

  @Override
  public void bind(String worker, String tenant) {
    Consumer<@Nullable String> bound =
        serves -> inbox.execute(() -> pool.dispatch().bound(worker, serves));
    // After a failure the worker is tried again at the next allocation, which a tick brings.
    Futures.listen(
        tables.bind(worker, tenant, environment.clock().millis()),
        serves -> {
          bound.accept(serves);
          inbox.execute(this::allocateSoon);
        },
        error -> bound.accept(null));
  }

  private Behavior<Command> close() {
    gauges.close();
    environment.meters().vitals().pool(name, null);
    return this;
  }

  private Behavior<Command> handle(Command command) {
    long nowMs = environment.clock().millis();
    if (command instanceof Updated updated) {
      update(updated.update(), nowMs);
    } else if (command instanceof Polled polled) {
      polled(polled);
    } else if (command instanceof VacancyChanged changed) {
      vacancy(changed);
    } else if (command instanceof Attended attended) {
      attended(attended);
    } else if (command instanceof Signal signal) {
      signal(signal, nowMs);
    } else if (command instanceof Resume resume && resume.incarnation().equals(this)) {
      resume.work().run();
    } else if (command instanceof Moved moved) {
      moved.partitions().stream()
          .filter(id -> id >= 0 && id < directory.count())
          .forEach(id -> pool.moved(id, nowMs));
      if (moved.partitions().contains(Holding.REGISTRY)) {
        roster.report();
      }
    } else if (command instanceof FellSilent silent) {
      dismiss(silent);
    } else if (command instanceof SlaveFailed failed) {
      slaves.failed(failed.worker());
      pool.dispatch().slots(failed.worker(), 0);
      pool.dispatch().vacancy(failed.worker(), Vacancy.NONE);
      toWorker(
          failed.worker(),
          pool.attempts().getOrDefault(failed.worker(), List.of()).stream()
              .<AttemptChange>map(attempt -> new AttemptChange.Live(attempt, null))
              .toList());
    } else if (command instanceof View view) {
      settings.after(view.atLeast(), view.replyTo(), this::view);
    } else if (command instanceof Explain explain) {
      pool.dispatch().setTime(nowMs);
      settings.after(
          StoredSettings.NONE,
          explain.replyTo(),
          () -> pool.dispatch().obstacles().of(explain.queue()));
    } else if (command instanceof Loads loads) {
      loads.replyTo().complete(loads());
    } else if (command instanceof Remind remind) {
      roster.report();
      remind.replyTo().complete(true);
    }
    return this;
  }

  private void polled(Polled polled) {
    String worker = polled.poll().worker();
    int most = environment.pools().mostWorkers();
    if (slaves.find(worker) == null && slaves.count() >= most) {
      polled.replyTo().complete(new Poll.Full(most));
      return;
    }
    Slaves.Slave slave = slaves.of(worker);
    slave.last = polled.poll();
    slave.actor.tell(new SlaveActor.Polled(polled.poll(), polled.replyTo()));
  }

  private void signal(Signal signal, long nowMs) {
    switch (signal) {
      case ALLOCATE -> {
        allocateQueued = false;
        long sleepMs = pool.allocate(nowMs);
        if (sleepMs < TICK.toMillis()) {
          timers.startSingleTimer(
              Signal.ALLOCATE, Duration.ofMillis(Math.max(sleepMs, FINEST_PACE_MS)));
        }
      }
      case TICK -> {
        pool.tick(nowMs);
        allocateSoon();
        PoolView view = view();
        gauges.set(view);
        environment
            .meters()
            .vitals()
            .pool(name, new Vitals.PoolState(view.total(), pool.dispatch().obstacles().all()));
        settings.proceed();
        roster.proceed();
      }
      case SWEEP -> sweep();
      case RENEW_LEASES -> slaves.tellAll(SlaveActor.Signal.RENEW);
    }
  }

  private void update(Update update, long nowMs) {
    if (pool.update(update, nowMs)) {
      environment
          .meters()
          .repaired(
              "a message between pool "
                  + name
                  + " and partition "
                  + update.partition()
                  + " was lost");
    }
    if (!reconciled && !pool.reconciling()) {
      reconciled = true;
      guardian.tell(new Guardian.Reconciled(name, getContext().getSelf(), false));
    }
    allocateSoon();
  }

  private void vacancy(VacancyChanged changed) {
    String worker = changed.worker();
    if (slaves.find(worker) == null
        || (changed.swept() && changed.vacancy().equals(pool.dispatch().vacancyOf(worker)))) {
      return;
    }
    if (changed.swept()) {
      environment
          .meters()
          .repaired("pool " + name + " had missed the free slots of worker " + worker);
    }
    pool.dispatch().vacancy(worker, changed.vacancy());
    allocateSoon();
  }

  private void attended(Attended attended) {
    Slaves.Slave slave = slaves.find(attended.worker());
    if (slave == null
        || (slave.attendance == attended.attendance() && slave.slots == attended.slots())) {
      return;
    }
    if (attended.swept()) {
      environment
          .meters()
          .repaired("pool " + name + " had missed a change of worker " + attended.worker());
    }
    if (attended.attendance() == Attendance.LEFT && settings.current().recycle()) {
      Futures.orElse(
          tables.unbind(attended.worker(), environment.clock().millis()),
          cause -> environment.meters().settingsFailed(name, cause));
    }
    if (attended.attendance() == Attendance.LEFT) {
      pool.dispatch().left(attended.worker());
    }
    slave.attendance = attended.attendance();
    slave.slots = attended.slots();
    pool.dispatch().slots(attended.worker(), attended.slots());
    allocateSoon();
    roster.report();
  }

  private void sweep() {
    Map<String, List<RunningAttempt>> attempts = pool.attempts();
    slaves.forEach(
        (worker, slave) ->
            slave.actor.tell(
                new SlaveActor.Sweep(
                    attempts.getOrDefault(worker, List.of()), settings.current().leaseMs())));
    if (reconciled) {
      guardian.tell(new Guardian.Reconciled(name, getContext().getSelf(), true));
    }
    roster.report();
  }

  /** Behind whatever else is in the mailbox, so that slots freed together are granted together. */
  private void allocateSoon() {
    if (!allocateQueued && pool.ready() > 0) {
      allocateQueued = true;
      getContext().getSelf().tell(Signal.ALLOCATE);
    }
  }

  private void settingsChanged() {
    String allocation = settings.current().allocation();
    AllocationPolicy policy = environment.pools().policies().get(allocation);
    if (policy == null) {
      getContext()
          .getLog()
          .error(
              "Pool {} starts nothing, since this instance lacks its policy {}", name, allocation);
    }
    pool.dispatch().setTime(environment.clock().millis());
    pool.dispatch().configure(settings.current(), policy);
    roster.report();
    slaves.tellAll(new SlaveActor.Lease(settings.current().leaseMs()));
    allocateSoon();
  }

  private void obey(Question.Instructions instructions) {
    instructions.draining().forEach(this::retire);
    Optional.ofNullable(instructions.settings()).ifPresent(settings::offer);
  }

  private RollCall rollCall() {
    long ageMs = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAtNanos);
    return new RollCall(
        name,
        epoch,
        slaves.named(Attendance.PRESENT),
        slaves.named(Attendance.LEFT),
        settings.loaded() && ageMs >= settings.current().leaseMs(),
        settings.stored().version());
  }

  private PoolView view() {
    Map<String, Usage> tenants = pool.usage(environment.clock().millis());
    Usage total =
        new Usage(
            pool.ready(),
            pool.running(),
            pool.dispatch().slots(),
            tenants.values().stream().mapToLong(Usage::desiredSlots).sum());
    return new PoolView(settings.values(), settings.stored().changes(), total, tenants);
  }

  private Map<String, WorkerLoad> loads() {
    Map<String, List<RunningAttempt>> attempts = pool.attempts();
    Map<String, WorkerLoad> loads = new HashMap<>();
    slaves.forEach(
        (worker, slave) ->
            loads.put(
                worker,
                new WorkerLoad(slave.slots, attempts.getOrDefault(worker, List.of()).size())));
    return loads;
  }

  @SuppressWarnings("ReferenceEquality") // An equal poll may have come since.
  private void dismiss(FellSilent silent) {
    Slaves.Slave slave = slaves.find(silent.worker());
    if (slave != null && slave.last == silent.last() && pool.dispatch().forget(silent.worker())) {
      slaves.stop(silent.worker());
    }
  }
}
