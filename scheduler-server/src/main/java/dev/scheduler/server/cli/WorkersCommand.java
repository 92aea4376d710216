package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "workers",
    description = "Lists the workers, or drains one.",
    subcommands = WorkersCommand.Drain.class,
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler workers --pool pdf", "  scheduler workers drain host-1-4711"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WorkersCommand implements Runnable {
  @Spec CommandSpec spec;

  @Option(names = "--pool", paramLabel = "POOL", description = "Only this pool's.")
  String pool = "";

  @Option(names = "--all", description = "Also the last that left or were lost.")
  boolean all;

  @Option(names = "--json", description = "Prints {\"workers\":[...]}.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    Service service = options.service();
    List<JsonObject> workers = new ArrayList<>();
    String cursor = "";
    do {
      Map<String, String> query =
          Map.of(
              "pool",
              pool,
              "state",
              all ? "active,draining,left,lost" : "",
              "limit",
              "1000",
              "cursor",
              cursor);
      JsonObject page = service.call(Request.of("GET", "/v1/workers" + Request.query(query)));
      workers.addAll(page.objects("workers"));
      cursor = page.text("cursor");
    } while (!cursor.isEmpty());
    print(spec.commandLine(), workers, json);
  }

  private static void print(CommandLine command, List<JsonObject> workers, boolean json) {
    if (json) {
      command
          .getOut()
          .println(
              workers.stream()
                  .map(JsonObject::json)
                  .collect(Collectors.joining(",\n", "{\"workers\":[", "]}")));
    } else if (workers.isEmpty()) {
      command.getErr().println("No workers.");
    } else {
      Table table = Table.headed("WORKER", "POOL", "STATE", "SLOTS", "RUNNING", "SINCE");
      workers.forEach(
          worker ->
              table.add(
                  Stream.of("name", "pool", "state", "slots", "running", "since")
                      .map(worker::text)
                      .toArray(String[]::new)));
      table.print(command.getOut());
    }
  }

  @Command(
      name = "drain",
      description = "Gives a worker no more tasks, and tells it to finish what it holds and exit.")
  @SuppressWarnings("NullAway.Init") // picocli sets the fields.
  static final class Drain implements Runnable {
    @Spec CommandSpec spec;

    @ParentCommand WorkersCommand parent;

    @Parameters(paramLabel = "NAME", description = "The worker, as 'scheduler workers' lists it.")
    String name;

    @Option(names = "--json", description = "Prints {\"workers\":[...]}.")
    boolean json;

    @Mixin ServiceOptions options;

    @Override
    public void run() {
      Service service = options.or(parent.options).service();
      JsonObject reply =
          service.call(Request.of("POST", "/v1/workers/" + Request.segment(name) + "/drain"));
      print(spec.commandLine(), reply.objects("workers"), json || parent.json);
    }
  }
}
