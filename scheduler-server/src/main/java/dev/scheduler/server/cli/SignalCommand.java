package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.model.record.InvalidRecordException;
import dev.scheduler.core.model.record.RecordParser;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "signal",
    sortOptions = false,
    description = {
      "Sends a signal to a task.",
      "It is kept if the task, or its wait, is yet to come. The first of each name counts."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler signal order-7 approve --payload '{\"by\":\"finance\"}'"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SignalCommand implements Runnable {
  @Spec CommandSpec spec;

  @Parameters(index = "0", paramLabel = "ID", description = "The task's id.")
  String id;

  @Parameters(index = "1", paramLabel = "SIGNAL", description = "The signal's name.")
  String signal;

  @Option(names = "--payload", paramLabel = "JSON", description = "Any JSON, for the handler.")
  @Nullable String payload;

  @Option(names = "--tenant", paramLabel = "NAME", description = "Its tenant. Default: default.")
  @Nullable String tenant;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Default: that of the task with this id, if there is one.")
  @Nullable String orderingKey;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    record(orderingKey);
    Service service = options.service();
    Optional<JsonObject> task =
        service.find(new TaskRoute(spec, id, tenant, orderingKey).request("GET", ""));
    service.call(
        Request.post(
            "/v1/tasks",
            record(task.map(found -> found.text("orderingKey")).orElse(orderingKey)),
            Duration.ofSeconds(20)));
    String fate = task.map(this::fate).orElse("there is no such task yet, so it is kept for one");
    spec.commandLine()
        .getOut()
        .println(Terminal.escape("Sent " + signal + " to " + id + "; " + fate + "."));
  }

  private String fate(JsonObject task) {
    if (!task.json("signals").isEmpty() && task.object("signals").names().contains(signal)) {
      return "it has had one of that name, which stands";
    }
    boolean awaited =
        !task.json("waiting").isEmpty() && task.object("waiting").texts("signals").contains(signal);
    return awaited
        ? "it was waiting for that"
        : "it is " + task.text("state") + " and does not wait for that now, so the signal is kept";
  }

  private byte[] record(@Nullable String key) {
    try {
      byte[] record =
          JsonObject.write(
              json -> {
                json.writeStringField("op", "signal");
                json.writeStringField("id", id);
                json.writeStringField("signal", signal);
                TaskFlags.optional(json, "tenant", tenant);
                TaskFlags.optional(json, "orderingKey", key);
                if (payload != null) {
                  json.writeFieldName("payload");
                  json.writeRawValue(TaskFlags.checked(payload));
                }
              });
      RecordParser.parse(record);
      return record;
    } catch (InvalidRecordException | IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
  }
}
