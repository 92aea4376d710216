package dev.scheduler.core.partition;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.flow.Errand;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.schedule.Decisions;
import dev.scheduler.core.model.schedule.Order;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timer;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.flow.Post;
import dev.scheduler.core.partition.memory.Budget;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.port.Futures;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Fires the schedules that are due. A firing asks whether the last run is final, and commits its
 * decision together with the errands that make its runs. A home ignores an identity that it has, so
 * each nominal time gives one task whatever fails in between.
 *
 * <p>Format 1 has no letters. Under it the runs stay in the timer, which sends them until they are
 * confirmed.
 */
final class Timers {
  /**
   * When a timer rings again if its firing has not ended. That is the retry, also after a takeover.
   */
  private static final long AGAIN_MS = 1_000;

  private static final long DAMAGED_AGAIN_MS = 3_600_000;
  private static final long LEAST_RECHECK_MS = 50;
  private static final long MOST_RECHECK_MS = 60_000;

  /** A time that has waited this long is missed, even if other schedules were served meanwhile. */
  private static final long LONGEST_DELAY_MS = 300_000;

  /** A firing holds several times the memory of its timer, outside the budget. */
  private static final int MOST_FIRING = 256;

  private static final LaneKey LANE = new LaneKey.Timers();

  private final PartitionContext context;
  private final RunHomes homes;
  private final Budget budget;
  private final Set<TaskKey> firing = new HashSet<>();
  private long firingBytes;
  private long workedAtMs = Long.MIN_VALUE / 2;
  private long awakeSinceMs;

  Timers(PartitionContext context, RunHomes homes, Budget budget) {
    this.context = context;
    this.homes = homes;
    this.budget = budget;
  }

  /**
   * When {@link #ring} next has work. An overdue timer does not count, since it waits for something
   * whose end wakes the partition.
   */
  long nextMs() {
    Lane lane = context.memory().lane(LANE);
    if (lane == null || lane.floor().atMs() <= context.nowMs()) {
      return Long.MAX_VALUE;
    }
    long loadAtMs = lane.gap().atMs() - Queues.LOAD_AHEAD_MS;
    return loadAtMs > context.nowMs()
        ? Math.min(loadAtMs, lane.floor().atMs())
        : lane.floor().atMs();
  }

  void ring() {
    Lane lane = context.memory().lane(LANE);
    while (lane != null && lane.floor().atMs() <= context.nowMs() && hasRoom()) {
      context.memory().serve(lane);
      Task timer = context.loader().first(lane);
      if (timer == null) {
        break;
      }
      context.memory().apply(Timer.dueAt(timer, context.nowMs() + AGAIN_MS));
      if (!firing.contains(timer.key())) {
        begin(timer);
      }
    }
    homes.flush();
  }

  static Errand errand(Order order, TaskSpec spec) {
    return new Errand.Run(order.key(), spec.withRunAt(order.runAtMs()));
  }

  /** Owes the runs that have been decided on, and gives the schedule without them. */
  Schedule posted(Schedule schedule, TaskSpec spec) {
    if (schedule.owed().isEmpty() || !context.state().format().allows(2)) {
      return schedule;
    }
    schedule.owed().forEach(order -> context.flows().post.owe(errand(order, spec)));
    return Decisions.delivered(schedule, schedule.owed());
  }

  /** Loads the timers that ring next, also while others are firing. */
  void prefetch() {
    Lane lane = context.memory().lane(LANE);
    if (lane != null && lane.gap().atMs() <= context.nowMs() + Queues.LOAD_AHEAD_MS) {
      context.loader().prefetch(lane);
    }
  }

  /** The timer of a schedule, due when that next needs attention. */
  Task timer(Schedule schedule, TaskSpec spec, long serial) {
    long nowMs = context.nowMs();
    long dueAtMs = schedule.nextMs();
    if (!schedule.owed().isEmpty()) {
      dueAtMs = nowMs + AGAIN_MS;
    } else if (!schedule.queued().isEmpty()) {
      // The longer the last run has taken, the less often it is checked, since a moment more then
      // matters less to the next run.
      long waitedMs = nowMs - serial / PartitionClock.SERIALS_PER_MS;
      dueAtMs =
          Math.min(
              dueAtMs,
              nowMs + Math.max(LEAST_RECHECK_MS, Math.min(waitedMs / 10, MOST_RECHECK_MS)));
    }
    return Timer.of(schedule, spec, serial, dueAtMs);
  }

  /**
   * The schedule under a loaded key. Null if there is none, or none that this instance can read.
   */
  @Nullable Schedule schedule(TaskKey key) {
    Task timer = context.get(key);
    if (timer == null || !timer.open()) {
      return null;
    }
    try {
      Schedule schedule = Timer.read(timer);
      var unused = ZoneId.of(schedule.plan().timing().zone());
      return schedule;
    } catch (MalformedException | DateTimeException e) {
      context
          .observer()
          .damaged(
              "schedule "
                  + Names.quote(ScheduleKey.of(key).id())
                  + " of tenant "
                  + key.tenant()
                  + " cannot be read: "
                  + e.getMessage());
      return null;
    }
  }

