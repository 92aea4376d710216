package dev.scheduler.core.model.record;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.task.TaskSpec;

/**
 * A task that a wait asks for.
 *
 * @param ownPool whether the record names a pool, and otherwise has its parent's
 * @param ownPriority the same for its priority
 */
public record Child(TaskRecord record, boolean ownPool, boolean ownPriority) {
  /** Its time counts from {@code nowMs}. */
  public TaskSpec spec(TaskSpec parent, long nowMs) {
    long runAtMs =
        record.runAtMs() != null
            ? record.runAtMs()
            : Math.min(Times.MAX_MS, nowMs + requireNonNullElse(record.delayMs(), 0L));
    return new TaskSpec(
        record.type(),
        ownPool ? record.pool() : parent.pool(),
        ownPriority ? record.priority() : parent.priority(),
        record.payload(),
        runAtMs,
        record.retry(),
        record.timeoutMs(),
        record.expireAfterMs(),
        record.revision(),
        record.traceparent() != null ? record.traceparent() : parent.traceparent(),
        record.immediate(),
        record.after(),
        record.notifies());
  }
}
