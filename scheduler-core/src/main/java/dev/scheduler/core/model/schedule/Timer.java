package dev.scheduler.core.model.schedule;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A schedule in the form of a task, so that the log, checkpoints, cache and audit serve it as they
 * serve tasks. A timer's spec is that of its runs, its result holds the {@link Schedule}, and it is
 * due when there is something to decide. No pool and no list of tasks sees it.
 */
public final class Timer {
  /** When a timer with nothing to come is due. */
  private static final long IDLE_MS = Times.MAX_MS + 1;

  private static final int VERSION = 1;

  private Timer() {}

  public static Task of(Schedule schedule, TaskSpec spec, long serial, long dueAtMs) {
    return task(
        schedule.key(), spec, State.WAITING, serial, Math.min(dueAtMs, IDLE_MS), write(schedule));
  }

  /** What stays of a deleted schedule, until it expires as a final task does. */
  public static Task deleted(ScheduleKey key, long serial, long nowMs) {
    return task(key, TaskSpec.unknown(nowMs), State.CANCELLED, serial, nowMs, null);
  }

  public static Task dueAt(Task timer, long atMs) {
    return task(
        ScheduleKey.of(timer.key()),
        timer.spec(),
        timer.state(),
        timer.serial(),
        atMs,
        timer.result());
  }

  /** The schedule of an open timer. Throws {@link MalformedException}. */
  public static Schedule read(Task timer) {
    ScheduleKey key = ScheduleKey.of(timer.key());
    ByteReader in =
        new ByteReader(requireNonNullElse(timer.result(), Bytes.EMPTY)).storedVersion(VERSION);
    Timing timing =
        new Timing(in.text(), in.number(), in.text(), in.optionalNumber(), in.optionalNumber());
    Plan plan =
        new Plan(
            timing,
            in.oneOf(List.of(Plan.Overlap.values())),
            in.oneOf(List.of(Plan.Missed.values())),
            in.number(),
            in.text());
    long savedAtMs = in.number();
    boolean paused = in.flag();
    long nextMs = in.number();
    List<Long> queued = in.list(ByteReader::number);
    List<Order> owed = in.list(from -> new Order(TaskKey.read(from), from.number()));
    List<TaskKey> watched = in.list(TaskKey::read);
    List<Run> recent = in.list(Timer::readRun);
    return new Schedule(
        key,
        plan.orOwnedBy(in.hasMore() ? in.text() : null),
        savedAtMs,
        paused,
        nextMs,
        queued,
        owed,
        watched,
        recent);
  }

  @SuppressWarnings("EnumOrdinal") // The enums say that their order is stored.
  private static Bytes write(Schedule schedule) {
    Plan plan = schedule.plan();
    Timing timing = plan.timing();
    ByteWriter out = new ByteWriter(256).tag(VERSION);
    out.text(timing.cron()).number(timing.everyMs()).text(timing.zone());
    out.optionalNumber(timing.startAtMs()).optionalNumber(timing.endAtMs());
    out.tag(plan.overlap().ordinal())
        .tag(plan.missed().ordinal())
        .number(plan.jitterMs())
        .text(plan.orderingKey());
    out.number(schedule.savedAtMs()).flag(schedule.paused()).number(schedule.nextMs());
    out.list(schedule.queued(), (atMs, to) -> to.number(atMs));
    out.list(schedule.owed(), (order, to) -> order.key().write(to).number(order.runAtMs()));
    out.list(schedule.watched(), TaskKey::write);
    out.list(
        schedule.recent(),
        (run, to) ->
            to.number(run.atMs()).number(run.throughMs() - run.atMs()).tag(run.fate().ordinal()));
    return (plan.owner() == null ? out : out.text(plan.owner())).toBytes();
  }

  private static Run readRun(ByteReader in) {
    long atMs = in.number();
    return new Run(atMs, atMs + in.number(), in.oneOf(List.of(Run.Fate.values())));
  }

  private static Task task(
      ScheduleKey key,
      TaskSpec spec,
      State state,
      long serial,
      long dueAtMs,
      @Nullable Bytes schedule) {
    return new Task(
        key.timer(),
        spec,
        state,
        serial,
        dueAtMs,
        Task.Placement.AHEAD,
        false,
        0,
        null,
        null,
        schedule,
        null,
        List.of(),
        null,
        null);
  }
}
