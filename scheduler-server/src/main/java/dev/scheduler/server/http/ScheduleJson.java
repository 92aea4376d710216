package dev.scheduler.server.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.model.cron.Cron;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.model.schedule.Plan;
import dev.scheduler.core.model.schedule.Run;
import dev.scheduler.core.model.schedule.Schedule;
import dev.scheduler.core.model.schedule.Timing;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.query.Status;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A schedule as callers see it. */
final class ScheduleJson {
  private static final int UPCOMING = 5;

  private ScheduleJson() {}

  static String label(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT);
  }

  /** Writes the fields that a list has. */
  static void writeSummary(JsonGenerator json, Schedule schedule, TaskSpec spec)
      throws IOException {
    Plan plan = schedule.plan();
    Timing timing = plan.timing();
    json.writeStringField("id", schedule.key().id());
    json.writeStringField("tenant", schedule.key().tenant());
    json.writeStringField("cron", TaskJson.orNull(timing.cron()));
    json.writeStringField(
        "every", timing.everyMs() == 0 ? null : Durations.format(timing.everyMs()));
    json.writeStringField("zone", timing.zone());
    json.writeStringField("overlap", label(plan.overlap()));
    json.writeStringField("missed", label(plan.missed()));
    json.writeStringField("jitter", Durations.format(plan.jitterMs()));
    json.writeStringField("startAt", time(timing.startAtMs()));
    json.writeStringField("endAt", time(timing.endAtMs()));
    json.writeBooleanField("paused", schedule.paused());
    json.writeStringField("next", time(schedule.nextMs()));
    json.writeNumberField("queued", schedule.queued().size());
    json.writeObjectFieldStart("task");
    json.writeStringField("type", spec.type());
    json.writeStringField("pool", spec.pool());
    json.writeStringField("orderingKey", TaskJson.orNull(plan.orderingKey()));
    TaskJson.writeOptions(json, spec);
    if (spec.payload().length() > 0) {
      Reply.writeRaw(json, "payload", spec.payload());
    }
    json.writeEndObject();
  }

  static void writeWhole(
      JsonGenerator json, Schedule schedule, TaskSpec spec, Map<TaskKey, Status> statuses)
      throws IOException {
    writeSummary(json, schedule, spec);
    writeTimes(json, "upcoming", schedule.upcoming(UPCOMING));
    json.writeArrayFieldStart("runs");
    for (int index = schedule.recent().size() - 1; index >= 0; index--) {
      Run run = schedule.recent().get(index);
      TaskKey task = schedule.task(run);
      Status status = run.fate().made() ? statuses.get(task) : null;
      json.writeStartObject();
      json.writeStringField("at", time(run.atMs()));
      json.writeStringField(
          "through", run.throughMs() == run.atMs() ? null : time(run.throughMs()));
      json.writeStringField("outcome", run.fate().outcome);
      json.writeStringField("reason", TaskJson.orNull(run.fate().reason));
      json.writeStringField("id", run.fate().made() ? task.id() : null);
      json.writeStringField("state", status == null ? null : status.label());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  static void writeTimes(JsonGenerator json, String field, List<Long> times) throws IOException {
    json.writeArrayFieldStart(field);
    for (long ms : times) {
      json.writeString(Times.format(ms));
    }
    json.writeEndArray();
  }

  private static @Nullable String time(@Nullable Long ms) {
    return ms == null || ms == Cron.NEVER ? null : Times.format(ms);
  }
}
