package dev.scheduler.core.diagnosis;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.Attempt;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.Lifecycle;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Wait;
import org.jspecify.annotations.Nullable;

/**
 * Why one task has not finished, in a sentence that says what to do.
 *
 * @param blockersReason present if the task in the way is at the end of a flow
 */
public record Why(
    Reason reason, String message, @Nullable Task blockedBy, @Nullable Reason blockersReason) {
  public Why(Reason reason, String message, @Nullable Task blockedBy) {
    this(reason, message, blockedBy, null);
  }

  /** Null if the task is due, so that its ordering key or its pool must say. */
  public static @Nullable Why of(Task task, long nowMs) {
    if (!task.open()) {
      return new Why(Reason.FINISHED, finished(task, nowMs), null);
    }
    Attempt attempt = task.attempt();
    if (attempt != null) {
      return new Why(
          Reason.RUNNING,
          "Attempt %d has been running on worker %s for %s, and times out in %s.%s"
              .formatted(
                  task.attempts(),
                  attempt.worker(),
                  Words.time(Math.max(0, nowMs - attempt.deadlineMs() + task.spec().timeoutMs())),
                  Words.time(Math.max(0, attempt.deadlineMs() - nowMs)),
                  attempt.cancelled() ? " The worker has been told to stop." : ""),
          null);
    }
    Wait wait = task.waiting();
    if (wait != null) {
      return FlowWhy.of(task, wait, nowMs);
    }
    if (task.dueAtMs() <= nowMs) {
      return null;
    }
    String then = " To have it due now, run: " + Words.command("retry", task.key());
    String left = Words.time(task.dueAtMs() - nowMs);
    return task.state() == State.RETRYING
        ? new Why(
            Reason.BACKING_OFF,
            "It has used %d of %s%s, and the next is due in %s.%s"
                .formatted(
                    task.attempts(),
                    Words.count(task.spec().retry().maxAttempts(), "attempt"),
                    lastError(task),
                    left,
                    then),
            null)
        : new Why(
            Reason.NOT_DUE,
            "It is due at %s, in %s.%s".formatted(Times.format(task.dueAtMs()), left, then),
            null);
  }

  public static Why behind(Task task, Task head, long nowMs) {
    return new Why(
        Reason.BEHIND_ORDERING_KEY,
        "Task %s is ahead of it on ordering key %s, and %s. %s"
            .formatted(
                Names.quote(head.key().id()),
                Names.quote(task.key().orderingKey()),
                doing(head, nowMs),
                unblock(head)),
        head);
  }

  public static Why held(Task task, HoldUp holdUp, long nowMs) {
    return new Why(
        holdUp.reason(),
        "It has been due for %s, %s %s. %s"
            .formatted(
                Words.time(nowMs - task.dueAtMs()),
                holdUp.reason() == Reason.STARTING ? "and" : "but",
                holdUp.obstacle(),
                holdUp.advice()),
        null);
  }

  public static Why unavailable(String cause) {
    return new Why(
        Reason.PARTITION_UNAVAILABLE,
        "Its state cannot be read, since "
            + cause
            + ". A move takes seconds; if this lasts, run: scheduler doctor",
        null);
  }

  /**
   * Says that the service is behind its topic, and adds the stored task's reason if there is one.
   */
  public static Why lagging(@Nullable Why stored) {
    return new Why(
        Reason.KAFKA_LAG,
        "The service has not caught up with its topic, "
            + (stored == null
                ? "so the task may still be in Kafka. For the cause, run: scheduler doctor"
                : "so a later record may change the task. By what is stored: " + stored.message()),
        stored == null ? null : stored.blockedBy());
  }

  /** Adds that a cancel record was meant for this task, and named another ordering key or none. */
  public Why missedBy(Task cancel, Task task) {
    return new Why(
        reason,
        "%s A cancel record for its id came at %s with %s, and so did not match it.%s"
            .formatted(
                message,
                Times.format(cancel.endedAtMs()),
                cancel.key().ordered()
                    ? "ordering key " + Names.quote(cancel.key().orderingKey())
                    : "no ordering key",
                task.open() ? " To cancel it, run: " + Words.command("cancel", task.key()) : ""),
        blockedBy,
        blockersReason);
  }

  /** What a task that has its ordering key is at, as the end of a sentence. */
  static String doing(Task head, long nowMs) {
    if (head.attempt() != null) {
      return "is running on worker " + head.attempt().worker();
    }
    if (head.state() == State.SUSPENDED) {
      return "is suspended, which keeps the key";
    }
    return head.state() == State.RETRYING
        ? "has failed %s%s; its next attempt is due in %s"
            .formatted(
                Words.count(head.attempts(), "time"),
                lastError(head),
                Words.time(Math.max(0, head.dueAtMs() - nowMs)))
        : "has not started";
  }

  static String unblock(Task head) {
    if (head.attempt() == null && head.state() != State.RETRYING) {
      return "To see why, run: " + Words.command("why", head.key());
    }
    return (head.attempt() == null
            ? "Once the cause is mended, run: "
                + Words.command("retry", head.key())
                + " - or to give it up: "
            : "Wait, or to give it up, run: ")
        + Words.command("cancel", head.key());
  }

  private static String cancelledBy(Task task) {
    return task.history().stream()
        .filter(
            entry -> entry.event() == Event.CANCEL_REQUESTED || entry.event() == Event.CANCELLED)
        .dropWhile(entry -> entry.atMs() < startedOverAtMs(task))
        .findFirst()
        .map(
            entry ->
                (entry.by() == null ? "" : " by " + entry.by())
                    + (entry.detail().isEmpty() || task.error() != null
                        ? ""
                        : " (" + entry.detail() + ")"))
        .orElse("");
  }

  private static long startedOverAtMs(Task task) {
    return task.history().stream()
        .filter(entry -> entry.event() == Event.RETRIED || entry.event() == Event.REPLACED)
        .mapToLong(HistoryEntry::atMs)
        .max()
        .orElse(Long.MIN_VALUE);
  }

  private static String finished(Task task, long nowMs) {
    String ago = Words.time(Math.max(0, nowMs - task.endedAtMs())) + " ago";
    String again =
        Lifecycle.canRetry(task)
            ? " To start it over, run: " + Words.command("retry", task.key())
            : "";
    return switch (task.state()) {
      case SUCCEEDED -> "It succeeded " + ago + ".";
      case DEAD ->
          "It died %s, after %s%s.%s"
              .formatted(ago, Words.count(task.attempts(), "attempt"), lastError(task), again);
      case EXPIRED ->
          "It expired " + ago + ", since no attempt could start within its expireAfter." + again;
      default ->
          task.unmatchedCancel()
              ? "Only a cancel record has come, "
                  + ago
                  + ". It matched no task; check its tenant and ordering key."
              : "It was cancelled "
                  + ago
                  + cancelledBy(task)
                  + (task.attempts() == 0 && task.error() != null
                      ? ": " + Names.quote(task.error())
                      : "")
                  + "."
                  + again;
    };
  }

  private static String lastError(Task task) {
    return task.error() == null ? "" : " (last with " + Names.quote(task.error()) + ")";
  }
}
