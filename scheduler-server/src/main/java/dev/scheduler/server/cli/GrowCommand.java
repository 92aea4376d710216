package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "grow",
    sortOptions = false,
    description = {
      "Doubles the partitions, once or more, while the service runs. It cannot be undone.",
      "The service does the work, and goes on if this command is stopped."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler cluster grow --partitions 64"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GrowCommand implements Callable<Integer> {
  private static final String PATH = "/v1/cluster/growth";
  private static final long LOOK_EVERY_MS = 500;

  @Spec CommandSpec spec;

  @Option(
      names = "--partitions",
      required = true,
      paramLabel = "N",
      description = "The present count times 2, 4, 8 and so on.")
  int partitions;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "How many stored tasks it goes through in a second. Default: 4000.")
  @Nullable Integer rate;

  @Option(
      names = "--settle",
      paramLabel = "DURATION",
      description =
          "The longest that it waits for producers that hash by the old count. Default: 5m10s.")
  @Nullable String settle;

  @Option(names = "--no-wait", description = "Returns once the growth is ordered.")
  boolean noWait;

  @Mixin ServiceOptions options;

  @Override
  public Integer call() throws InterruptedException {
    Service service = options.service();
    byte[] body =
        JsonObject.write(
            json -> {
              json.writeNumberField("partitions", partitions);
              if (rate != null) {
                json.writeNumberField("rate", rate);
              }
              json.writeStringField("settle", settle);
            });
    JsonObject growth = service.call(Request.post(PATH, body, Duration.ofSeconds(20)));
    String shown = "";
    while (growth.number("partitions") < partitions || !growth.text("stage").equals("steady")) {
      String line = describe(growth);
      if (!line.equals(shown)) {
        spec.commandLine().getErr().println(line);
        shown = line;
      }
      if (noWait) {
        return ExitCode.OK;
      }
      Thread.sleep(LOOK_EVERY_MS);
      growth = look(service);
    }
    spec.commandLine()
        .getOut()
        .println("The service has " + growth.number("partitions") + " partitions.");
    return ExitCode.OK;
  }

  /** One line on a growth that is under way. */
  private static String describe(JsonObject growth) {
    long count = growth.number("partitions");
    String stage = growth.text("stage");
    long to = stage.equals("splitting") || stage.equals("tidying") ? count : 2 * count;
    String work =
        switch (stage) {
          case "copying" -> "copying the tasks that move";
          case "tidying" -> "deleting their old rows";
          default -> "changing their homes";
        };
    String state =
        switch (growth.text("waitingFor")) {
          case "tasks" -> ", " + growth.number("percent") + "%";
          case "backup" -> ", paused by a backup";
          case "producers" ->
              ", done; waiting for producers that still hash by %d, until %s at most (--settle shortens that)"
                  .formatted(count, growth.text("settledAt"));
          default -> "; waiting for all instances to answer, and all partitions to keep up";
        };
    return "From %d to %d partitions: %s%s".formatted(to / 2, to, work, state);
  }

  private static JsonObject look(Service service) {
    try {
      return service.call(Request.of("GET", PATH), Service.LONG_PATIENCE);
    } catch (CommandFailure e) {
      throw new CommandFailure(
          e.getMessage() + "; the growth goes on, and the same command shows it again");
    }
  }
}
