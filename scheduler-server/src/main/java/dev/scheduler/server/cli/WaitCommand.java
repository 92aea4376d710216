package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.model.record.Durations;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "wait",
    sortOptions = false,
    description = {
      "Waits until a task is final, and prints its result.",
      "The status is 1 unless it succeeded."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler wait report-7 --timeout 10m",
      "  scheduler wait \"$(scheduler submit --type report)\""
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WaitCommand implements Runnable {
  /** Short enough for the idle limits of most proxies. */
  private static final long LONGEST_HOLD_MS = 25_000;

  private static final Set<String> FINAL = Set.of("succeeded", "dead", "cancelled", "expired");

  @Spec CommandSpec spec;
  @Mixin OneTask which;

  @Option(names = "--timeout", paramLabel = "DURATION", description = "Default: none.")
  @Nullable String timeout;

  @Option(names = "--json", description = "Prints the whole task.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    long leftMs = timeoutMs();
    Service service = options.service();
    JsonObject task;
    do {
      long beganNanos = System.nanoTime();
      long waitMs = Math.min(leftMs, LONGEST_HOLD_MS);
      String target = which.route().with("wait", waitMs + "ms").request("GET", "").target();
      task = service.call(Request.held(target, Duration.ofMillis(waitMs)), Service.LONG_PATIENCE);
      leftMs -= TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - beganNanos);
    } while (leftMs > 0 && !FINAL.contains(task.text("state")));
    String state = task.text("state");
    if (json) {
      spec.commandLine().getOut().println(task.json());
    } else if (state.equals("succeeded") && task.text("redacted").equals("true")) {
      spec.commandLine().getErr().println("It succeeded; its result is hidden from viewers.");
    } else if (state.equals("succeeded") && !task.json("result").isEmpty()) {
      spec.commandLine().getOut().println(task.json("result"));
    }
    if (!state.equals("succeeded")) {
      String error = task.text("error");
      throw new CommandFailure(
          Terminal.escape(
              which.id
                  + (FINAL.contains(state) ? " is " : " is still ")
                  + state
                  + (error.isEmpty() ? "" : ": " + error)));
    }
  }

  private long timeoutMs() {
    try {
      return timeout == null ? Long.MAX_VALUE : Durations.parseMs(timeout);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), "--timeout: " + e.getMessage(), e);
    }
  }
}
