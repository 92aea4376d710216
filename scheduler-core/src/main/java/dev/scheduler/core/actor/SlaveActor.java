package dev.scheduler.core.actor;

import static java.util.Objects.requireNonNullElse;

import akka.actor.typed.ActorRef;
import akka.actor.typed.Behavior;
import akka.actor.typed.PostStop;
import akka.actor.typed.javadsl.AbstractBehavior;
import akka.actor.typed.javadsl.ActorContext;
import akka.actor.typed.javadsl.Behaviors;
import akka.actor.typed.javadsl.Receive;
import akka.actor.typed.javadsl.TimerScheduler;
import dev.scheduler.core.actor.metrics.ActorLog;
import dev.scheduler.core.actor.metrics.Meters;
import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Token;
import dev.scheduler.core.pool.Assignment;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.WorkerSession;
import dev.scheduler.core.port.Futures;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stands for one remote worker: answers its polls and watches its lease. */
final class SlaveActor extends AbstractBehavior<SlaveActor.Command>
    implements WorkerSession.Outbox {
  /**
   * An instance that freezes counts as silent, and has leases renewed, within this time. So a Slave
   * waits no longer than this to hear from every instance before it gives its worker up.
   */
  private static final long HEAR_ALL_WITHIN_NANOS = Duration.ofSeconds(6).toNanos();

  sealed interface Command {}

  record Polled(Poll poll, CompletableFuture<Poll.Reply> replyTo) implements Command {}

  record Heard(List<AttemptChange> changes) implements Command {}

  record Lease(long leaseMs) implements Command {}

  /** Repeats the worker's live attempts and the lease's length, as the pool knows them. */
  record Sweep(List<RunningAttempt> attempts, long leaseMs) implements Command {}

  enum Signal implements Command {
    /** Renews the worker's lease, because another instance is silent. */
    RENEW_LEASE,
    /** Starts the worker's lease afresh, because its polls may have been lost until now. */
    RESTART_LEASE,
    RETIRE
  }

  private record Fenced(boolean stillOurs) implements Command {}

  private record Tick() implements Command {}

  private final String worker;
  private final PoolContext home;
  private final Meters meters;
  private final ActorRef<Command> self;
  private final TimerScheduler<Command> timers;
  private final WorkerSession session;
  private @Nullable Poll last;
  private CompletableFuture<Poll.Reply> lastReply = new CompletableFuture<>();
  private long leaseMs;
  private Vacancy toldVacancy = Vacancy.NONE;
  private Attendance toldAttendance = Attendance.SILENT;
  private int toldSlots;
  private boolean fencing;
  private @Nullable Long silentSinceNanos;
  private @Nullable Long workSinceMs;
  private long tickAtMs = Long.MAX_VALUE;

  static Behavior<Command> create(String worker, long leaseMs, PoolContext home) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(timers -> new SlaveActor(context, timers, worker, leaseMs, home)));
  }

  private SlaveActor(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      String worker,
      long leaseMs,
      PoolContext home) {
    super(context);
    context.setLoggerName(SlaveActor.class);
    this.timers = timers;
    this.worker = worker;
    this.home = home;
    meters = home.environment().meters();
    self = context.getSelf();
    this.leaseMs = leaseMs;
    session = new WorkerSession(worker, home.partitions(), leaseMs, this, steadyMs());
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            meters
                .actorLog()
                .around(
                    "Guardian/Pool-" + home.name() + "/Slave-" + worker,
                    this::handle,
                    command ->
                        command instanceof Heard heard
                            ? ActorLog.tasksOf(heard.changes())
                            : List.of()))
        .onSignal(
            PostStop.class,
            signal -> {
              lastReply.completeExceptionally(
                  new UnavailableException("pool " + home.name() + " is restarting or moving"));
              return this;
            })
        .build();
  }

  @Override
  public void vacancy(Vacancy vacancy) {
    toldVacancy = vacancy;
    home.actor().tell(new PoolActor.VacancyChanged(worker, self, vacancy, false));
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    home.toPartition(partition, request);
  }

  @Override
  public void unloaded(List<Token> tokens) {
    home.actor().tell(new PoolActor.Unloaded(tokens));
  }

  @Override
  public void handingOut(Assignment work) {
    if (work.attempt() == 1) {
      meters.tasks.started(home.name(), home.nowMs() - work.runAtMs() - work.waitedMs());
    }
  }

  private Behavior<Command> handle(Command command) {
    long nowMs = steadyMs();
    if (command instanceof Polled polled) {
      last = polled.poll();
      session.poll(polled.poll(), reply -> answer(polled, reply), nowMs);
      lastReply = polled.replyTo().isDone() ? lastReply : polled.replyTo();
    } else if (command instanceof Heard heard) {
      if (workSinceMs == null
          && heard.changes().stream()
              .anyMatch(
                  change -> change instanceof AttemptChange.Live live && live.work() != null)) {
        workSinceMs = nowMs;
      }
      session.apply(heard.changes(), nowMs);
    } else if (command instanceof Lease lease) {
      leaseMs = lease.leaseMs();
      session.lease(leaseMs, nowMs);
    } else if (command == Signal.RENEW_LEASE) {
      session.renew(nowMs);
    } else if (command == Signal.RESTART_LEASE) {
      session.restartLease(nowMs);
    } else if (command == Signal.RETIRE) {
      session.retire(nowMs);
    } else if (command instanceof Sweep sweep) {
      sweep(sweep, nowMs);
    } else if (command instanceof Tick) {
      tickAtMs = Long.MAX_VALUE;
      session.tick(nowMs);
      checkLease(nowMs);
    } else if (command instanceof Fenced fenced) {
      fencing = false;
      if (fenced.stillOurs() && session.silent(nowMs)) {
        getContext()
            .getLog()
            .warn("Worker {} of pool {} is lost, so its attempts end", worker, home.name());
        session.declareLost(nowMs);
      } else if (!fenced.stillOurs() && !home.directory().peers.others(true).isEmpty()) {
        // This instance may be the one that is cut off, and that time does not count (G7).
        session.restartLease(nowMs);
      }
    }
    if (!session.silent(nowMs)) {
      silentSinceNanos = null;
    }
    int slots = session.slots(nowMs);
    if (slots != toldSlots || session.attendance(nowMs) != toldAttendance) {
      toldSlots = slots;
      toldAttendance = session.attendance(nowMs);
      home.actor().tell(new PoolActor.Attended(worker, self, toldAttendance, slots, false));
    }
    long nextMs = session.nextTickMs(nowMs);
    if (nextMs < tickAtMs) {
      tickAtMs = nextMs;
      timers.startSingleTimer(new Tick(), Duration.ofMillis(Math.max(0, nextMs - nowMs)));
    }
    return this;
  }

  private void answer(Polled polled, Poll.Reply reply) {
    if (workSinceMs != null && reply instanceof Poll.Work work && !work.tasks().isEmpty()) {
      meters.tasks.workerWait.record(steadyMs() - workSinceMs, TimeUnit.MILLISECONDS);
    }
    workSinceMs = null;
    polled.replyTo().complete(reply);
  }

  private void checkLease(long nowMs) {
    if (!session.silent(nowMs)) {
      return;
    }
    silentSinceNanos = requireNonNullElse(silentSinceNanos, System.nanoTime());
    if (!session.holdsAttempts()) {
      home.actor().tell(new PoolActor.FellSilent(worker, self, last));
    } else if (!fencing
        && (home.directory().peers.allHeardSince(silentSinceNanos)
            || System.nanoTime() - silentSinceNanos > HEAR_ALL_WITHIN_NANOS)) {
      // The worker may be polling a newer incarnation of this pool (rule 17).
      fencing = true;
      // The answer takes the way of polls, through the pool, so that any which wait there come
      // first.
      Futures.listen(
          home.stillHome(),
          stillOurs -> home.inbox().execute(() -> self.tell(new Fenced(stillOurs))),
          error -> self.tell(new Fenced(false)));
    }
  }

  private void sweep(Sweep sweep, long nowMs) {
    if (session.correct(sweep.attempts(), nowMs) > 0 || sweep.leaseMs() != leaseMs) {
      meters.repaired(
          "the Slave of worker " + worker + " had missed a change from pool " + home.name());
      leaseMs = sweep.leaseMs();
      session.lease(leaseMs, nowMs);
    }
    home.actor().tell(new PoolActor.VacancyChanged(worker, self, toldVacancy, true));
    home.actor().tell(new PoolActor.Attended(worker, self, toldAttendance, toldSlots, true));
  }

  private static long steadyMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
