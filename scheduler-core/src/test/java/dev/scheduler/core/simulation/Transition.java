package dev.scheduler.core.simulation;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.task.Event;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One step of one task. Each method gives what the contract finds wrong with it, or null. */
record Transition(@Nullable Task old, Task task, Event event, long clockMs) {
  /** Whether the task now means a record anew, and so has arrived anew. */
  boolean newVersion() {
    return switch (event) {
      case SCHEDULED -> true;
      case REPLACED -> old.attempt() == null;
      case RETRIED -> !old.open();
      default -> old != null && old.next() != null && task.attempt() == null;
    };
  }

  @Nullable String byRecord(Submission record) {
    Event expected =
        old == null ? Event.SCHEDULED : repeats(record) ? Event.DUPLICATE : Event.REPLACED;
    if (record.op() == TaskRecord.Op.CANCEL || event != expected) {
      return "G1, G6: that is not the effect of " + record;
    }
    if (event == Event.DUPLICATE) {
      return unless(
          task.summary().equals(old.summary())
              && task.spec().equals(old.spec())
              && Objects.equals(task.next(), old.next()),
          "G6: a duplicate changed it");
    }
    TaskSpec spec = newVersion() ? task.spec() : task.next();
    if (spec == null
        || !spec.payload().equals(record.payload())
        || (record.runAtMs() != null && (record.runAtMs() != spec.runAtMs() || spec.immediate()))) {
      return "G1: it is not what was sent in " + record;
    }
    return newVersion() ? begun() : stillRunning();
  }

  @Nullable String byCancel() {
    if (old != null && old.attempt() != null) {
      return task.next() == null && task.attempt().cancelled()
          ? stillRunning()
          : "it is not cancelled";
    }
    return unless(
        (old == null || old.open()) && task.state() == State.CANCELLED,
        "G4: it cannot be cancelled");
  }

  @Nullable String byRetry() {
    if (old == null || old.state() == State.RUNNING || old.state() == State.SUCCEEDED) {
      return "G4: it cannot be retried";
    }
    if (task.dueAtMs() > clockMs || !task.spec().payload().equals(old.spec().payload())) {
      return "a retry makes the same task due now";
    }
    return newVersion() ? begun() : unless(task.attempts() == old.attempts(), "attempts changed");
  }

  @Nullable String byRetime() {
    return unless(
        old != null
            && old.open()
            && task.state() == old.state()
            && task.attempts() == old.attempts()
            && task.dueAtMs() <= Math.max(old.dueAtMs(), clockMs)
            && (task.spec().equals(old.spec())
                || (old.spec().immediate()
                    && old.spec().runAtMs() > clockMs
                    && task.spec().runAtMs() == clockMs)),
        "G2, rule 21: it moves a time that a producer named, or puts one off");
  }

  @Nullable String byStart() {
    if (old == null || !old.pending()) {
      return "G3, G4: it is not waiting";
    }
    if (clockMs < old.spec().runAtMs() || clockMs < old.dueAtMs()) {
      return "G2: it is early";
    }
    if (clockMs > old.spec().expiresAtMs()) {
      return "it has expired";
    }
    return unless(
        task.spec().equals(old.spec())
            && task.attempts() == old.attempts() + 1
            && task.attempts() <= task.spec().retry().maxAttempts(),
        "G3: it is not the next attempt");
  }

  @Nullable String byExpiry() {
    return unless(
        old != null
            && old.pending()
            && clockMs > old.spec().expiresAtMs()
            && task.state() == State.EXPIRED,
        "it cannot expire");
  }

  @Nullable String byEnd() {
    if (old == null || old.attempt() == null || task.endOf(old.attempt().secret()) == null) {
      return "G3: that attempt is not the live one";
    }
    if (event == Event.TIMED_OUT && clockMs < old.attempt().deadlineMs()) {
      return "G7: its deadline has not come";
    }
    if (old.next() != null) {
      return task.spec().equals(old.next()) ? begun() : "the replacement is lost";
    }
    int used = old.attempts() - (event == Event.RELEASED ? 1 : 0);
    boolean right;
    if (event == Event.SUCCEEDED) {
      right = task.state() == State.SUCCEEDED;
    } else if (old.attempt().cancelled()) {
      right = task.state() == State.CANCELLED;
    } else if (event == Event.FATAL || used >= old.spec().retry().maxAttempts()) {
      right = task.state() == State.DEAD;
    } else {
      right = waitsOrExpired();
    }
    return unless(right && task.attempts() == used, "the outcome leads elsewhere");
  }

  private boolean repeats(Submission record) {
    Long revision = requireNonNullElse(old.next(), old.spec()).revision();
    return record.op() == TaskRecord.Op.SCHEDULE
        || (revision != null && record.revision() != null && record.revision() <= revision);
  }

  private @Nullable String begun() {
    return unless(
        waitsOrExpired() && task.attempts() == 0 && task.dueAtMs() == task.spec().runAtMs(),
        "it does not start afresh");
  }

  private @Nullable String stillRunning() {
    return unless(
        task.attempt() != null
            && task.attempt().secret() == old.attempt().secret()
            && task.spec().equals(old.spec()),
        "G3: the live attempt is lost");
  }

  private boolean waitsOrExpired() {
    return clockMs > task.spec().expiresAtMs() ? task.state() == State.EXPIRED : task.pending();
  }

  private static @Nullable String unless(boolean right, String fault) {
    return right ? null : fault;
  }
}
