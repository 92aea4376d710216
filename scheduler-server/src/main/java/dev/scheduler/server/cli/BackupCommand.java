package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "backup",
    sortOptions = false,
    description = {
      "Holds the keyspace still while a command copies it. Tasks go on running.",
      "It fails unless the command succeeds and the hold lasts throughout."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler backup --exec 'nodetool snapshot -t nightly scheduler'"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class BackupCommand implements Callable<Integer> {
  private static final String PATH = "/v1/backup/hold";

  @Spec CommandSpec spec;

  @Option(
      names = "--exec",
      required = true,
      paramLabel = "CMD",
      description = "Makes the copy. It runs through sh -c.")
  String command;

  @Option(
      names = "--for",
      paramLabel = "DURATION",
      defaultValue = "15m",
      description = "The longest that the hold lasts. Default and limit: ${DEFAULT-VALUE}.")
  String length;

  @Mixin ServiceOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Service service = options.service();

    byte[] body =
        JsonObject.write(
            json -> {
              json.writeStringField("for", length);
              json.writeStringField("name", UUID.randomUUID().toString());
            });
    JsonObject hold =
        service.call(Request.post(PATH, body, Duration.ofSeconds(45)), Service.LONG_PATIENCE);
    Request end = Request.of("DELETE", PATH + Service.query("id", hold.text("id")));
    // A hold that is left would keep the next backup out until its time is up.
    Thread interrupted = new Thread(() -> endUnchecked(service, end));
    Runtime.getRuntime().addShutdownHook(interrupted);
    spec.commandLine().getErr().println("Holding until " + hold.text("until") + " at the latest");

    ProcessBuilder copy = new ProcessBuilder("sh", "-c", command).inheritIO();
    copy.environment().remove("SCHEDULER_TOKEN");
    int status = copy.start().waitFor();
    if (status != 0) {
      throw new CommandFailure(
          "the command ended with status " + status + ", so there is no backup");
    }
    service.call(end, Service.LONG_PATIENCE);
    Runtime.getRuntime().removeShutdownHook(interrupted);
    spec.commandLine()
        .getOut()
        .println("The hold lasted throughout, so the copy is safe to restore.");
    return ExitCode.OK;
  }

  private static void endUnchecked(Service service, Request end) {
    try {
      service.call(end);
    } catch (CommandFailure lapsedOrAway) {
      // The backup has failed already, and a hold ends by itself.
    }
  }
}
