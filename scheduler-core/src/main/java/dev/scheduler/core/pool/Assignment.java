package dev.scheduler.core.pool;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Token;
import org.jspecify.annotations.Nullable;

/** An attempt as its worker gets it. */
public record Assignment(
    Token token,
    String type,
    Bytes payload,
    int attempt,
    long runAtMs,
    long deadlineMs,
    @Nullable String traceparent) {
  public static Assignment of(RunningAttempt attempt, Task task) {
    TaskSpec spec = task.spec();
    return new Assignment(
        attempt.token(),
        spec.type(),
        spec.payload(),
        task.attempts(),
        spec.runAtMs(),
        attempt.deadlineMs(),
        spec.traceparent());
  }
}
