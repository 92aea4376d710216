package dev.scheduler.core.actor;

import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.grid.Vacancy;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.pool.AttemptChange;
import dev.scheduler.core.pool.Attendance;
import dev.scheduler.core.pool.Poll;
import dev.scheduler.core.pool.Pool;
import dev.scheduler.core.pool.WorkerLoad;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.settings.PoolSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A pool's dealings with its workers: it admits their polls, passes them to their Slaves, and tells
 * the pool's rules what the Slaves report. It runs on the pool's thread.
 */
final class PoolWorkers {
  final Slaves slaves;
  final NotesKeeper notes;

  private final PoolContext context;
  private final Pool pool;
  private final SettingsKeeper settings;
  private final Runnable rosterChanged;

  /** The polls that came before the notes were read. */
  private final List<PoolActor.Polled> early = new ArrayList<>();

  private boolean absentForgotten;

  PoolWorkers(
      PoolContext context,
      Slaves slaves,
      Pool pool,
      SettingsKeeper settings,
      Runnable rosterChanged) {
    this.context = context;
    this.slaves = slaves;
    this.pool = pool;
    this.settings = settings;
    this.rosterChanged = rosterChanged;
    notes = new NotesKeeper(context, this::admitEarly);
  }

  /** Whether the pool has no worker, and no poll waits. */
  boolean none() {
    return slaves.count() == 0 && early.isEmpty();
  }

  void polled(PoolActor.Polled polled) {
    Poll poll = elastic() ? polled.poll() : polled.poll().strict();
    int most = context.environment().pools().mostWorkers();
    if (!notes.loaded()) {
      if (early.size() < most) {
        early.add(polled);
      } else {
        refuse(polled, "is waiting for Cassandra");
      }
    } else if (slaves.find(poll.worker()) == null && slaves.count() >= most) {
      polled.replyTo().complete(new Poll.Full(most));
    } else if (!mayUseName(poll)) {
      polled.replyTo().complete(new Poll.Outdated(0, true));
    } else {
      if (poll.caller() != null) {
        notes.bind(poll.worker(), poll.caller());
      }
      Slaves.Slave slave = slaves.of(poll.worker());
      if (notes.drains(poll.worker())) {
        slave.actor.tell(SlaveActor.Signal.RETIRE);
      }
      slave.last = poll;
      slave.actor.tell(new SlaveActor.Polled(poll, polled.replyTo()));
    }
  }

  /** Takes in a Slave's report, unless it comes from one that has been replaced since. */
  void hear(PoolActor.FromSlave report) {
    Slaves.Slave slave = slaves.find(report.worker());
    if (slave == null || !slave.actor.equals(report.slave())) {
      return;
    }
    if (report instanceof PoolActor.VacancyChanged changed) {
      vacancy(changed);
    } else if (report instanceof PoolActor.Attended attended) {
      attended(slave, attended);
    } else if (report instanceof PoolActor.FellSilent silent) {
      dismiss(slave, silent);
    }
  }

  void tell(String worker, List<AttemptChange> changes) {
    slaves.of(worker).actor.tell(new SlaveActor.Heard(changes));
  }

  void retire(String worker) {
    Optional.ofNullable(slaves.find(worker))
        .ifPresent(slave -> slave.actor.tell(SlaveActor.Signal.RETIRE));
  }

  /** Takes the registry's word on which workers drain. */
  void drain(Set<String> workers) {
    Set<String> staying = new HashSet<>(workers);
    if (!staying.isEmpty()) {
      staying.removeAll(slaves.named(Attendance.LEFT));
    }
    notes.drain(staying);
    staying.forEach(this::retire);
  }

  /** Replaces a Slave that has failed. Its successor learns the rest from the next poll. */
  void failed(String worker) {
    slaves.failed(worker);
    pool.dispatch().slots(worker, 0);
    pool.dispatch().vacancy(worker, Vacancy.NONE);
    tell(
        worker,
        pool.attempts().getOrDefault(worker, List.of()).stream()
            .<AttemptChange>map(attempt -> new AttemptChange.Live(attempt, null))
            .toList());
  }

