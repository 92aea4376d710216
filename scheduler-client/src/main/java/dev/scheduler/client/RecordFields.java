package dev.scheduler.client;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of a task record that is being built, and how they are written. */
final class RecordFields {
  @Nullable String op;
  @Nullable String type;
  @Nullable String id;
  @Nullable String payload;
  @Nullable String tenant;
  @Nullable String pool;
  @Nullable String runAt;
  @Nullable String delay;
  @Nullable String orderingKey;
  @Nullable Integer priority;
  @Nullable String signal;
  boolean notifies;

  /** Each dependency as its id and its ordering key, which is empty for none. */
  final List<Map.Entry<String, String>> after = new ArrayList<>();

  @Nullable Integer maxAttempts;
  @Nullable String backoff;
  @Nullable String maxBackoff;
  @Nullable String timeout;
  @Nullable String expireAfter;
  @Nullable Long revision;
  @Nullable String traceparent;

  void write(JsonGenerator json, @Nullable String taskId) throws IOException {
    Json.optional(json, "op", op);
    Json.optional(json, "id", taskId);
    Json.optional(json, "type", type);
    Json.optional(json, "tenant", tenant);
    Json.optional(json, "pool", pool);
    Json.optional(json, "orderingKey", orderingKey);
    Json.optional(json, "runAt", runAt);
    Json.optional(json, "delay", delay);
    if (priority != null) {
      json.writeNumberField("priority", priority);
    }
    if (maxAttempts != null || backoff != null || maxBackoff != null) {
      json.writeObjectFieldStart("retry");
      if (maxAttempts != null) {
        json.writeNumberField("maxAttempts", maxAttempts);
      }
      Json.optional(json, "backoff", backoff);
      Json.optional(json, "maxBackoff", maxBackoff);
      json.writeEndObject();
    }
    Json.optional(json, "timeout", timeout);
    Json.optional(json, "expireAfter", expireAfter);
    if (revision != null) {
      json.writeNumberField("revision", revision);
    }
    Json.optional(json, "traceparent", traceparent);
    Json.optional(json, "signal", signal);
    if (!after.isEmpty()) {
      writeDependencies(json);
    }
    if (notifies) {
      json.writeBooleanField("notify", true);
    }
    if (payload != null) {
      json.writeFieldName("payload");
      json.writeRawValue(payload);
    }
  }

  private void writeDependencies(JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("after");
    for (Map.Entry<String, String> other : after) {
      json.writeStartObject();
      json.writeStringField("id", other.getKey());
      Json.optional(json, "orderingKey", other.getValue().isEmpty() ? null : other.getValue());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
