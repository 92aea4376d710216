package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import picocli.CommandLine.Command;

@Command(
    name = "retry",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Retries one task, or all that match a filter.",
      "A waiting task falls due now. A dead, cancelled or expired one starts over."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler retry report-7",
      "  scheduler retry --state dead --pool pdf --dry-run",
      "  scheduler retry --state dead,expired --from 2030-01-15T08:00Z"
    })
final class RetryCommand extends ActionCommand {
  @Override
  Request request(TaskRoute route) {
    return route.request("POST", "/retry");
  }

  @Override
  String outcome(JsonObject task) {
    return "is retried, and now " + task.text("state");
  }

  @Override
  String done() {
    return "retried";
  }
}
