package dev.scheduler.client;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A schedule as the service has it. */
public final class ScheduleStatus {
  /**
   * What became of a time, or of several in a row that made no task for one reason.
   *
   * @param outcome {@code made}, {@code skipped} or {@code missed}
   * @param taskId present if it made a task
   */
  public record Run(
      Instant at,
      Instant through,
      String outcome,
      Optional<String> reason,
      Optional<String> taskId) {}

  private final JsonNode fields;

  ScheduleStatus(JsonNode fields) {
    this.fields = fields;
  }

  /** Unique within its tenant. */
  public String id() {
    return fields.path("id").asText();
  }

  /** Whose schedule it is. */
  public String tenant() {
    return fields.path("tenant").asText();
  }

  /** Whether it makes no runs until it is resumed. */
  public boolean paused() {
    return fields.path("paused").asBoolean();
  }

  /** Its next time, before jitter. Empty while it is paused, and after its end. */
  public Optional<Instant> next() {
    return text(fields, "next").map(Instant::parse);
  }

  /** Its recent runs, newest first. A list of schedules has none. */
  public List<Run> runs() {
    List<Run> runs = new ArrayList<>();
    for (JsonNode run : fields.path("runs")) {
      Instant at = Instant.parse(run.path("at").asText());
      runs.add(
          new Run(
              at,
              text(run, "through").map(Instant::parse).orElse(at),
              run.path("outcome").asText(),
              text(run, "reason"),
              text(run, "id")));
    }
    return runs;
  }

  /** All that the service said of it. */
  public String toJson() {
    return fields.toString();
  }

  @Override
  public String toString() {
    return "ScheduleStatus[" + tenant() + "/" + id() + "]";
  }

  private static Optional<String> text(JsonNode object, String field) {
    return Optional.ofNullable(object.path(field).textValue());
  }
}
