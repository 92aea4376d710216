package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.diagnosis.Words;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "trace",
    sortOptions = false,
    description =
        "Draws a task's life as a timeline, with the time in each stage, and the tasks of its flow.",
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler trace report-7", "  scheduler trace report-7 --messages"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TraceCommand extends ReplyCommand {
  private static final int BAR = 30;
  private static final int DETAIL_CHARACTERS = 80;

  @Mixin OneTask which;

  @Option(names = "--messages", description = "Adds the actors' recent messages about it.")
  boolean messages;

  @Override
  Request request() {
    return which.get("");
  }

  @Override
  void print(JsonObject task, PrintWriter out) {
    out.println(
        Terminal.escape(task.text("id") + " (" + task.text("type") + ") is " + task.text("state")));
    out.println();
    printStages(task.objects("stages"), out);
    new FlowTrace(options.service(), task).print(out);
    Table history = Table.headed("AT", "EVENT", "ACTOR", "INSTANCE", "WORKER", "DETAIL");
    for (JsonObject entry : task.objects("history")) {
      history.add(
          entry.text("at"),
          entry.text("event"),
          entry.text("actor"),
          entry.text("instance"),
          entry.text("worker"),
          Terminal.brief(entry.text("detail"), DETAIL_CHARACTERS));
    }
    history.print(out);
    if (messages) {
      printMessages(
          options
              .service()
              .call(
                  Request.of(
                      "GET", "/v1/traces/actors" + Request.query(Map.of("task", task.text("id")))))
              .objects("messages"),
          out);
    }
  }

  private static void printStages(List<JsonObject> stages, PrintWriter out) {
    double totalMs = Math.max(1, stages.stream().mapToLong(stage -> stage.number("ms")).sum());
    Table table = Table.headed("STAGE", "TOOK", "TIMELINE", "ON", "THEN");
    long passedMs = 0;
    for (JsonObject stage : stages) {
      int from = Math.min(BAR - 1, (int) (BAR * passedMs / totalMs));
      passedMs += stage.number("ms");
      int width = Math.max(1, (int) (BAR * passedMs / totalMs) - from);
      table.add(
          stage.text("stage"),
          Words.time(stage.number("ms")),
          ".".repeat(from) + "#".repeat(width) + ".".repeat(BAR - from - width),
          stage.text("on"),
          stage.text("outcome"));
    }
    if (!stages.isEmpty()) {
      table.print(out);
      out.println();
    }
  }

  private static void printMessages(List<JsonObject> newestFirst, PrintWriter out) {
    out.println();
    Table table =
        Table.headed("AT", "ACTOR", "INSTANCE", "MESSAGE", "IN MAILBOX", "HANDLED IN", "TASKS");
    for (int index = newestFirst.size() - 1; index >= 0; index--) {
      JsonObject one = newestFirst.get(index);
      table.add(
          one.text("at"),
          one.text("actor"),
          one.text("instance"),
          one.text("message"),
          one.text("mailboxWaitMicros") + "us",
          one.text("handlingMicros") + "us",
          one.text("tasks"));
    }
    if (newestFirst.isEmpty()) {
      out.println("No recent message concerns it.");
    } else {
      table.print(out);
    }
  }
}
