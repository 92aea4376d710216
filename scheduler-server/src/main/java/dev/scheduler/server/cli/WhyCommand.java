package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "why",
    sortOptions = false,
    description = "Says what a task waits for, and what to do.",
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler why report-7"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WhyCommand extends ReplyCommand {
  @Mixin OneTask which;

  @Override
  Request request() {
    return which.get("/why");
  }

  @Override
  void print(JsonObject why, PrintWriter out) {
    out.println(why.text("reason") + ": " + Terminal.escape(why.text("message")));
  }
}
