package dev.scheduler.core.model.record;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RetryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * A valid task record, with the defaults filled in.
 *
 * @param id absent if the service is to make one; a replace or a cancel always has one
 * @param orderingKey empty for none
 * @param type empty only in a cancel
 * @param payload the JSON text exactly as it was written
 * @param runAtMs at most one of this and {@code delayMs} is present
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
    @Nullable String traceparent) {

  /** What a record does to the task that it names. */
  public enum Op {
    SCHEDULE,
    REPLACE,
    CANCEL
  }
}
