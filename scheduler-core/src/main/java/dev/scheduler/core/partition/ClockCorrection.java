package dev.scheduler.core.partition;

import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.memory.Step;
import dev.scheduler.core.query.Call;
import dev.scheduler.core.query.Candidates;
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

  /**
   * Schedules are set back only if the clock was ahead by more than this. A schedule that goes back
   * could overlap its own last run, so a short wait is preferred.
   */
  private static final long SCHEDULE_SKEW_MS = 60_000;

  private static final long LONGEST_HOLD_MS = 10_000;
  private static final int PAGE = 200;
  private static final long NONE = Long.MIN_VALUE;

  private final PartitionContext context;
  private final Timers timers;
  private final ScheduleCommands schedules;
  private long highestMs;
  private long lastMs;
  private long holdUntilSteadyMs;
  private boolean holding;

  /** The number of the latest correction. A walk stops when a later one takes its place. */
  private int round;

  /** The highest reading that an unfinished correction has to undo. */
  private long undoingMs = NONE;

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
    return holding;
  }

  /** Whether the last task with no time of its own was dated by a clock that was ahead. */
  boolean floorIsAhead() {
    long nowMs = context.nowMs();
    return holding || context.state().intake().immediateMs(nowMs, nowMs) > nowMs + SKEW_MS;
  }

  long nextSteadyMs() {
    return holdsOrderedTasks() ? holdUntilSteadyMs : Long.MAX_VALUE;
  }

  /** Starts a correction if the clock reads well below the highest reading so far. */
  void check() {
    long nowMs = context.nowMs();
    long aheadMs = highestMs - nowMs;
    // Tasks are moved to the present one by one, so even a small step back would mix their order.
    boolean upsetsWalk = undoingMs != NONE && nowMs < lastMs;
    lastMs = nowMs;
    if (aheadMs > SKEW_MS || upsetsWalk) {
      begin(aheadMs);
    } else {
      highestMs = Math.max(highestMs, nowMs);
    }
    if (holding && context.steadyMs() >= holdUntilSteadyMs) {
      context.observer().clockHoldRanOut();
      endHold();
    }
  }

  private void begin(long aheadMs) {
    highestMs = context.nowMs();
    round++;
    if (aheadMs > SKEW_MS) {
      context.observer().clockWentBack(aheadMs);
    }
    if (aheadMs > SCHEDULE_SKEW_MS) {
      walkSchedules(new ScheduleKey("", ""));
    }
    if (!context.state().format().allows(2)) {
      // Format 1 does not say which tasks took their time from the clock. They stay where they are,
      // and new tasks with an ordering key go behind them.
      return;
    }
    undoingMs = Math.max(undoingMs, context.nowMs() + aheadMs);
    holding = true;
    holdUntilSteadyMs = context.steadyMs() + LONGEST_HOLD_MS;
    // Running tasks come first, since they may turn into waiting ones meanwhile. The last walk also
    // meets any waiting task that moved from one index to another behind the one before.
    Runnable rest =
        () ->
            walk(
                Set.of(Status.SCHEDULED, Status.RETRYING, Status.SUSPENDED),
                () -> undoingMs = NONE);
    walk(
        Set.of(Status.RUNNING),
        () ->
            walk(
                Set.of(Status.SCHEDULED),
                () -> {
                  endHold();
                  rest.run();
                }));
  }

  /**
   * Only now may new tasks with an ordering key have the present time. An owner that takes over
   * before this, and whose clock needs no correction, still puts them behind the earlier ones.
   */
  private void endHold() {
    if (holding) {
      holding = false;
      context.state().intake().clockWentBackTo(context.nowMs());
    }
  }

  private void walk(Set<Status> statuses, Runnable done) {
    Filter filter =
        new Filter(
            statuses,
            null,
            null,
            null,
            null,
            Filter.EARLIEST_MS,
            undoingMs + 1,
            context.nowMs(),
            null);
    walk(round, filter, Position.START, done);
  }

  private void walk(int ofRound, Filter filter, Position from, Runnable done) {
    new OpenScan(context, new Call.Scan(filter, true, from, PAGE, false))
        .run(
            found ->
                context
                    .pending()
                    .inOrder(
                        List.copyOf(found.tasks().entrySet()),
                        hint -> context.prepareChange(hint.getValue()),
                        hint ->
                            ofRound == round ? retime(hint.getKey(), hint.getValue()) : Step.DONE,
                        () -> {
                          if (ofRound != round) {
                            return;
                          }
                          if (found.next().equals(Position.END)) {
                            done.run();
                          } else {
                            walk(ofRound, filter, found.next(), done);
                          }
                        }));
  }

  private Step retime(Position position, TaskKey key) {
    if (!context.load(key).done()) {
      return Step.AGAIN;
    }
    // A stale entry would have its task moved out of its turn.
    Task task = context.get(key);
    Task retimed =
        task != null && task.open() && Candidates.isAt(task, position)
            ? context.lifecycle().retime(task)
            : null;
    return retimed == null ? Step.DONE : context.put(Event.RETIMED, retimed);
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
