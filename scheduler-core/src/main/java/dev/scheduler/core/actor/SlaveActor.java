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
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.PoolRequest;
import dev.scheduler.core.pool.WorkerSession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Stands for one remote worker: answers its polls and watches its lease. */
final class SlaveActor extends AbstractBehavior<SlaveActor.Command>
    implements WorkerSession.Outbox {
  /** The pool that a Slave belongs to. */
  record Home(
      String pool,
      long epoch,
      ActorRef<PoolActor.Command> actor,
      Directory directory,
      Meters meters) {}

  sealed interface Command {}

  record Polled(Poll poll, CompletableFuture<Poll.Reply> replyTo) implements Command {}

  record Heard(List<AttemptChange> changes) implements Command {}

  record Lease(long leaseMs) implements Command {}

  /** All that the pool has told this Slave so far. */
  record Sweep(List<RunningAttempt> attempts, long leaseMs) implements Command {}

  enum Signal implements Command {
    RENEW,
    RETIRE
  }

  private record Fenced(boolean stillOurs) implements Command {}

  private record Tick() implements Command {}

  private final String worker;
  private final Home home;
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

  static Behavior<Command> create(String worker, long leaseMs, Home home) {
    return Behaviors.setup(
        context ->
            Behaviors.withTimers(timers -> new SlaveActor(context, timers, worker, leaseMs, home)));
  }

  private SlaveActor(
      ActorContext<Command> context,
      TimerScheduler<Command> timers,
      String worker,
      long leaseMs,
      Home home) {
    super(context);
    context.setLoggerName(SlaveActor.class);
    this.timers = timers;
    this.worker = worker;
    this.home = home;
    this.leaseMs = leaseMs;
    session = new WorkerSession(worker, leaseMs, this, steadyMs());
  }

  @Override
  public Receive<Command> createReceive() {
    return newReceiveBuilder()
        .onAnyMessage(
            home.meters()
                .actorLog()
                .around(
                    "Guardian/Pool-" + home.pool() + "/Slave-" + worker,
                    this::handle,
                    command ->
                        command instanceof Heard heard
                            ? ActorLog.tasksOf(heard.changes())
                            : List.of()))
        .onSignal(
            PostStop.class,
            signal -> {
              lastReply.completeExceptionally(
                  new UnavailableException("pool " + home.pool() + " is restarting or moving"));
              return this;
            })
        .build();
  }

  @Override
  public void vacancy(Vacancy vacancy) {
    toldVacancy = vacancy;
    home.actor().tell(new PoolActor.VacancyChanged(worker, vacancy, false));
  }

  @Override
  public void toPartition(int partition, PoolRequest.Body request) {
    home.directory().toPartition(partition, new PoolRequest(home.pool(), home.epoch(), request));
  }

  private Behavior<Command> handle(Command command) {
    long nowMs = steadyMs();
    if (command instanceof Polled polled) {
      last = polled.poll();
      silentSinceNanos = null;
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
    } else if (command == Signal.RENEW) {
      session.renew(nowMs);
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
            .warn("Worker {} of pool {} is lost, so its attempts end", worker, home.pool());
        session.declareLost(nowMs);
      }
    }
    int slots = session.slots(nowMs);
    if (slots != toldSlots || session.attendance(nowMs) != toldAttendance) {
      toldSlots = slots;
      toldAttendance = session.attendance(nowMs);
      home.actor().tell(new PoolActor.Attended(worker, toldAttendance, slots, false));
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
      home.meters().tasks.workerWait.record(steadyMs() - workSinceMs, TimeUnit.MILLISECONDS);
    }
    workSinceMs = null;
    polled.replyTo().complete(reply);
  }

  private void checkLease(long nowMs) {
    if (!session.silent(nowMs)) {
      silentSinceNanos = null;
      return;
    }
    silentSinceNanos = requireNonNullElse(silentSinceNanos, System.nanoTime());
    if (!session.holdsAttempts()) {
      home.actor().tell(new PoolActor.FellSilent(worker, last));
    } else if (!fencing && home.directory().peers.allHeardSince(silentSinceNanos)) {
      // No instance has frozen with its poll (rule 18).
      // But it may be polling a newer incarnation of this pool (rule 17).
      fencing = true;
      getContext()
          .pipeToSelf(
              home.directory().stillHome(home.pool(), home.epoch()),
              (stillOurs, error) -> new Fenced(stillOurs));
    }
  }

  private void sweep(Sweep sweep, long nowMs) {
    if (session.correct(sweep.attempts(), nowMs) > 0 || sweep.leaseMs() != leaseMs) {
      home.meters()
          .repaired(
              "the Slave of worker " + worker + " had missed a change from pool " + home.pool());
      leaseMs = sweep.leaseMs();
      session.lease(leaseMs, nowMs);
    }
    home.actor().tell(new PoolActor.VacancyChanged(worker, toldVacancy, true));
    home.actor().tell(new PoolActor.Attended(worker, toldAttendance, toldSlots, true));
  }

  private static long steadyMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
