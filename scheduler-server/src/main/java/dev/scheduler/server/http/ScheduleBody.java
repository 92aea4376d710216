package dev.scheduler.server.http;

import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.cron.Zones;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.RecordParser;
import dev.scheduler.core.model.record.TaskRecord;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.query.ScheduleCall;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the body of a schedule's PUT. It may be what GET gave. */
final class ScheduleBody {
  private static final List<String> FIELDS =
      List.of(
          "cron",
          "every",
          "zone",
          "task",
          "overlap",
          "missed",
          "jitter",
          "startAt",
          "endAt",
          "paused",
          "id",
          "tenant",
          "next",
          "upcoming",
          "queued",
          "runs",
          "effect",
          "run");
  private static final long MOST_JITTER_MS = Duration.ofDays(366).toMillis();

  private final ScheduleKey key;
  private String cron = "";
  private long everyMs;
  private String zone = Zones.DEFAULT;
  private @Nullable Long startAtMs;
  private @Nullable Long endAtMs;
  private Plan.Overlap overlap = Plan.Overlap.SKIP;
  private Plan.Missed missed = Plan.Missed.LATEST;
  private long jitterMs;
  private @Nullable Boolean paused;
  private @Nullable TaskRecord task;

  private ScheduleBody(ScheduleKey key) {
    this.key = key;
  }

  static ScheduleCall.Save read(ScheduleKey key, byte[] body, boolean dryRun, long nowMs) {
    return JsonBody.read(body, new ScheduleBody(key)::readFields).finish(dryRun, nowMs);
  }

  /** The next time of an expression, or a 400 if it is wrong or has none. */
  static long firstTime(String field, String expression, ZoneId zone, long afterMs) {
    long nextMs =
        Problem.checking(field, () -> Cron.parse(expression)).nextMs(afterMs, zone.getRules());
    if (nextMs == Cron.NEVER) {
      throw Problem.badRequest(
          field + ": it never fires in " + zone + " after " + Times.format(afterMs));
    }
    return nextMs;
  }

  private ScheduleBody readFields(JsonBody in) throws IOException {
    Set<String> seen = new HashSet<>();
    in.beginObject();
    for (String field = in.nextField(FIELDS); field != null; field = in.nextField(FIELDS)) {
      require(seen.add(field), field + " is given twice");
      if (!in.isNull() && !(in.isText() && in.text().isBlank())) {
        readField(field, in);
      }
    }
    require(
        !seen.contains("next") || seen.contains("runs"),
        "this is an entry of a list, which lacks the task's payload; get the schedule by its id");
    return this;
  }

  private void readField(String field, JsonBody in) throws IOException {
    switch (field) {
      case "cron" -> cron = Cron.tidy(in.text());
      case "every" -> {
        everyMs = in.durationMs();
        require(everyMs >= Timing.LEAST_EVERY_MS, "every must be at least 1s");
      }
      case "zone" -> zone = text(field, in, Zones::parse).getId();
      case "task" -> task = record(in);
      case "overlap" -> overlap = choice(field, in, Plan.Overlap.class);
      case "missed" -> missed = choice(field, in, Plan.Missed.class);
      case "jitter" -> {
        jitterMs = in.durationMs();
        require(jitterMs <= MOST_JITTER_MS, "jitter may be 366d at most");
      }
      case "startAt" -> startAtMs = text(field, in, Times::parseMs);
      case "endAt" -> endAtMs = text(field, in, Times::parseMs);
      case "paused" -> paused = in.flag();
      case "id" -> require(in.text().equals(key.id()), "id is not the one in the path");
      case "tenant" -> requireTenant(field, in.text());
      default -> in.rawBytes();
    }
  }

  private TaskRecord record(JsonBody in) throws IOException {
    in.beginObject();
    TaskRecord record;
    try {
      record = RecordParser.parse(in.rawBytes());
    } catch (InvalidRecordException e) {
      throw new Problem(e.tooLarge() ? 413 : 400, "task: " + e.getMessage());
    }
    require(
        record.id() == null, "task: leave out id; each run gets the schedule's id and its time");
    require(
        record.runAtMs() == null && record.delayMs() == null,
        "task: leave out runAt and delay; the schedule says when");
    if (!record.tenant().equals("default")) {
      requireTenant("task: tenant", record.tenant());
    }
    return record;
  }

  private ScheduleCall.Save finish(boolean dryRun, long nowMs) {
    require(
        !cron.isEmpty() || everyMs > 0,
        "give cron, such as \"30 2 * * *\", or every, such as \"5m\"");
    require(cron.isEmpty() || everyMs == 0, "both cron and every are given; keep one of them");
    require(
        startAtMs == null || endAtMs == null || startAtMs <= endAtMs, "endAt is before startAt");
    if (!cron.isEmpty()) {
      firstTime("cron", cron, ZoneId.of(zone), nowMs);
    }
    if (task == null) {
      throw Problem.badRequest("task is required, such as {\"type\":\"report\"}");
    }
    Plan plan =
        new Plan(
            new Timing(cron, everyMs, zone, startAtMs, endAtMs),
            overlap,
            missed,
            jitterMs,
            task.orderingKey());
    TaskSpec spec =
        new TaskSpec(
            task.type(),
            task.pool(),
            task.priority(),
            task.payload(),
            0,
            task.retry(),
            task.timeoutMs(),
            task.expireAfterMs(),
            task.revision(),
            task.traceparent());
    return new ScheduleCall.Save(key, plan, spec, paused, dryRun);
  }

  private void requireTenant(String field, String tenant) {
    require(
        tenant.equals(key.tenant()),
        "%s is %s, but the schedule's is %s; choose that with ?tenant=, or in a file with a tenant beside the id"
            .formatted(field, Names.quote(tenant), key.tenant()));
  }

  private static <T> T text(String field, JsonBody in, Function<String, T> parse)
      throws IOException {
    String text = in.text();
    return Problem.checking(field, () -> parse.apply(text));
  }

  private static <E extends Enum<E>> E choice(String field, JsonBody in, Class<E> type)
      throws IOException {
    List<String> known = EnumSet.allOf(type).stream().map(ScheduleJson::label).toList();
    return Enum.valueOf(
        type, Spelling.of(field, in.text().strip(), known).toUpperCase(Locale.ROOT));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Problem.badRequest(otherwise);
    }
  }
}
