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

  /** The time in the id of a run by hand, which is never a nominal one. */
  public long byHandMs(long askedAtMs) {
    return series().after(askedAtMs - 1) == askedAtMs ? askedAtMs + 1 : askedAtMs;
  }

  /** The tasks whose state the next decision depends on. */
  public List<TaskKey> inTheWay() {
    return plan.overlap() == Plan.Overlap.ALLOW ? List.of() : watched;
  }
}
