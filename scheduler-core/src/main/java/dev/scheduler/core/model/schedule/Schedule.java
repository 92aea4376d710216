package dev.scheduler.core.model.schedule;

import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.task.TaskKey;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A schedule's state. {@link Decisions} makes each from the one before.
 *
 * @param savedAtMs when it got its timing
 * @param nextMs the first nominal time not yet decided on, or {@link Cron#NEVER}
 * @param queued the times that will run, once the run before them is final
 * @param owed the runs whose tasks are not yet known to exist
 * @param watched the last run, and any by hand since; these decide on overlap
 * @param recent oldest first
 */
public record Schedule(
    ScheduleKey key,
    Plan plan,
    long savedAtMs,
    boolean paused,
    long nextMs,
    List<Long> queued,
    List<Order> owed,
    List<TaskKey> watched,
    List<Run> recent) {
  public Series series() {
    return plan.timing().series(savedAtMs);
  }

  /** Its next nominal times. */
  public List<Long> upcoming(int count) {
    return nextMs == Cron.NEVER
        ? List.of()
        : LongStream.concat(LongStream.of(nextMs), series().from(nextMs + 1))
            .limit(count)
            .boxed()
            .toList();
  }

  /** The identity of a run's task, if the ordering key has not changed since. */
  public TaskKey task(Run run) {
    return key.run(plan.orderingKey(), run.atMs());
  }

  /**
   * The time in the id of the run that answers a request by hand, once {@link Decisions#runNow} has
   * seen that request. It is the time asked for, unless that was a nominal time still to come.
   */
  public long byHandMs(long askedAtMs) {
    long besideMs = askedAtMs + 1;
    return nominal(askedAtMs) && recent.contains(new Run(besideMs, besideMs, Run.Fate.MANUAL))
        ? besideMs
        : askedAtMs;
  }

  /** Whether this is one of the times that the timing gives. */
  boolean nominal(long atMs) {
    return series().after(atMs - 1) == atMs;
  }

  /** The tasks whose state the next decision depends on. */
  public List<TaskKey> inTheWay() {
    return plan.overlap() == Plan.Overlap.ALLOW ? List.of() : watched;
  }
}
