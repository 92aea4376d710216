package dev.scheduler.core.partition;

import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Filter;
import dev.scheduler.core.query.ScheduleCall;
import dev.scheduler.core.query.Status;
import java.util.List;
import java.util.Set;

/**
 * Undoes what a clock that was ahead has done to a partition (rule 21). That clock may have been an
 * earlier owner's, or this one's before it was set right.
 *
 * <p>It walks the open tasks that such a clock can have put off, and then the schedules.
 */
final class ClockCorrection {
  /** Clocks that differ by less than this are both taken to be right. */
  private static final long SKEW_MS = 5_000;

  /** A schedule that goes back could overlap its own last run, so a short wait is preferred. */
  private static final long SCHEDULE_SKEW_MS = 60_000;

  private static final long LONGEST_HOLD_MS = 10_000;
  private static final int PAGE = 200;

  private final PartitionContext context;
  private final Timers timers;
  private final ScheduleCommands schedules;
  private long highestMs;
  private long holdUntilSteadyMs;
  private int walks;

  /** Starts from the highest reading of a clock that the partition has stored. */
  ClockCorrection(
      PartitionContext context, Timers timers, ScheduleCommands schedules, long highestMs) {
    this.context = context;
    this.timers = timers;
    this.schedules = schedules;
    this.highestMs = highestMs;
  }

  /** Whether a new task with an ordering key must wait, so as not to pass one that was put off. */
  boolean holdsOrderedTasks() {
    return walks > 0 && context.steadyMs() < holdUntilSteadyMs;
  }

  long nextSteadyMs() {
    return holdsOrderedTasks() ? holdUntilSteadyMs : Long.MAX_VALUE;
  }

  /** Starts a correction if the clock reads well below the highest reading so far. */
  void check() {
    long nowMs = context.nowMs();
    long aheadMs = highestMs - nowMs;
    if (aheadMs <= SKEW_MS) {
      highestMs = Math.max(highestMs, nowMs);
      return;
    }
    highestMs = nowMs;
    context.observer().clockWentBack(aheadMs);
    context.state().intake().clockWentBackTo(nowMs);
    if (context.state().format().allows(2)) {
      walks++;
      holdUntilSteadyMs = context.steadyMs() + LONGEST_HOLD_MS;
      walk(
          filter(aheadMs, Set.of(Status.SCHEDULED)),
          Position.START,
          () -> {
            walks--;
            walk(
                filter(aheadMs, Set.of(Status.RETRYING, Status.RUNNING)), Position.START, () -> {});
          });
    }
    if (aheadMs > SCHEDULE_SKEW_MS) {
      walkSchedules(new ScheduleKey("", ""));
    }
  }

  private Filter filter(long aheadMs, Set<Status> statuses) {
    long nowMs = context.nowMs();
    return new Filter(
        statuses, null, null, null, null, Filter.EARLIEST_MS, nowMs + aheadMs + 1, nowMs, null);
  }

  private void walk(Filter filter, Position from, Runnable done) {
    new OpenScan(context, new Call.Scan(filter, true, from, PAGE, false))
        .run(
            found ->
                context
                    .pending()
                    .inOrder(
                        List.copyOf(found.tasks().values()),
                        context::prepareChange,
                        this::retime,
                        () -> {
                          if (found.next().equals(Position.END)) {
                            done.run();
                          } else {
                            walk(filter, found.next(), done);
                          }
                        }));
  }

  private Step retime(TaskKey key) {
    if (!context.load(key).done()) {
      return Step.AGAIN;
    }
    Task task = context.get(key);
    Task retimed = task == null || !task.open() ? null : context.lifecycle().retime(task);
    return retimed == null
        ? Step.DONE
        : context
            .put(Event.RETIMED, retimed)
            .thenDo(() -> context.state().intake().tookImmediate(context.nowMs()));
  }

  private void walkSchedules(ScheduleKey after) {
    schedules.names(
        new ScheduleCall.Keys(after, false, PAGE),
        names ->
            context
                .pending()
                .forEach(
                    names,
                    name -> context.load(name.timer()).thenDo(() -> timers.rewind(name.timer())),
                    () -> {
                      if (names.size() == PAGE) {
                        walkSchedules(names.get(PAGE - 1));
                      }
                    }));
  }
}
