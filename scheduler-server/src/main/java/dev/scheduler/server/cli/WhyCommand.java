package dev.scheduler.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "why",
    sortOptions = false,
    description = "Says what a task waits for, and what to do.",
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler why report-7"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WhyCommand implements Runnable {
  @Mixin OneTask which;

  @Option(names = "--json", description = "Prints the service's reply.")
  boolean json;

  @Mixin ServiceOptions options;

  @Spec CommandSpec spec;

  @Override
  public void run() {
    JsonObject why = options.service().call(which.get("/why"));
    spec.commandLine()
        .getOut()
        .println(
            json ? why.json() : why.text("reason") + ": " + Terminal.escape(why.text("message")));
  }
}
