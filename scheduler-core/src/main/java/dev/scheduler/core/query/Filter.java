package dev.scheduler.core.query;

import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Signature;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.task.QueueKey;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which tasks a list or a bulk action is about. A null field matches all.
 *
 * @param fromMs the earliest runAt of an open task, or end of a final one
 * @param toMs the first such time that is too late
 * @param nowMs the moment that divides scheduled from ready
 * @param signature that of the last error
 */
public record Filter(
    Set<Status> statuses,
    @Nullable String tenant,
    @Nullable String pool,
    @Nullable String type,
    @Nullable String orderingKey,
    long fromMs,
    long toMs,
    long nowMs,
    @Nullable String signature,
    @Nullable Due due) {
  /** The runAt that a task must have in any state, from a time to before another. */
  public record Due(long fromMs, long toMs) {}

  public Filter(
      Set<Status> statuses,
      @Nullable String tenant,
      @Nullable String pool,
      @Nullable String type,
      @Nullable String orderingKey,
      long fromMs,
      long toMs,
      long nowMs,
      @Nullable String signature) {
    this(statuses, tenant, pool, type, orderingKey, fromMs, toMs, nowMs, signature, null);
  }

  /** Before any time that a record can name, and small enough to compute with. */
  public static final long EARLIEST_MS = -2 * Times.MAX_MS;

  public static final long LATEST_MS = 2 * Times.MAX_MS;

  public boolean matches(Task task) {
    long atMs = task.open() ? task.spec().runAtMs() : task.endedAtMs();
    return statuses.contains(Status.of(task, nowMs))
        && atMs >= fromMs
        && atMs < toMs
        && (due == null
            || (task.spec().runAtMs() >= due.fromMs() && task.spec().runAtMs() < due.toMs()))
        && (signature == null || Signature.matches(signature, task))
        && matches(task.key(), task.spec().pool(), task.spec().type());
  }

  public boolean matches(TaskKey key, String taskPool, String taskType) {
    return matches(key) && allows(pool, taskPool) && allows(type, taskType);
  }

  public boolean matches(TaskKey key) {
    return allows(tenant, key.tenant()) && allows(orderingKey, key.orderingKey());
  }

  public boolean matches(QueueKey queue) {
    return allows(tenant, queue.tenant())
        && allows(pool, queue.pool())
        && allows(type, queue.type());
  }

  /** The same for open tasks, whose two pairs of bounds mean the same. */
  public Filter forOpenTasks() {
    return due == null
        ? this
        : new Filter(
            statuses,
            tenant,
            pool,
            type,
            orderingKey,
            Math.max(fromMs, due.fromMs()),
            Math.min(toMs, due.toMs()),
            nowMs,
            signature);
  }

  /** Whether it can match open tasks, or else final ones. */
  boolean covers(boolean open) {
    return statuses.stream().anyMatch(status -> status.state.isFinal() != open);
  }

  /** Leaves out the states that an action never applies to. */
  Filter narrowedTo(Action action) {
    Set<Status> kept = EnumSet.noneOf(Status.class);
    for (Status status : statuses) {
      boolean pointless =
          switch (action) {
            case READ -> false;
            case CANCEL -> status.state.isFinal();
            case RETRY, RESTART ->
                status == Status.SUSPENDED
                    || status == Status.RUNNING
                    || status == Status.SUCCEEDED;
          };
      if (!pointless) {
        kept.add(status);
      }
    }
    return new Filter(kept, tenant, pool, type, orderingKey, fromMs, toMs, nowMs, signature, due);
  }

  private static boolean allows(@Nullable String wanted, String actual) {
    return wanted == null || wanted.equals(actual);
  }
}