  /**
   * Makes a loaded schedule go on from the present, if a clock that was ahead has moved it past.
   */
  void rewind(TaskKey key) {
    Schedule old = schedule(key);
    if (old == null || old.paused()) {
      return;
    }
    long savedAtMs = Math.min(old.savedAtMs(), context.nowMs());
    long nextMs = old.plan().timing().series(savedAtMs).after(context.nowMs());
    if (nextMs < old.nextMs()) {
      store(
          new Schedule(
              old.key(),
              old.plan(),
              savedAtMs,
              false,
              nextMs,
              old.queued(),
              old.owed(),
              old.watched(),
              old.recent()),
          /* newRuns= */ false);
    } else {
      // The timer may still be set to a time that came from the clock that was ahead.
      Task timer = requireNonNull(context.get(key));
      if (timer(old, timer.spec(), timer.serial()).dueAtMs() < timer.dueAtMs()) {
        store(old, /* newRuns= */ false);
      }
    }
  }

  private boolean hasRoom() {
    return !context.journal().full()
        && context.memory().unsaved().bytes() < budget.crowdedBytes()
        && firing.size() < Math.min(budget.roundTasks(), MOST_FIRING)
        && firingBytes < budget.unreadBytes();
  }

  private void begin(Task timer) {
    TaskKey key = timer.key();
    Schedule schedule = schedule(key);
    if (schedule == null) {
      context.memory().apply(Timer.dueAt(timer, context.nowMs() + DAMAGED_AGAIN_MS));
      return;
    }
    if (lastRunIsOnItsWay(schedule, timer)) {
      return;
    }
    firing.add(key);
    firingBytes += timer.contentBytes();
    Runnable end =
        () -> {
          firing.remove(key);
          firingBytes -= timer.contentBytes();
        };
    if (!schedule.owed().isEmpty()) {
      deliver(schedule, timer.spec(), end);
    } else {
      Futures.listen(
          busy(schedule),
          busy ->
              resume(
                  key,
                  end,
                  now -> {
                    // If a run by hand was ordered meanwhile, the answer is out of date.
                    if (now.inTheWay().equals(schedule.inTheWay())) {
                      decide(now, busy, end);
                    } else {
                      end.run();
                    }
                  }),
          error -> failed(error, end));
    }
  }

  /** Until a run is made, its home would say that it is not in the way. */
  private boolean lastRunIsOnItsWay(Schedule schedule, Task timer) {
    Post post = context.flows().post;
    List<TaskKey> unmade =
        schedule.watched().stream().filter(run -> post.owes(run, false, timer.serial())).toList();
    if (unmade.stream().anyMatch(post::failsToReach)) {
      awakeSinceMs = context.nowMs();
    }
    return !unmade.isEmpty();
  }

  /**
   * Waits for the store even if no run is in the way, so that nothing is decided during its outage.
   */
  private CompletableFuture<Boolean> busy(Schedule schedule) {
    if (!schedule.inTheWay().isEmpty()) {
      return homes.anyOpen(schedule.inTheWay());
    }
    CompletableFuture<Boolean> free = new CompletableFuture<>();
    context.reply(free::complete, false);
    return free;
  }

  private void decide(Schedule old, boolean busy, Runnable end) {
    long nowMs = context.nowMs();
    Schedule decided =
        Decisions.fire(old, busy, Math.max(awakeSinceMs(), nowMs - LONGEST_DELAY_MS), nowMs);
    TaskSpec spec = requireNonNull(context.get(old.key().timer())).spec();
    Schedule posted = posted(decided, spec);
    store(posted, /* newRuns= */ !decided.owed().isEmpty());
    deliver(posted, spec, end);
  }

  private void deliver(Schedule schedule, TaskSpec spec, Runnable end) {
    context
        .journal()
        .afterCommit(
            () -> {
              awakeSinceMs = awakeSinceMs();
              workedAtMs = context.nowMs();
              if (schedule.owed().isEmpty()) {
                end.run();
                return;
              }
              Futures.listen(
                  homes.make(spec, schedule.owed()),
                  made ->
                      resume(
                          schedule.key().timer(),
                          end,
                          now -> {
                            store(Decisions.delivered(now, schedule.owed()), /* newRuns= */ false);
                            end.run();
                          }),
                  error -> failed(error, end));
            });
  }

  /** Goes on with the schedule as it is by now, if it still exists. */
  private void resume(TaskKey key, Runnable end, Consumer<Schedule> step) {
    context
        .pending()
        .add(
            () -> {
              if (!context.load(key).done()) {
                return Step.AGAIN;
              }
              Schedule schedule = schedule(key);
              if (schedule == null) {
                end.run();
              } else {
                step.accept(schedule);
              }
              return Step.DONE;
            });
  }

  /** Stores a schedule. Its timer gets a new serial only with new runs, and so dates the last. */
  private void store(Schedule schedule, boolean newRuns) {
    Task old = requireNonNull(context.get(schedule.key().timer()));
    context
        .memory()
        .apply(
            timer(
                schedule,
                old.spec(),
                newRuns ? context.state().clock().nextSerial() : old.serial()));
  }

  /**
   * Downtime is a stretch in which no decision was committed, or a run's home did not answer. So a
   * schedule that is late only because a great many are due at once misses nothing.
   */
  private long awakeSinceMs() {
    long nowMs = context.nowMs();
    return nowMs - workedAtMs > Decisions.DOWNTIME_MS ? nowMs : Math.min(awakeSinceMs, nowMs);
  }

  private void failed(Throwable cause, Runnable end) {
    awakeSinceMs = context.nowMs();
    context.observer().retrying(cause);
    end.run();
  }
}
