package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** What a producer asked for. */
public record TaskSpec(
    String type,
    String pool,
    int priority,
    Bytes payload,
    long runAtMs,
    RetryPolicy retry,
    long timeoutMs,
    @Nullable Long expireAfterMs,
    @Nullable Long revision,
    @Nullable String traceparent) {

  /** Stands in where a task has an identity but no record, as when its cancel came first. */
  public static TaskSpec unknown(long nowMs) {
    return new TaskSpec(
        "", "", 0, Bytes.utf8("null"), nowMs, RetryPolicy.DEFAULT, 0, null, null, null);
  }

  public boolean known() {
    return !type.isEmpty();
  }

  /** The last moment at which an attempt may start. */
  public long expiresAtMs() {
    return expireAfterMs == null ? Long.MAX_VALUE : runAtMs + expireAfterMs;
  }

  public TaskSpec withRunAt(long ms) {
    return new TaskSpec(
        type, pool, priority, payload, ms, retry, timeoutMs, expireAfterMs, revision, traceparent);
  }
}
