package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Stage;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.query.Status;
import dev.scheduler.server.access.Caller;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A task as callers see it. */
final class TaskJson {
  private TaskJson() {}

  static void writeKey(JsonGenerator json, TaskKey key) throws IOException {
    json.writeStringField("id", key.id());
    json.writeStringField("tenant", key.tenant());
    json.writeStringField("orderingKey", orNull(key.orderingKey()));
  }

  /** Writes the fields that a list has. */
  static void writeSummary(JsonGenerator json, Task task, long nowMs) throws IOException {
    TaskSpec spec = task.spec();
    writeKey(json, task.key());
    json.writeStringField("type", orNull(spec.type()));
    json.writeStringField("pool", orNull(spec.pool()));
    json.writeStringField("state", Status.of(task, nowMs).label());
    json.writeNumberField("attempts", task.attempts());
    json.writeStringField("runAt", Times.format(spec.runAtMs()));
    writeOptions(json, spec);
    if (task.state() == State.RETRYING) {
      json.writeStringField("nextAttemptAt", time(task.dueAtMs()));
    } else if (task.attempt() != null) {
      json.writeStringField("worker", task.attempt().worker());
    } else if (!task.open()) {
      json.writeStringField("endedAt", time(task.endedAtMs()));
    }
    json.writeStringField("error", task.error());
  }

  /** Writes how a task is to be run. */
  static void writeOptions(JsonGenerator json, TaskSpec spec) throws IOException {
    json.writeNumberField("priority", spec.priority());
    json.writeObjectFieldStart("retry");
    json.writeNumberField("maxAttempts", spec.retry().maxAttempts());
    json.writeStringField("backoff", Durations.format(spec.retry().backoffMs()));
    json.writeStringField("maxBackoff", Durations.format(spec.retry().maxBackoffMs()));
    json.writeEndObject();
    json.writeStringField("timeout", spec.known() ? Durations.format(spec.timeoutMs()) : null);
    json.writeStringField(
        "expireAfter",
        spec.expireAfterMs() == null ? null : Durations.format(spec.expireAfterMs()));
    json.writeObjectField("revision", spec.revision());
    json.writeStringField("traceparent", spec.traceparent());
  }

  static void writeWhole(JsonGenerator json, Task task, int partition, long nowMs, Caller caller)
      throws IOException {
    writeSummary(json, task, nowMs);
    if (caller.seesPayloads()) {
      Reply.writeRaw(json, "payload", task.spec().payload());
      Reply.writeRaw(json, "result", task.result() == null ? Bytes.utf8("null") : task.result());
    } else {
      json.writeBooleanField("redacted", true);
    }
    Reply.writeObjects(
        json,
        "history",
        task.history(),
        entry -> {
          json.writeStringField("at", time(entry.atMs()));
          json.writeStringField("event", entry.event().label());
          json.writeStringField("instance", entry.instance());
          json.writeStringField("actor", "Partition-" + partition);
          if (entry.attempt() > 0) {
            json.writeNumberField("attempt", entry.attempt());
            json.writeStringField("worker", entry.worker());
          }
          if (!entry.detail().isEmpty()) {
            json.writeStringField("detail", entry.detail());
          }
        });
    Reply.writeObjects(
        json,
        "stages",
        Stage.of(task, nowMs),
        stage -> {
          json.writeStringField("stage", stage.name());
          json.writeStringField("from", time(stage.fromMs()));
          json.writeNumberField("ms", stage.toMs() - stage.fromMs());
          json.writeStringField(
              "on",
              stage.name().equals("running") ? stage.began().worker() : stage.began().instance());
          json.writeStringField("outcome", orNull(stage.outcome()));
        });
  }

  /** A time that the service computed, which a long pause or timeout may put past the year 9999. */
  static String time(long ms) {
    return Times.format(Math.min(ms, Times.MAX_MS));
  }

  static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }
}
