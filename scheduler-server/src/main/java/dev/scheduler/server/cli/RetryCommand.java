package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "retry",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Retries one task, or all that match a filter.",
      "A waiting task falls due now. A dead, cancelled or expired one starts over.",
      "If a filter with no --state matches tasks that are not due yet, it asks first."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler retry report-7",
      "  scheduler retry --state dead --pool pdf --dry-run",
      "  scheduler retry --state dead,expired --from 2030-01-15T08:00Z"
    })
final class RetryCommand extends ActionCommand {
  /** Every state that a retry applies to, except scheduled. */
  private static final String NOT_FUTURE = "ready,retrying,dead,cancelled,expired";

  @Option(names = "--yes", description = "Makes future tasks due now without asking.")
  boolean yes;

  @Option(names = "--fresh", description = "With an id: drops its steps, and makes new children.")
  boolean fresh;

  /** Gives the reader that an answer is typed into, if a person is there. */
  Supplier<Optional<Reader>> keyboard = Terminal::keyboard;

  /**
   * Someone who gives no state mostly means the failed tasks. Running next month's tasks today
   * cannot be undone, so it needs consent.
   */
  @Override
  List<Selection> approved(Map<String, String> parameters) {
    if (fresh) {
      throw new ParameterException(
          spec.commandLine(), "--fresh goes with an id, not with a filter");
    }
    // With lateBy and no state, the service takes only tasks that are due already.
    if (parameters.containsKey("state") || parameters.containsKey("lateBy")) {
      return super.approved(parameters);
    }
    Map<String, String> scheduled = withState(parameters, "scheduled");
    long future = count(scheduled);
    // Naming the states also spares a task that is scheduled between the count and the retry.
    Selection others = Selection.all(withState(parameters, NOT_FUTURE));
    if (future == 0) {
      return List.of(others);
    }
    String warning =
        "With no --state, this makes " + Progress.count(future, "future task") + " due now.";
    spec.commandLine().getErr().println(warning);
    if (yes || dryRun) {
      return super.approved(parameters);
    }
    ask();
    // More may have been scheduled while the question was open. The future ones go last, or they
    // would be counted again as ready.
    return List.of(others, new Selection(scheduled, future));
  }

  private void ask() {
    Optional<Reader> typed = keyboard.get();
    if (typed.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(),
          "nothing was retried; add --yes if you mean that, or a state such as --state dead");
    }
    spec.commandLine().getErr().append("Go on? [y/N] ").flush();
    try {
      String answer = new BufferedReader(typed.get()).readLine();
      if (answer == null || !answer.strip().matches("(?i)y|yes")) {
        throw new CommandFailure("nothing was retried; for the dead tasks only, add --state dead");
      }
    } catch (IOException e) {
      throw new CommandFailure("nothing was retried; cannot read the answer: " + e.getMessage(), e);
    }
  }

  private static Map<String, String> withState(Map<String, String> parameters, String state) {
    Map<String, String> narrowed = new LinkedHashMap<>(parameters);
    narrowed.put("state", state);
    return narrowed;
  }

  @Override
  Request request(TaskRoute route) {
    return (fresh ? route.with("fresh", "true") : route).request("POST", "/retry");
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
