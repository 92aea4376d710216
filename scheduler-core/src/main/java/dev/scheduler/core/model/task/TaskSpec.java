package dev.scheduler.core.model.task;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a producer asked for.
 *
 * @param immediate whether nobody named its runAt, which is therefore only a reading of a clock
 * @param after the tasks that must succeed first
 * @param notifies whether its end is published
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
    boolean immediate,
    List<TaskKey> after,
    boolean notifies) {
  /** A message of the first release has no {@code after}. */
  public TaskSpec {
    after = requireNonNullElse(after, List.of());
  }

  /** A spec whose time was named, and which takes no part in a flow. */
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
        /* immediate= */ false,
        List.of(),
        /* notifies= */ false);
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

  public TaskSpec withRunAt(long ms, boolean byClock) {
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
        byClock,
        after,
        notifies);
  }

  /** Without its payload and its dependencies. */
  TaskSpec summary() {
    return new TaskSpec(
        type,
        pool,
        priority,
        Bytes.EMPTY,
        runAtMs,
        retry,
        timeoutMs,
        expireAfterMs,
        revision,
        traceparent,
        false,
        List.of(),
        notifies);
  }

  /** About how many bytes its text and payload take. */
  public int contentBytes() {
    int bytes = type.length() + payload.length();
    for (int index = 0; index < after.size(); index++) {
      bytes += after.get(index).contentBytes();
    }
    return bytes;
  }
}
