package dev.scheduler.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * A recurring task, to save with {@link Schedules#put}. It belongs to its task's tenant. Immutable:
 * each option gives a new one.
 *
 * <pre>{@code
 * Schedule.cron("report", "30 2 * * *", Task.builder("report")).zone(ZoneId.of("Europe/Berlin"))
 * }</pre>
 */
public final class Schedule {
  /** What becomes of a time while the last run is not final. */
  public enum Overlap {
    /** It makes no run. */
    SKIP,
    /** Its run follows the last one. */
    QUEUE,
    /** Its run is made anyway. */
    ALLOW
  }

  /** Which of the times that passed during downtime still run. */
  public enum Missed {
    /** The newest one. */
    LATEST,
    /** The newest 1,000. */
    ALL,
    /** None. */
    SKIP
  }

  private final String id;
  private final String tenant;
  private final String task;
  private final Map<String, String> fields;

  private Schedule(String id, String tenant, String task, Map<String, String> fields) {
    this.id = id;
    this.tenant = tenant;
    this.task = task;
    this.fields = fields;
  }

  /** Runs the task at the times of a cron expression, of 5 fields or 6 with the second first. */
  public static Schedule cron(String id, String expression, Task.Builder task) {
    return of(id, task).with("cron", expression);
  }

  /**
   * Runs the task at an interval of at least a second, counted from {@link #startAt} or else from
   * when it is first saved.
   */
  public static Schedule every(String id, Duration interval, Task.Builder task) {
    return of(id, task).with("every", Forms.duration("every", interval));
  }

  /** The zone of the cron expression. Default: UTC. */
  public Schedule zone(ZoneId zone) {
    return with("zone", zone.getId());
  }

  /** Default: {@link Overlap#SKIP}. */
  public Schedule overlap(Overlap overlap) {
    return with("overlap", overlap.name().toLowerCase(Locale.ROOT));
  }

  /** Default: {@link Missed#LATEST}. */
  public Schedule missed(Missed missed) {
    return with("missed", missed.name().toLowerCase(Locale.ROOT));
  }

  /** Makes each run due up to so much later, which spreads schedules that share a time. */
  public Schedule jitter(Duration most) {
    return with("jitter", Forms.duration("jitter", most));
  }

  /** No run is before this time. */
  public Schedule startAt(Instant first) {
    return with("startAt", first.toString());
  }

  /** No run is after this time. */
  public Schedule endAt(Instant last) {
    return with("endAt", last.toString());
  }

  /** Unique within its tenant. */
  public String id() {
    return id;
  }

  /** Its task's tenant. */
  public String tenant() {
    return tenant;
  }

  /** The body that {@code PUT /v1/schedules/{id}} takes. */
  public String toJson() {
    return new String(
        Json.object(
            json -> {
              for (Map.Entry<String, String> field : fields.entrySet()) {
                json.writeStringField(field.getKey(), field.getValue());
              }
              json.writeFieldName("task");
              json.writeRawValue(task);
            }),
        UTF_8);
  }

  @Override
  public String toString() {
    return "Schedule[" + tenant + "/" + id + "]";
  }

  private static Schedule of(String id, Task.Builder task) {
    return new Schedule(Forms.text("id", id), task.tenantOrDefault(), task.template(), Map.of());
  }

  private Schedule with(String field, String value) {
    Map<String, String> more = new TreeMap<>(fields);
    more.put(field, value);
    return new Schedule(id, tenant, task, more);
  }
}
