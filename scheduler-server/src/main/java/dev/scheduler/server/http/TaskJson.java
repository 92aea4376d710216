package dev.scheduler.server.http;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Stage;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.HistoryEntry;
import dev.scheduler.core.model.task.RetryPolicy;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.query.FlowCall;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task as callers see it. */
final class TaskJson {
  private static final Bytes NULL = Bytes.utf8("null");

  record Key(String id, String tenant, @Nullable String orderingKey) {
    static Key of(TaskKey key) {
      return new Key(key.id(), key.tenant(), orNull(key.orderingKey()));
    }
  }

  record Retry(int maxAttempts, String backoff, String maxBackoff) {
    static Retry of(RetryPolicy retry) {
      return new Retry(
          retry.maxAttempts(),
          Durations.format(retry.backoffMs()),
          Durations.format(retry.maxBackoffMs()));
    }
  }

  /** How a task is to be run. */
  record Options(
      int priority,
      Retry retry,
      @Nullable String timeout,
      @Nullable String expireAfter,
      @Nullable Long revision,
      @Nullable String traceparent,
      @JsonProperty("notify") @JsonInclude(NON_DEFAULT) boolean notifies) {
    static Options of(TaskSpec spec) {
      return new Options(
          spec.priority(),
          Retry.of(spec.retry()),
          spec.known() ? Durations.format(spec.timeoutMs()) : null,
          spec.expireAfterMs() == null ? null : Durations.format(spec.expireAfterMs()),
          spec.revision(),
          spec.traceparent(),
          spec.notifies());
    }
  }

  /** The fields that a list has. */
  record Summary(
      @JsonUnwrapped Key key,
      @Nullable String type,
      @Nullable String pool,
      String state,
      int attempts,
      String runAt,
      @JsonUnwrapped Options options,
      @JsonInclude(NON_NULL) @Nullable String nextAttemptAt,
      @JsonInclude(NON_NULL) @Nullable String worker,
      @JsonInclude(NON_NULL) @Nullable String endedAt,
      @Nullable String error) {
    static Summary of(Task task, long nowMs) {
      TaskSpec spec = task.spec();
      boolean retrying = task.state() == State.RETRYING;
      return new Summary(
          Key.of(task.key()),
          orNull(spec.type()),
          orNull(spec.pool()),
          Status.of(task, nowMs).label(),
          task.attempts(),
          Times.format(spec.runAtMs()),
          Options.of(spec),
          retrying ? time(task.dueAtMs()) : null,
          retrying || task.attempt() == null ? null : task.attempt().worker(),
          task.open() || task.attempt() != null ? null : time(task.endedAtMs()),
          task.error());
    }
  }

  record Whole(
      @JsonUnwrapped Summary summary,
      @JsonInclude(NON_NULL) @Nullable Bytes payload,
      @JsonInclude(NON_NULL) @Nullable Bytes result,
      @JsonUnwrapped FlowFields flow,
      @JsonInclude(NON_DEFAULT) boolean redacted,
      List<Entry> history,
      List<StageJson> stages) {
    static Whole of(
        Task task, FlowCall.Members children, int partition, long nowMs, Caller caller) {
      boolean redacted = !caller.seesPayloads();
      return new Whole(
          Summary.of(task, nowMs),
          redacted ? null : task.spec().payload(),
          redacted ? null : requireNonNullElse(task.result(), NULL),
          FlowFields.of(task, children, redacted),
          redacted,
          task.history().stream().map(entry -> Entry.of(entry, partition)).toList(),
          Stage.of(task, nowMs).stream().map(StageJson::of).toList());
    }
  }

  @JsonInclude(NON_NULL)
  record Entry(
      String at,
      String event,
      String instance,
      String actor,
      @Nullable Integer attempt,
      @Nullable String worker,
      @Nullable String detail,
      @Nullable String by) {
    static Entry of(HistoryEntry entry, int partition) {
      return new Entry(
          time(entry.atMs()),
          entry.event().label(),
          entry.instance(),
          "Partition-" + partition,
          entry.attempt() > 0 ? entry.attempt() : null,
          entry.attempt() > 0 ? entry.worker() : null,
          orNull(entry.detail()),
          entry.by());
    }
  }

  record StageJson(String stage, String from, long ms, String on, @Nullable String outcome) {
    static StageJson of(Stage stage) {
      return new StageJson(
          stage.name(),
          time(stage.fromMs()),
          stage.toMs() - stage.fromMs(),
          stage.name().equals("running") ? stage.began().worker() : stage.began().instance(),
          orNull(stage.outcome()));
    }
  }

  private TaskJson() {}

  /** A time that the service computed, which a long pause or timeout may put past the year 9999. */
  static String time(long ms) {
    return Times.format(Math.min(ms, Times.MAX_MS));
  }

  static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }
}
