package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "get",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = "Shows a task: its state, fields, result, steps and history.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler get report-7",
      "  scheduler get report-7 --tenant '*'",
      "  scheduler get report-7 --json | jq .result"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GetCommand extends ReplyCommand {
  private static final int VALUE_CHARACTERS = 1_000;
  private static final int DETAIL_CHARACTERS = 100;
  private static final int NAME_CHARACTERS = 40;
  private static final List<String> FIELDS =
      List.of(
          "id",
          "state",
          "type",
          "tenant",
          "pool",
          "orderingKey",
          "priority",
          "runAt",
          "attempts",
          "nextAttemptAt",
          "worker",
          "endedAt",
          "retry",
          "timeout",
          "expireAfter",
          "revision",
          "traceparent",
          "notify",
          "after",
          "parent",
          "waiting",
          "children",
          "progress",
          "payload",
          "result",
          "error");

  @Mixin OneTask which;

  @Override
  Request request() {
    return which.get("");
  }

  @Override
  void print(JsonObject task, PrintWriter out) {
    Table fields = new Table(2);
    for (String field : FIELDS) {
      String value = field.equals("payload") ? task.json(field) : task.text(field);
      if (!value.isEmpty()) {
        fields.add(field, Terminal.brief(value, VALUE_CHARACTERS));
      }
    }
    for (String named : List.of("step", "signal")) {
      if (!task.json(named + "s").isEmpty()) {
        JsonObject values = task.object(named + "s");
        values
            .names()
            .forEach(
                name ->
                    fields.add(
                        named + " " + Terminal.brief(name, NAME_CHARACTERS),
                        Terminal.brief(
                            values.json(name).isEmpty() ? "null" : values.json(name),
                            DETAIL_CHARACTERS)));
      }
    }
    if (task.text("redacted").equals("true")) {
      fields.add("payload", "(hidden from viewers, as are the result, steps and progress)");
    }
    fields.print(out);
    printHistory(task.objects("history"), out);
  }

  private static void printHistory(List<JsonObject> entries, PrintWriter out) {
    if (entries.isEmpty()) {
      return;
    }
    Table history = Table.headed("AT", "EVENT", "ATTEMPT", "WORKER", "DETAIL");
    for (JsonObject entry : entries) {
      history.add(
          entry.text("at"),
          entry.text("event"),
          entry.text("attempt"),
          entry.text("worker"),
          Terminal.brief(entry.text("detail"), DETAIL_CHARACTERS));
    }
    out.println();
    history.print(out);
  }
}
