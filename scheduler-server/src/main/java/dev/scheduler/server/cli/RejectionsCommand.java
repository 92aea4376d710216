package dev.scheduler.server.cli;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.diagnosis.Words;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "rejections",
    sortOptions = false,
    description = "Lists the records in Kafka that made no task, or sends a tenant's again.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler rejections --tenant acme",
      "  scheduler rejections resend --tenant acme --since 2h --dry-run"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RejectionsCommand implements Runnable {
  private static final int VALUE_CHARACTERS = 60;

  enum Verb {
    LIST,
    RESEND
  }

  @Spec CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "list|resend", description = "Default: list.")
  Verb verb = Verb.LIST;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Only this tenant's. resend needs it.")
  String tenant = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "For list: the newest so many, up to 1000. Default: 50.")
  int limit = 50;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "For resend: a time, or a duration such as 2h. Default: all that Kafka has.")
  String since = "";

  @Option(names = "--dry-run", description = "For resend: only counts.")
  boolean dryRun;

  @Option(names = "--json", description = "Prints JSON.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    if (verb == Verb.RESEND ? tenant.isEmpty() : dryRun || !since.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(),
          verb == Verb.RESEND
              ? "resend needs --tenant"
              : "only resend takes --since and --dry-run");
    }
    if (verb == Verb.RESEND) {
      resend(options.service(), spec.commandLine().getOut());
    } else {
      list(options.service(), spec.commandLine().getOut());
    }
  }

  private void list(Service service, PrintWriter out) {
    List<JsonObject> found = new ArrayList<>();
    String cursor = "";
    do {
      JsonObject page =
          service.call(
              Request.of(
                  "GET",
                  "/v1/rejections"
                      + Service.query(
                          "tenant",
                          tenant,
                          "limit",
                          String.valueOf(limit - found.size()),
                          "cursor",
                          cursor)));
      found.addAll(page.objects("rejections"));
      cursor = page.text("cursor");
    } while (!cursor.isEmpty() && found.size() < limit);
    if (json) {
      out.println(
          found.stream()
              .map(JsonObject::json)
              .collect(Collectors.joining(",\n", "{\"rejections\":[", "]}")));
    } else if (found.isEmpty()) {
      spec.commandLine().getErr().println("No record has been rejected.");
    } else {
      Table table = Table.headed("AT", "TENANT", "REASON", "RECORD");
      found.forEach(
          one ->
              table.add(
                  one.text("at"),
                  one.text("tenant"),
                  one.text("reason"),
                  Terminal.brief(one.text("value"), VALUE_CHARACTERS)));
      table.print(out);
    }
    if (!cursor.isEmpty()) {
      spec.commandLine().getErr().println("There may be older ones; raise --limit.");
    }
  }

  private void resend(Service service, PrintWriter out) {
    long sent = 0;
    long invalid = 0;
    String cursor = "";
    try {
      do {
        String from = cursor;
        JsonObject page =
            service.send(
                "POST",
                "/v1/rejections/resend",
                JsonObject.write(
                    body -> {
                      body.writeStringField("tenant", tenant);
                      body.writeStringField("since", since);
                      body.writeBooleanField("dryRun", dryRun);
                      body.writeStringField("cursor", from.isEmpty() ? null : from);
                    }));
        sent += page.number("count");
        invalid += page.number("invalid");
        cursor = page.text("cursor");
      } while (!cursor.isEmpty());
    } finally {
      // What was done before a failure is shown too.
      out.println(
          json
              ? "{\"count\":" + sent + ",\"invalid\":" + invalid + "}"
              : (dryRun ? "Would send " : "Sent ")
                  + Words.count(sent, "record")
                  + " again."
                  + (invalid == 0
                      ? ""
                      : " Left out, as invalid or for a forbidden pool: " + invalid + "."));
    }
  }
}
