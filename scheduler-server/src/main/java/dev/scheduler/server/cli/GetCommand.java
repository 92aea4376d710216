package dev.scheduler.server.cli;

import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "get",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = "Shows a task: its state, fields, result and history.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler get report-7",
      "  scheduler get report-7 --tenant '*'",
      "  scheduler get report-7 --json | jq .result"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GetCommand implements Runnable {
  private static final int VALUE_CHARACTERS = 1_000;
  private static final int DETAIL_CHARACTERS = 100;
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
          "payload",
          "result",
          "error");

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "ID", description = "The task's id.")
  String id;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Its tenant, or * to search all. Default: default.")
  @Nullable String tenant;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Picks among tasks with one id; '' is the one with no key.")
  @Nullable String orderingKey;

  @Option(names = "--stale", description = "Reads what is stored, even while Kafka is away.")
  boolean stale;

  @Option(names = "--json", description = "Prints the service's reply, with long values whole.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    TaskRoute route = new TaskRoute(spec, id, tenant, orderingKey);
    if (stale) {
      route.allowStale();
    }
    JsonObject task = options.service().call(route.request("GET", ""));
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(task.json());
      return;
    }
    Table fields = new Table(2);
    for (String field : FIELDS) {
      String value = field.equals("payload") ? task.json(field) : task.text(field);
      if (!value.isEmpty()) {
        fields.add(field, Terminal.brief(value, VALUE_CHARACTERS));
      }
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
