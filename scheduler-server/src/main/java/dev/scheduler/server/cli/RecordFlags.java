package dev.scheduler.server.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** One task record given as flags. */
final class RecordFlags extends TaskFlags {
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

  @Option(
      names = "--after",
      paramLabel = "ID",
      description = "A task with no ordering key that must succeed first. May be repeated.")
  List<String> after = new ArrayList<>();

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
          optional(json, "delay", delay);
          optional(json, "runAt", runAt);
          optional(json, "revision", revision);
          optional(json, "traceparent", traceparent);
          if (!after.isEmpty()) {
            json.writeFieldName("after");
            json.writeArray(after.toArray(String[]::new), 0, after.size());
          }
          writeTo(json);
        });
  }
}
