package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What a producer asked for.
 *
 * @param immediate whether nobody named its runAt, which is therefore only a reading of a clock
 */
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
    @Nullable String traceparent,
    boolean immediate) {
  /** A spec whose time was named. */
  public TaskSpec(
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
    this(
        type,
        pool,
        priority,
        payload,
        runAtMs,
        retry,
        timeoutMs,
        expireAfterMs,
        revision,
        traceparent,
        /* immediate= */ false);
  }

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
    return withRunAt(ms, /* byClock= */ false);
  }

  TaskSpec withRunAt(long ms, boolean byClock) {
    return new TaskSpec(
        type,
        pool,
        priority,
        payload,
        ms,
        retry,
        timeoutMs,
        expireAfterMs,
        revision,
        traceparent,
        byClock);
  }
}
