package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    sortOptions = false,
    description = "Names what is wrong with the service, and what to do. Exits 1 if anything is.",
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler doctor", "  scheduler doctor --threads"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
  @Option(
      names = "--threads",
      description = "Adds each instance's busiest threads, with their stacks.")
  boolean threads;

  @Option(names = "--json", description = "Prints the service's reply.")
  boolean json;

  @Mixin ServiceOptions options;

  @Spec CommandSpec spec;

  @Override
  public Integer call() {
    Service service = options.service();
    JsonObject diagnosis = service.call(Request.of("GET", "/v1/diagnosis"));
    JsonObject busiest = threads ? service.call(Request.of("GET", "/v1/threads")) : null;
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(diagnosis.json());
      Optional.ofNullable(busiest).map(JsonObject::json).ifPresent(out::println);
    } else {
      print(diagnosis, out);
      Optional.ofNullable(busiest)
          .ifPresent(all -> all.objects("threads").forEach(thread -> printThread(thread, out)));
    }
    return diagnosis.text("status").equals("ok") ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static void print(JsonObject diagnosis, PrintWriter out) {
    out.println(diagnosis.text("status") + ": " + Terminal.escape(diagnosis.text("summary")));
    for (JsonObject finding : diagnosis.objects("findings")) {
      out.println();
      out.println(Terminal.escape(finding.text("cause") + ": " + finding.text("subject")));
      out.println("  " + Terminal.escape(finding.text("evidence")));
      out.println("  " + Terminal.escape(finding.text("advice")));
    }
  }

  private static void printThread(JsonObject thread, PrintWriter out) {
    out.println();
    out.println(
        Terminal.escape(
            "%s  %s%% of a core  %s  %s"
                .formatted(
                    thread.text("instance"),
                    thread.text("cpuPercent"),
                    thread.text("name"),
                    thread.text("state"))));
    thread.texts("stack").forEach(frame -> out.println("    at " + Terminal.escape(frame)));
  }
}