  /** If the pool has run for a lease, it has heard from every worker that is still there. */
  void tick(boolean ranForLease) {
    if (!notes.loaded()) {
      // The polls are being held back, which must not count against a lease (G7).
      early.removeIf(polled -> polled.replyTo().isDone());
      slaves.tellAll(SlaveActor.Signal.RESTART_LEASE);
    } else if (ranForLease && !absentForgotten) {
      absentForgotten = true;
      notes.workers().stream().filter(worker -> slaves.find(worker) == null).forEach(notes::forget);
    }
    notes.proceed();
  }

  void sweep() {
    Map<String, List<RunningAttempt>> attempts = pool.attempts();
    slaves.forEach(
        (worker, slave) ->
            slave.actor.tell(
                new SlaveActor.Sweep(
                    attempts.getOrDefault(worker, List.of()), settings.current().leaseMs())));
  }

  Map<String, WorkerLoad> loads() {
    Map<String, List<RunningAttempt>> attempts = pool.attempts();
    Map<String, WorkerLoad> loads = new HashMap<>();
    slaves.forEach(
        (worker, slave) ->
            loads.put(
                worker,
                new WorkerLoad(slave.slots, attempts.getOrDefault(worker, List.of()).size())));
    return loads;
  }

  void close() {
    early.forEach(polled -> refuse(polled, "is restarting or moving"));
  }

  /**
   * Whether a worker may hold more attempts than it runs. That would bend any setting that counts
   * them. An instance that reads only format 1 would refuse the worker's next call (rule 23).
   */
  private boolean elastic() {
    PoolSettings current = settings.current();
    return settings.loaded()
        && current.allocation().equals(PoolSettings.DEFAULT.allocation())
        && current.tenants().isEmpty()
        && current.types().isEmpty()
        && context.environment().settings().format().allows(2);
  }

  /**
   * A name belongs to the access token that first polled under it. Another token may have it once
   * the worker has left with nothing running. It may also have it if the poll lists one of the
   * worker's live attempts, which only the worker can know: then its token has been replaced.
   */
  private boolean mayUseName(Poll poll) {
    String owner = notes.caller(poll.worker());
    if (owner == null || poll.caller() == null || owner.equals(poll.caller())) {
      return true;
    }
    Slaves.Slave slave = slaves.find(poll.worker());
    boolean left = slave != null && slave.last != null && slave.last.leaving();
    return (left && !pool.dispatch().occupied(poll.worker()))
        || pool.runsAny(poll.worker(), poll.running());
  }

  private void admitEarly() {
    early.stream().filter(polled -> !polled.replyTo().isDone()).forEach(this::polled);
    early.clear();
  }

  private void refuse(PoolActor.Polled polled, String why) {
    polled
        .replyTo()
        .completeExceptionally(new UnavailableException("pool " + context.name() + " " + why));
  }

  private void vacancy(PoolActor.VacancyChanged changed) {
    String worker = changed.worker();
    if (changed.swept()) {
      if (changed.vacancy().equals(pool.dispatch().vacancyOf(worker))) {
        return;
      }
      repaired("the free slots of worker " + worker);
    }
    pool.dispatch().vacancy(worker, changed.vacancy());
  }

  private void attended(Slaves.Slave slave, PoolActor.Attended attended) {
    String worker = attended.worker();
    if (slave.attendance == attended.attendance() && slave.slots == attended.slots()) {
      return;
    }
    if (attended.swept()) {
      repaired("a change of worker " + worker);
    }
    if (attended.attendance() == Attendance.LEFT) {
      if (settings.current().recycle()) {
        Futures.orElse(
            context.tables().unbind(worker, context.nowMs()),
            cause -> context.environment().meters().settingsFailed(context.name(), cause));
      }
      notes.left(worker);
      pool.dispatch().left(worker);
    }
    slave.attendance = attended.attendance();
    slave.slots = attended.slots();
    pool.dispatch().slots(worker, attended.slots());
    rosterChanged.run();
  }

  @SuppressWarnings("ReferenceEquality") // An equal poll may have come since.
  private void dismiss(Slaves.Slave slave, PoolActor.FellSilent silent) {
    if (slave.last == silent.last() && pool.dispatch().forget(silent.worker())) {
      slaves.stop(silent.worker());
      notes.forget(silent.worker());
      rosterChanged.run();
    }
  }

  private void repaired(String missed) {
    context.environment().meters().repaired("pool " + context.name() + " had missed " + missed);
  }
}
