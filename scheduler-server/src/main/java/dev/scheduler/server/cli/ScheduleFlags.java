package dev.scheduler.server.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A schedule given as flags. Values stay text here, for the service to judge. */
final class ScheduleFlags extends TaskFlags {
  @Option(
      names = "--cron",
      paramLabel = "EXPRESSION",
      description = "Such as '30 2 * * MON-FRI'. Quote it.")
  @Nullable String cron;

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "In place of --cron, such as 15m.")
  @Nullable String every;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "Such as Europe/Berlin. Default: UTC.")
  @Nullable String zone;

  @Option(
      names = "--overlap",
      paramLabel = "skip|queue|allow",
      description = "While the last run is not final. Default: skip.")
  @Nullable String overlap;

  @Option(
      names = "--missed",
      paramLabel = "latest|all|skip",
      description = "After downtime. Default: latest.")
  @Nullable String missed;

  @Option(
      names = "--jitter",
      paramLabel = "DURATION",
      description = "Each run is due up to so much later.")
  @Nullable String jitter;

  @Option(names = "--start-at", paramLabel = "TIME", description = "No run is before this.")
  @Nullable String startAt;

  @Option(names = "--end-at", paramLabel = "TIME", description = "No run is after this.")
  @Nullable String endAt;

  byte[] toJson() {
    return JsonObject.write(
        json -> {
          optional(json, "cron", cron);
          optional(json, "every", every);
          optional(json, "zone", zone);
          optional(json, "overlap", overlap);
          optional(json, "missed", missed);
          optional(json, "jitter", jitter);
          optional(json, "startAt", startAt);
          optional(json, "endAt", endAt);
          json.writeObjectFieldStart("task");
          writeTo(json);
          json.writeEndObject();
        });
  }
}
