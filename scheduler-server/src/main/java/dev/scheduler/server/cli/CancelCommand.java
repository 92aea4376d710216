package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import picocli.CommandLine.Command;

@Command(
    name = "cancel",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Cancels one task, or all that match a filter.",
      "The worker of a running task is told to stop it."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler cancel report-7 --tenant acme",
      "  scheduler cancel --state scheduled --type newsletter --dry-run",
      "  scheduler cancel --pool pdf --late-by 1d"
    })
final class CancelCommand extends ActionCommand {
  @Override
  Request request(TaskRoute route) {
    return route.request("DELETE", "");
  }

  @Override
  String outcome(JsonObject task) {
    return task.text("state").equals("running")
        ? "is running; its worker is told to stop, and it ends cancelled unless it succeeds"
        : "is " + task.text("state");
  }

  @Override
  String done() {
    return "cancelled";
  }
}
