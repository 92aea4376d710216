package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "events",
    sortOptions = false,
    description = "Shows the service's timeline, oldest first.",
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler events", "  scheduler events --since 15m"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EventsCommand implements Runnable {
  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "A time, or a duration such as 15m.")
  String since = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The newest so many, up to 1000. Default: 50.")
  int limit = 50;

  @Option(names = "--json", description = "Prints the service's reply.")
  boolean json;

  @Mixin ServiceOptions options;

  @Spec CommandSpec spec;

  @Override
  public void run() {
    JsonObject page =
        options
            .service()
            .call(
                Request.of(
                    "GET",
                    "/v1/events"
                        + Request.query(Map.of("since", since, "limit", String.valueOf(limit)))));
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(page.json());
      return;
    }
    List<JsonObject> events = page.objects("events");
    Table table = Table.headed("AT", "INSTANCE", "KIND", "SUBJECT", "DETAIL");
    for (int index = events.size() - 1; index >= 0; index--) {
      table.add(
          Stream.of("at", "instance", "kind", "subject", "detail")
              .map(events.get(index)::text)
              .toArray(String[]::new));
    }
    if (events.isEmpty()) {
      spec.commandLine().getErr().println("Nothing has happened in that time.");
    } else {
      table.print(out);
    }
    if (page.text("stale").equals("true")) {
      spec.commandLine()
          .getErr()
          .println("Cassandra did not answer, so these are only those that the instances hold.");
    }
  }
}
