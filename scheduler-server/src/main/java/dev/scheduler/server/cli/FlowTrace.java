package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.diagnosis.Words;
import dev.scheduler.core.model.record.Times;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Draws a task with its dependencies, its children and theirs, on one line of time. */
final class FlowTrace {
  private static final int BAR = 30;
  private static final int PER_WAIT = 10;
  private static final int MOST_TASKS = 50;
  private static final int ID_CHARACTERS = 60;

  /** One task, or with no state a remark. */
  private record Line(String label, String type, String state, long fromMs, long toMs) {}

  private final Service service;
  private final List<Line> lines = new ArrayList<>();
  private final Set<List<String>> seen = new HashSet<>();
  private final JsonObject root;

  FlowTrace(Service service, JsonObject root) {
    this.service = service;
    this.root = root;
  }

  void print(PrintWriter out) {
    if (!root.json("parent").isEmpty()) {
      out.printf("It is a child of %s.%n%n", Terminal.escape(root.object("parent").text("id")));
    }
    if (root.texts("inputs").isEmpty()) {
      return;
    }
    add(root, "");
    long fromMs =
        lines.stream()
            .filter(line -> !line.state().isEmpty())
            .mapToLong(Line::fromMs)
            .min()
            .orElse(0);
    double totalMs = Math.max(1, lines.stream().mapToLong(Line::toMs).max().orElse(0) - fromMs);
    Table table = Table.headed("FLOW", "TYPE", "STATE", "TOOK", "TIMELINE");
    for (Line line : lines) {
      if (line.state().isEmpty()) {
        table.add(line.label(), "", "", "", "");
        continue;
      }
      int from = Math.min(BAR - 1, (int) (BAR * (line.fromMs() - fromMs) / totalMs));
      int width = Math.max(1, (int) (BAR * (line.toMs() - fromMs) / totalMs) - from);
      table.add(
          line.label(),
          line.type(),
          line.state(),
          Words.time(line.toMs() - line.fromMs()),
          ".".repeat(from) + "#".repeat(width) + ".".repeat(BAR - from - width));
    }
    table.print(out);
    out.println();
  }

  private void add(JsonObject task, String indent) {
    List<JsonObject> history = task.objects("history");
    long fromMs = Times.parseMs(history.get(0).text("at"));
    long toMs =
        task.text("endedAt").isEmpty()
            ? System.currentTimeMillis()
            : Times.parseMs(task.text("endedAt"));
    lines.add(
        new Line(
            indent + Terminal.brief(task.text("id"), ID_CHARACTERS),
            task.text("type"),
            task.text("state"),
            fromMs,
            Math.max(fromMs, toMs)));
    if (!seen.add(List.of(task.text("id"), task.text("orderingKey")))) {
      return;
    }
    for (String step : task.texts("inputs")) {
      if (lines.size() >= MOST_TASKS) {
        remark(indent + "  (more, which a trace of this task shows)");
        return;
      }
      remark(indent + "  " + Terminal.brief(step, ID_CHARACTERS) + ":");
      JsonObject page =
          service.call(
              Request.of(
                  "GET",
                  target(
                      task, "/inputs", Map.of("step", step, "limit", String.valueOf(PER_WAIT)))));
      for (JsonObject member : page.objects("inputs")) {
        service
            .find(Request.of("GET", target(member, "", Map.of())))
            .ifPresentOrElse(
                found -> add(found, indent + "    "),
                () ->
                    remark(
                        indent
                            + "    "
                            + Terminal.brief(member.text("id"), ID_CHARACTERS)
                            + " (not stored)"));
      }
      if (!page.text("cursor").isEmpty()) {
        remark(indent + "    (and more)");
      }
    }
  }

  private void remark(String text) {
    lines.add(new Line(text, "", "", 0, 0));
  }

  private String target(JsonObject task, String suffix, Map<String, String> more) {
    Map<String, String> query = new LinkedHashMap<>(more);
    query.put("tenant", root.text("tenant"));
    query.put("orderingKey", task.text("orderingKey"));
    query.put("stale", "true");
    return "/v1/tasks/" + Request.segment(task.text("id")) + suffix + Request.query(query);
  }
}
