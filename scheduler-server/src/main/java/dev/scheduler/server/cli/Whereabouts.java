package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.model.record.Times;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Finds out what became of a tenant's work of one type that was due around a time. */
final class Whereabouts {
  private static final int MOST_TASKS = 20;
  private static final int MOST_OTHERS = 5;

  /** Bounds the search of each list. */
  private static final int MOST_PAGES = 10;

  /** One thing that happened. */
  record Fact(String at, String subject, String fate, String detail) {}

  final List<Fact> facts = new ArrayList<>();

  /** What was not searched, or is not shown. */
  final List<String> remarks = new ArrayList<>();

  private final Service service;
  private final String tenant;
  private final String type;
  private final String from;
  private final String to;

  /** The type is empty for all. */
  Whereabouts(Service service, String tenant, String type, long fromMs, long toMs) {
    this.service = service;
    this.tenant = tenant;
    this.type = type;
    from = Times.format(fromMs);
    to = Times.format(toMs + 1);
  }

  void search() {
    find(
            "tasks",
            Service.query(
                "tenant",
                tenant,
                "type",
                type,
                "dueFrom",
                from,
                "dueTo",
                to,
                "limit",
                String.valueOf(MOST_TASKS + 1),
                "stale",
                "true"),
            MOST_TASKS,
            task -> true)
        .forEach(this::addTask);
    boolean anyTask = !facts.isEmpty();
    find(
            "schedules",
            Service.query("tenant", tenant, "limit", "1000"),
            MOST_TASKS,
            schedule -> type.isEmpty() || type.equals(schedule.object("task").text("type")))
        .forEach(schedule -> addSchedule(schedule, anyTask));
    // A record may be published long before it is due, so if no task is found, earlier ones count
    // too.
    observe(
            "rejections",
            one ->
                one.text("at").compareTo(to) < 0
                    && (!anyTask || within(one.text("at")))
                    && mayBeOfType(one.text("value")))
        .forEach(
            one ->
                facts.add(
                    new Fact(
                        one.text("at"),
                        "a record",
                        "rejected",
                        one.text("reason") + " " + Terminal.brief(one.text("value"), 100))));
    observe(
            "events",
            event ->
                event.text("at").compareTo(to) < 0
                    && (!anyTask || within(event.text("at")))
                    && explains(event))
        .forEach(
            event ->
                facts.add(
                    new Fact(
                        event.text("at"),
                        event.text("subject").replace(" of tenant " + tenant, ""),
                        event.text("kind").replace("schedule-", ""),
                        event.text("detail"))));
    facts.sort(Comparator.comparing(Fact::at));
  }

  private void addTask(JsonObject task) {
    String target =
        "/v1/tasks/"
            + Request.segment(task.text("id"))
            + "/why"
            + Request.query(
                Map.of("tenant", tenant, "orderingKey", task.text("orderingKey"), "stale", "true"));
    facts.add(
        new Fact(
            task.text("runAt"),
            "task " + task.text("id"),
            task.text("state"),
            service.find(Request.of("GET", target)).map(why -> why.text("message")).orElse("")));
  }

  private void addSchedule(JsonObject listed, boolean anyTask) {
    String subject = "schedule " + listed.text("id");
    List<JsonObject> runs =
        service
            .find(
                Request.of(
                    "GET",
                    "/v1/schedules/"
                        + Request.segment(listed.text("id"))
                        + Service.query("tenant", tenant)))
            .map(whole -> whole.objects("runs"))
            .orElse(List.of());
    for (JsonObject run : runs) {
      String last = run.text("through").isEmpty() ? run.text("at") : run.text("through");
      if (!run.text("outcome").equals("made")
          && last.compareTo(from) >= 0
          && run.text("at").compareTo(to) < 0) {
        facts.add(
            new Fact(
                run.text("at"),
                subject,
                run.text("outcome"),
                run.text("reason") + (last.equals(run.text("at")) ? "" : ", through " + last)));
      }
    }
    if (listed.text("paused").equals("true")) {
      remarks.add("The " + subject + " is paused now.");
    } else if (!anyTask) {
      boolean forgotten = !runs.isEmpty() && runs.get(runs.size() - 1).text("at").compareTo(to) > 0;
      remarks.add(
          "The %s has %s in zone %s.%s"
              .formatted(
                  subject,
                  listed.text("cron").isEmpty()
                      ? "every " + listed.text("every")
                      : "cron " + listed.text("cron"),
                  listed.text("zone"),
                  forgotten ? " Its list of recent runs does not go back that far." : ""));
    }
  }

  private boolean explains(JsonObject event) {
    String kind = event.text("kind");
    if (kind.startsWith("schedule-")) {
      return type.isEmpty() || event.text("detail").endsWith(": type " + type);
    }
    return kind.startsWith("bulk-")
        || kind.startsWith("erasure-")
        || kind.equals("settings-changed");
  }

  /** Only the start of a record is listed, and a viewer sees none of it. */
  private boolean mayBeOfType(String start) {
    return type.isEmpty()
        || start.contains(type)
        || !start.toLowerCase(Locale.ROOT).contains("\"type\"");
  }

  private boolean within(String time) {
    return time.compareTo(from) >= 0 && time.compareTo(to) < 0;
  }

  /** A producer's token may not read these, which must not cost it the rest. */
  private List<JsonObject> observe(String plural, Predicate<JsonObject> wanted) {
    try {
      return find(plural, Service.query("tenant", tenant, "limit", "1000"), MOST_OTHERS, wanted);
    } catch (CommandFailure e) {
      remarks.add("The " + plural + " were not searched: " + e.getMessage());
      return List.of();
    }
  }

  private List<JsonObject> find(
      String plural, String query, int most, Predicate<JsonObject> wanted) {
    List<JsonObject> found = new ArrayList<>();
    String cursor = "";
    for (int pages = 0;
        pages == 0 || (!cursor.isEmpty() && found.size() <= most && pages < MOST_PAGES);
        pages++) {
      JsonObject page =
          service.call(
              Request.of(
                  "GET", "/v1/" + plural + query + (cursor.isEmpty() ? "" : "&cursor=" + cursor)));
      page.objects(plural).stream().filter(wanted).forEach(found::add);
      cursor = page.text("cursor");
    }
    if (found.size() > most) {
      remarks.add("Only " + most + " of the " + plural + " are shown.");
    } else if (!cursor.isEmpty()) {
      remarks.add("There are too many " + plural + " to search them all.");
    }
    return found.subList(0, Math.min(most, found.size()));
  }
}
