package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "list",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Lists tasks: open ones by when they are due, final ones newest first.",
      "A list may trail by 10 s."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler list --state dead --pool pdf",
      "  scheduler list --late-by 5m",
      "  scheduler list --tenant acme --all --json | jq -r '.tasks[].id'"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ListCommand implements Runnable {
  private static final int PAGE_TASKS = 1_000;
  private static final int ERROR_CHARACTERS = 60;

  @Spec CommandSpec spec;

  @Mixin TaskFilter filter;

  @Option(names = "--limit", paramLabel = "N", description = "At most so many. Default: 100.")
  long limit = 100;

  @Option(names = "--all", description = "No limit.")
  boolean all;

  @Option(
      names = "--cursor",
      paramLabel = "TEXT",
      description = "Goes on from the cursor that --json gave.")
  @Nullable String cursor;

  @Option(names = "--json", description = "Prints {\"tasks\":[...],\"cursor\":...}.")
  boolean json;

  @Mixin ServiceOptions options;

  private final Table table =
      Table.headed("ID", "STATE", "TYPE", "TENANT", "POOL", "KEY", "RUN AT", "ATTEMPTS", "ERROR");
  private long listed;

  @Override
  public void run() {
    if (limit < 1) {
      throw new ParameterException(spec.commandLine(), "--limit must be at least 1; or give --all");
    }
    long wanted = all ? Long.MAX_VALUE : limit;
    Map<String, String> parameters = filter.parameters();
    Service service = options.service();
    PrintWriter out = spec.commandLine().getOut();
    String next = cursor == null ? "" : cursor;
    JsonObject page;
    boolean stale = false;
    // A page may be short or empty and still have a cursor. An error on the output means that its
    // reader has gone.
    do {
      parameters.put("limit", Long.toString(Math.min(PAGE_TASKS, wanted - listed)));
      if (!next.isEmpty()) {
        parameters.put("cursor", next);
      }
      page = service.call(Request.of("GET", "/v1/tasks" + Request.query(parameters)));
      page.objects("tasks").forEach(task -> add(task, out));
      next = page.text("cursor");
      stale |= page.text("stale").equals("true");
    } while (!next.isEmpty() && listed < wanted && !out.checkError());

    if (json) {
      out.append(listed == 0 ? "{\"tasks\":[" : "").append("],\"cursor\":");
      out.println((next.isEmpty() ? "null" : page.json("cursor")) + "}");
    } else if (listed == 0) {
      spec.commandLine().getErr().println("No tasks match.");
    } else {
      table.print(out);
      if (!next.isEmpty() && listed >= wanted) {
        spec.commandLine().getErr().println("There may be more; raise --limit, or give --all.");
      }
    }
    if (stale) {
      spec.commandLine().getErr().println("The service is behind Kafka; this list may trail.");
    }
  }

  private void add(JsonObject task, PrintWriter out) {
    listed++;
    if (json) {
      out.append(listed == 1 ? "{\"tasks\":[" : ",\n").append(task.json());
      return;
    }
    table.add(
        task.text("id"),
        task.text("state"),
        task.text("type"),
        task.text("tenant"),
        task.text("pool"),
        task.text("orderingKey"),
        task.text("runAt"),
        task.text("attempts"),
        Terminal.brief(task.text("error"), ERROR_CHARACTERS));
    if (listed % PAGE_TASKS == 0) {
      table.print(out);
    }
  }
}
