package dev.scheduler.server.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.client.RawJson;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A task record given as flags. Values stay text here, for the record parser to judge. */
final class RecordFlags {
  @Option(names = "--type", paramLabel = "TYPE", description = "The handler to run.")
  @Nullable String type;

  @Option(names = "--payload", paramLabel = "JSON", description = "Any JSON, for the handler.")
  @Nullable String payload;

  @Option(
      names = {"--in", "--delay"},
      paramLabel = "DURATION",
      description = "Runs after so long, such as 90s or 1h30m. Default: now.")
  @Nullable String delay;

  @Option(
      names = {"--at", "--run-at"},
      paramLabel = "TIME",
      description = "Runs at this time, such as 2030-01-15T09:00+01:00.")
  @Nullable String runAt;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "An id is scheduled only once. Default: a random one.")
  @Nullable String id;

  @Option(names = "--tenant", paramLabel = "NAME", description = "Whose task. Default: default.")
  @Nullable String tenant;

  @Option(names = "--pool", paramLabel = "NAME", description = "Which workers. Default: default.")
  @Nullable String pool;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Tasks with one key run one at a time, in order.")
  @Nullable String orderingKey;

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "-9 to 9; higher starts first. Default: 0.")
  @Nullable String priority;

  @Option(
      names = "--max-attempts",
      paramLabel = "N",
      description = "Dead after so many failures. Default: 10.")
  @Nullable String maxAttempts;

  @Option(
      names = "--backoff",
      paramLabel = "DURATION",
      description = "The first pause, which then doubles. Default: 1s.")
  @Nullable String backoff;

  @Option(
      names = "--max-backoff",
      paramLabel = "DURATION",
      description = "The longest pause. Default: 1h.")
  @Nullable String maxBackoff;

  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      description = "The longest attempt. Default: 1h.")
  @Nullable String timeout;

  @Option(
      names = "--expire-after",
      paramLabel = "DURATION",
      description = "No attempt starts later than this after it fell due.")
  @Nullable String expireAfter;

  @Option(
      names = "--op",
      paramLabel = "OP",
      description = "schedule (the default), or with --id, replace or cancel.")
  @Nullable String op;

  @Option(
      names = "--revision",
      paramLabel = "N",
      description = "A replace counts only if this is above the task's.")
  @Nullable String revision;

  @Option(names = "--traceparent", paramLabel = "TEXT", description = "W3C trace context.")
  @Nullable String traceparent;

  /**
   * The record as JSON.
   *
   * @throws IllegalArgumentException if the payload is not one JSON value
   */
  byte[] toJson() {
    return JsonObject.write(
        json -> {
          optional(json, "op", op);
          optional(json, "id", id);
          optional(json, "type", type);
          optional(json, "tenant", tenant);
          optional(json, "pool", pool);
          optional(json, "orderingKey", orderingKey);
          optional(json, "delay", delay);
          optional(json, "runAt", runAt);
          optional(json, "priority", priority);
          if (maxAttempts != null || backoff != null || maxBackoff != null) {
            json.writeObjectFieldStart("retry");
            optional(json, "maxAttempts", maxAttempts);
            optional(json, "backoff", backoff);
            optional(json, "maxBackoff", maxBackoff);
            json.writeEndObject();
          }
          optional(json, "timeout", timeout);
          optional(json, "expireAfter", expireAfter);
          optional(json, "revision", revision);
          optional(json, "traceparent", traceparent);
          if (payload != null) {
            json.writeFieldName("payload");
            json.writeRawValue(checked(payload));
          }
        });
  }

  /** Checked alone, or text such as {@code 1,"pool":"x"} would add a field to the record. */
  private static String checked(String payload) {
    try {
      return new RawJson(payload).text();
    } catch (IllegalArgumentException e) {
      String hint = payload.matches("(?s)\\s*[\\[{].*") ? "" : "; text needs quotes: '\"hello\"'";
      String cause =
          String.valueOf(e.getMessage()).replaceFirst("(?s): was expecting \\(JSON.*", "");
      throw new IllegalArgumentException("--payload is " + cause + hint, e);
    }
  }

  private static void optional(JsonGenerator json, String field, @Nullable String value)
      throws IOException {
    if (value != null) {
      json.writeStringField(field, value);
    }
  }
}
