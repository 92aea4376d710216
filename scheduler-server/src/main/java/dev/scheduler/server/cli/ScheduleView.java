package dev.scheduler.server.cli;

import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints schedules for people, each with times in its own zone. */
final class ScheduleView {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("EEE uuuu-MM-dd HH:mm:ssxxx", Locale.ENGLISH);
  private static final int SHOWN_PAYLOAD = 200;

  private ScheduleView() {}

  static Table table() {
    return Table.headed("ID", "TENANT", "WHEN", "ZONE", "TYPE", "NEXT");
  }

  static void add(Table table, JsonObject schedule) {
    table.add(
        schedule.text("id"),
        schedule.text("tenant"),
        when(schedule),
        schedule.text("zone"),
        schedule.object("task").text("type"),
        next(schedule));
  }

  static String next(JsonObject schedule) {
    String next = schedule.text("next");
    return schedule.text("paused").equals("true")
        ? "paused"
        : next.isEmpty() ? "ended" : time(schedule, next);
  }

  static void printUpcoming(JsonObject schedule, PrintWriter out) {
    List<String> times = schedule.texts("upcoming");
    out.println(
        times.isEmpty()
            ? "No run is to come, since it has been " + next(schedule) + "."
            : "Next, in " + Terminal.escape(schedule.text("zone")) + ":");
    times.forEach(time -> out.println("  " + time(schedule, time)));
  }

  static void print(JsonObject schedule, PrintWriter out) {
    Table fields = new Table(2);
    for (String field :
        List.of(
            "id", "tenant", "cron", "every", "zone", "overlap", "missed", "jitter", "startAt",
            "endAt", "paused", "queued")) {
      if (!schedule.text(field).isEmpty()) {
        fields.add(field, schedule.text(field));
      }
    }
    JsonObject task = schedule.object("task");
    for (String field : List.of("type", "pool", "orderingKey")) {
      if (!task.text(field).isEmpty()) {
        fields.add(field, task.text(field));
      }
    }
    if (!task.json("payload").isEmpty()) {
      fields.add("payload", Terminal.brief(task.json("payload"), SHOWN_PAYLOAD));
    }
    fields.print(out);
    out.println();
    printUpcoming(schedule, out);
    List<JsonObject> runs = schedule.objects("runs");
    if (!runs.isEmpty()) {
      Table table = Table.headed("AT", "OUTCOME", "TASK OR REASON");
      runs.forEach(
          run ->
              table.add(
                  time(schedule, run.text("at")),
                  run.text(run.text("state").isEmpty() ? "outcome" : "state"),
                  detail(schedule, run)));
      out.println();
      table.print(out);
    }
  }

  private static String detail(JsonObject schedule, JsonObject run) {
    String through =
        run.text("through").isEmpty()
            ? ""
            : "so were all through " + time(schedule, run.text("through"));
    return Stream.of(run.text("id"), run.text("reason"), through)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("; "));
  }

  private static String when(JsonObject schedule) {
    return schedule.text("cron").isEmpty()
        ? "every " + schedule.text("every")
        : schedule.text("cron");
  }

  private static String time(JsonObject schedule, String utc) {
    return TIME.format(Instant.parse(utc).atZone(ZoneId.of(schedule.text("zone"))));
  }
}
