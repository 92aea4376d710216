package dev.scheduler.core.model.record;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A valid task record, with the defaults filled in.
 *
 * @param id absent if the service is to make one; every other op has one
 * @param orderingKey empty for none
 * @param type empty only in a cancel or a signal
 * @param payload the JSON text exactly as it was written
 * @param runAtMs at most one of this and {@code delayMs} is present
 * @param signal the name of a signal, or else empty
 */
public record TaskRecord(
    Op op,
    @Nullable String id,
    String tenant,
    String orderingKey,
    String type,
    String pool,
    int priority,
    Bytes payload,
    @Nullable Long runAtMs,
    @Nullable Long delayMs,
    RetryPolicy retry,
    long timeoutMs,
    @Nullable Long expireAfterMs,
    @Nullable Long revision,
    @Nullable String traceparent,
    List<TaskKey> after,
    boolean notifies,
    String signal) {

  /** What a record does to the task that it names. */
  public enum Op {
    SCHEDULE,
    REPLACE,
    CANCEL,
    SIGNAL,
    CANCEL_ALL
  }

  /** Whether it describes a task, and does not only name one. */
  public boolean describesTask() {
    return op == Op.SCHEDULE || op == Op.REPLACE;
  }

  /** Whether it needs what format 1 cannot store. */
  public boolean usesFlows() {
    return op == Op.SIGNAL || op == Op.CANCEL_ALL || notifies || !after.isEmpty();
  }

  /** Whether it names no time. */
  public boolean immediate() {
    return runAtMs == null && delayMs == null;
  }

  /**
   * The task that it asks for.
   *
   * @param trace counts unless the record has its own
   * @param byClock whether the time is only a reading of a clock
   */
  public TaskSpec spec(long atMs, @Nullable String trace, boolean byClock) {
    return new TaskSpec(
        type,
        pool,
        priority,
        payload,
        atMs,
        retry,
        timeoutMs,
        expireAfterMs,
        revision,
        traceparent != null ? traceparent : trace,
        byClock,
        after,
        notifies);
  }

  /** The same with only its first dependency, to save memory while it waits for its turn. */
  public TaskRecord abridged() {
    return after.size() <= 1
        ? this
        : new TaskRecord(
            op,
            id,
            tenant,
            orderingKey,
            type,
            pool,
            priority,
            payload,
            runAtMs,
            delayMs,
            retry,
            timeoutMs,
            expireAfterMs,
            revision,
            traceparent,
            List.of(after.get(0)),
            notifies,
            signal);
  }
}
