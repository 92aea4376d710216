package dev.scheduler.server.http;

import dev.scheduler.core.actor.routing.UnavailableException;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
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
import dev.scheduler.server.http.BodyValues.Ignored;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The body of a schedule's PUT. It may be what GET gave, so it knows the fields that GET adds. */
@BodyFields.OnlyOnce
@BodyValues.BlankIsAbsent
record ScheduleBody(
    @Nullable String cron,
    @Nullable Duration every,
    @Nullable String zone,
    @Nullable Bytes task,
    @Nullable String overlap,
    @Nullable String missed,
    @Nullable Duration jitter,
    @Nullable String startAt,
    @Nullable String endAt,
    @Nullable Boolean paused,
    @Nullable String id,
    @Nullable String tenant,
    @Nullable String owner,
    @Nullable Ignored next,
    @Nullable Ignored upcoming,
    @Nullable Ignored queued,
    @Nullable Ignored runs,
    @Nullable Ignored effect,
    @Nullable Ignored run) {
  private static final long MOST_JITTER_MS = Duration.ofDays(366).toMillis();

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

  ScheduleCall.Save toSave(ScheduleKey key, boolean dryRun, FormatGate format, long nowMs) {
    require(id == null || id.equals(key.id()), "id is not the one in the path");
    if (tenant != null) {
      requireTenant("tenant", tenant, key);
    }
    require(
        next == null || runs != null,
        "this is an entry of a list, which lacks the task's payload; get the schedule by its id");
    long jitterMs = jitter == null ? 0 : jitter.toMillis();
    require(jitterMs <= MOST_JITTER_MS, "jitter may be 366d at most");
    Plan.Overlap onOverlap = choice("overlap", overlap, Plan.Overlap.SKIP);
    Plan.Missed onMissed = choice("missed", missed, Plan.Missed.LATEST);
    Timing timing = timing(nowMs);
    TaskRecord record = record(key);
    if (record.usesFlows() && !format.allows(2)) {
      throw new UnavailableException(FormatGate.NO_FLOWS);
    }
    TaskSpec spec = record.spec(0, null, false);
    if (owner != null) {
      Problem.checking("owner", () -> Names.checkName("owner", owner));
      Problem.requireFormatTwo(format, "owners");
    }
    Plan plan = new Plan(timing, onOverlap, onMissed, jitterMs, record.orderingKey(), owner);
    return new ScheduleCall.Save(key, plan, spec, paused, dryRun);
  }

  private Timing timing(long nowMs) {
    String expression = cron == null ? "" : Cron.tidy(cron);
    long everyMs = every == null ? 0 : every.toMillis();
    require(every == null || everyMs >= Timing.LEAST_EVERY_MS, "every must be at least 1s");
    String zoneId =
        zone == null ? Zones.DEFAULT : Problem.checking("zone", () -> Zones.parse(zone)).getId();
    Long startAtMs = time("startAt", startAt);
    Long endAtMs = time("endAt", endAt);
    require(
        !expression.isEmpty() || everyMs > 0,
        "give cron, such as \"30 2 * * *\", or every, such as \"5m\"");
    require(
        expression.isEmpty() || everyMs == 0, "both cron and every are given; keep one of them");
    require(
        startAtMs == null || endAtMs == null || startAtMs <= endAtMs, "endAt is before startAt");
    if (!expression.isEmpty()) {
      firstTime("cron", expression, ZoneId.of(zoneId), nowMs);
    }
    return new Timing(expression, everyMs, zoneId, startAtMs, endAtMs);
  }

  private TaskRecord record(ScheduleKey key) {
    if (task == null) {
      throw Problem.badRequest("task is required, such as {\"type\":\"report\"}");
    }
    Problem.expect(task.array()[0] == '{', "task", "a JSON object");
    TaskRecord record;
    try {
      record = RecordParser.parse(task.array());
    } catch (InvalidRecordException e) {
      throw new Problem(e.tooLarge() ? 413 : 400, "task: " + e.getMessage());
    }
    require(
        record.id() == null, "task: leave out id; each run gets the schedule's id and its time");
    require(
        record.runAtMs() == null && record.delayMs() == null,
        "task: leave out runAt and delay; the schedule says when");
    if (!record.tenant().equals("default")) {
      requireTenant("task: tenant", record.tenant(), key);
    }
    return record;
  }

  private static void requireTenant(String field, String tenant, ScheduleKey key) {
    require(
        tenant.equals(key.tenant()),
        "%s is %s, but the schedule's is %s; choose that with ?tenant=, or in a file with a tenant beside the id"
            .formatted(field, Names.quote(tenant), key.tenant()));
  }

  private static @Nullable Long time(String field, @Nullable String text) {
    return text == null ? null : Problem.checking(field, () -> Times.parseMs(text));
  }

  private static <E extends Enum<E>> E choice(String field, @Nullable String text, E absent) {
    if (text == null) {
      return absent;
    }
    Class<E> type = absent.getDeclaringClass();
    List<String> known = EnumSet.allOf(type).stream().map(ScheduleJson::label).toList();
    return Enum.valueOf(type, Spelling.of(field, text.strip(), known).toUpperCase(Locale.ROOT));
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Problem.badRequest(otherwise);
    }
  }
}
