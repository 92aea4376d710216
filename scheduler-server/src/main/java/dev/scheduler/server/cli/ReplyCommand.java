package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import java.io.PrintWriter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command that makes one call, and prints the reply for a person or else as it came. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class ReplyCommand implements Runnable {
  @Spec CommandSpec spec;

  @Option(names = "--json", description = "Prints the service's reply, whole.")
  boolean json;

  @Mixin ServiceOptions options;

  abstract Request request();

  /** Prints the reply for a person. */
  abstract void print(JsonObject reply, PrintWriter out);

  @Override
  public final void run() {
    JsonObject reply = options.service().call(request());
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(reply.json());
    } else {
      print(reply, out);
    }
  }

  /** Tells the person something on standard error, where it does not mix with the reply. */
  final void remark(String sentence) {
    spec.commandLine().getErr().println(sentence);
  }
}
