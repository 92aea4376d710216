package dev.scheduler.server.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.client.RawJson;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * What a task is and how it runs, as flags. Values stay text here, for the record parser to judge.
 */
class TaskFlags {
  @Option(names = "--type", paramLabel = "TYPE", description = "The handler to run.")
  @Nullable String type;

  @Option(names = "--payload", paramLabel = "JSON", description = "Any JSON, for the handler.")
  @Nullable String payload;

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

  @Option(names = "--notify", description = "Publishes its end to the topic of outcomes.")
  boolean notifies;

  /**
   * Writes the fields. Throws {@link IllegalArgumentException} if the payload is not one JSON
   * value.
   */
  void writeTo(JsonGenerator json) throws IOException {
    optional(json, "type", type);
    optional(json, "tenant", tenant);
    optional(json, "pool", pool);
    optional(json, "orderingKey", orderingKey);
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
    if (notifies) {
      json.writeBooleanField("notify", true);
    }
    if (payload != null) {
      json.writeFieldName("payload");
      json.writeRawValue(checked(payload));
    }
  }

  /**
   * Checks that the payload is one JSON value. Otherwise text such as {@code 1,"pool":"x"} would
   * add a field to the record.
   */
  static String checked(String payload) {
    try {
      return new RawJson(payload).text();
    } catch (IllegalArgumentException e) {
      String hint = payload.matches("(?s)\\s*[\\[{].*") ? "" : "; text needs quotes: '\"hello\"'";
      String cause =
          String.valueOf(e.getMessage()).replaceFirst("(?s): was expecting \\(JSON.*", "");
      throw new IllegalArgumentException("--payload is " + cause + hint, e);
    }
  }

  static void optional(JsonGenerator json, String field, @Nullable String value)
      throws IOException {
    if (value != null) {
      json.writeStringField(field, value);
    }
  }
}
