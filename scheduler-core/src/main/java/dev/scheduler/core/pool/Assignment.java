package dev.scheduler.core.pool;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Token;
import org.jspecify.annotations.Nullable;

/**
 * An attempt as its worker gets it.
 *
 * @param fragile whether it must not be kept waiting for a slot. The wait would use up much of its
 *     time, or the worker's death would end its task unrun.
 */
public record Assignment(
    Token token,
    String type,
    Bytes payload,
    int attempt,
    long runAtMs,
    long deadlineMs,
    @Nullable String traceparent, boolean fragile) {
  private static final long SHORT_TIMEOUT_MS = 10_000;

  public Assignment(Token token, String type, Bytes payload, int attempt, long runAtMs, long deadlineMs, @Nullable String traceparent) {
    this(token, type, payload, attempt, runAtMs, deadlineMs, traceparent, false);
  }

  public static Assignment of(RunningAttempt attempt, Task task) {
    TaskSpec spec = task.spec();
    return new Assignment(
        attempt.token(),
        spec.type(),
        spec.payload(),
        task.attempts(),
        spec.runAtMs(),
        attempt.deadlineMs(),
        spec.traceparent(), task.attempts() >= spec.retry().maxAttempts() || spec.timeoutMs() < SHORT_TIMEOUT_MS);
  }
}
