package dev.scheduler.core.pool;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.FlowState;
import dev.scheduler.core.model.task.Gathering;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.model.task.Token;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An attempt as its worker gets it.
 *
 * @param fragile whether it must not be kept waiting for a slot. The wait would use up much of its
 *     time, or the worker's death would end its task unrun.
 * @param inputs the steps that have inputs
 * @param waitedMs how long after its runAt a wait of its flow ended
 * @param scheduledForMs the time that a schedule's run stands for
 * @param withheldBytes if not 0, the size of its payload and steps, which are still at its
 *     partition
 */
public record Assignment(
    Token token,
    String type,
    Bytes payload,
    int attempt,
    long runAtMs,
    long deadlineMs,
    @Nullable String traceparent,
    boolean fragile,
    Map<String, Bytes> steps,
    List<String> inputs,
    long waitedMs,
    @Nullable Long scheduledForMs,
    int withheldBytes) {
  private static final long SHORT_TIMEOUT_MS = 10_000;

  /** A message of the first release has no steps. */
  public Assignment {
    steps = requireNonNullElse(steps, Map.of());
    inputs = requireNonNullElse(inputs, List.of());
  }

  public Assignment(
      Token token,
      String type,
      Bytes payload,
      int attempt,
      long runAtMs,
      long deadlineMs,
      @Nullable String traceparent) {
    this(
        token,
        type,
        payload,
        attempt,
        runAtMs,
        deadlineMs,
        traceparent,
        false,
        Map.of(),
        List.of(),
        0,
        null,
        0);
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
        spec.traceparent(),
        task.attempts() >= spec.retry().maxAttempts() || spec.timeoutMs() < SHORT_TIMEOUT_MS,
        task.flowOrNone().steps(),
        task.flow() == null
            ? List.of()
            : task.flow().gatherings().stream().map(Gathering::step).toList(),
        task.flow() == null ? 0 : task.dueAtMs() - spec.runAtMs(),
        ScheduleKey.timeOf(task),
        0);
  }

  /** The bytes of a task that go to its worker. */
  public static int bytesOf(Task task) {
    return task.spec().payload().length()
        + (task.flow() == null ? 0 : FlowState.bytesOf(task.flow().steps()));
  }

  /** The same without its payload and steps, for the pool, which needs only their size. */
  public Assignment withheld() {
    return new Assignment(
        token,
        type,
        Bytes.EMPTY,
        attempt,
        runAtMs,
        deadlineMs,
        traceparent,
        fragile,
        Map.of(),
        inputs,
        waitedMs,
        scheduledForMs,
        bytes());
  }

  public int bytes() {
    return withheldBytes + payload.length() + (steps.isEmpty() ? 0 : FlowState.bytesOf(steps));
  }
}
