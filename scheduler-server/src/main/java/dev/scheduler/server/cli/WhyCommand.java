package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.model.cron.Zones;
import dev.scheduler.core.model.record.Durations;
import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.record.Times;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "why",
    sortOptions = false,
    customSynopsis = {
      "scheduler why [OPTIONS] ID",
      "       scheduler why [OPTIONS] --tenant NAME [--type TYPE] --at WHEN"
    },
    description = {
      "Says what a task waits for, and what to do.",
      "With no id, says what became of a tenant's work that was due around a time."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler why report-7",
      "  scheduler why --tenant acme --type export --at 09:00 --zone Europe/Berlin"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WhyCommand implements Runnable {
  @Spec CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "ID", description = "The task's id.")
  @Nullable String id;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Its tenant, or with an id, * to search all. Default: default.")
  @Nullable String tenant;

  @Option(
      names = "--ordering-key",
      paramLabel = "KEY",
      description = "Picks among tasks with one id; '' is the one with no key.")
  @Nullable String orderingKey;

  @Option(names = "--stale", description = "Reads what is stored, even while Kafka is away.")
  boolean stale;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "With no id: only work of this type.")
  String type = "";

  @Option(
      names = "--at",
      paramLabel = "WHEN",
      description =
          "With no id: such as 09:00, 'yesterday 17:30', '3h ago' or a whole time. Default: now.")
  @Nullable String at;

  @Option(
      names = "--within",
      paramLabel = "DURATION",
      description = "How far from that time to look, on each side. Default: 1h.")
  String within = "1h";

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "That of a time with no offset. Default: this machine's.")
  @Nullable String zone;

  @Option(names = "--json", description = "Prints JSON.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    boolean rough = at != null || !type.isEmpty();
    if (id == null ? !rough && tenant == null : rough) {
      throw new ParameterException(
          spec.commandLine(), "give a task's ID, or else --tenant with --type and --at");
    }
    if (id == null) {
      search(spec.commandLine().getOut());
    } else {
      explain(id, spec.commandLine().getOut());
    }
  }

  private void explain(String task, PrintWriter out) {
    TaskRoute route = new TaskRoute(spec, task, tenant, orderingKey);
    if (stale) {
      route.allowStale();
    }
    JsonObject why = options.service().call(route.request("GET", "/why"));
    out.println(
        json ? why.json() : why.text("reason") + ": " + Terminal.escape(why.text("message")));
  }

  private void search(PrintWriter out) {
    String whose =
        read("--tenant", () -> Names.checkName("tenant", requireNonNullElse(tenant, "default")));
    ZoneId where = read("--zone", () -> zone == null ? ZoneId.systemDefault() : Zones.parse(zone));
    long atMs =
        read("--at", () -> RoughTime.parse(requireNonNullElse(at, "now"), ZonedDateTime.now(where)))
            .toEpochMilli();
    long withinMs = read("--within", () -> Durations.parseMs(within));
    Whereabouts found =
        new Whereabouts(
            options.service(),
            whose,
            type,
            Math.max(0, atMs - withinMs),
            Math.min(Times.MAX_MS - 1, atMs + withinMs));
    found.search();
    if (json) {
      out.println(new String(JsonObject.write(body -> write(found, body)), UTF_8));
      return;
    }
    out.println(
        Terminal.escape(
            "Tenant %s%s, due within %s of %s:"
                .formatted(
                    whose, type.isEmpty() ? "" : ", type " + type, within, Times.format(atMs))));
    Table table = new Table(4);
    found.facts.forEach(fact -> table.add(fact.at(), fact.subject(), fact.fate(), fact.detail()));
    table.print(out);
    if (found.facts.stream().noneMatch(fact -> fact.subject().startsWith("task "))) {
      out.println("No task was due then, or none is kept any more.");
    }
    found.remarks.forEach(remark -> out.println(Terminal.escape(remark)));
  }

  private static void write(Whereabouts found, JsonGenerator body) throws IOException {
    body.writeArrayFieldStart("facts");
    for (Whereabouts.Fact fact : found.facts) {
      body.writeStartObject();
      body.writeStringField("at", fact.at());
      body.writeStringField("subject", fact.subject());
      body.writeStringField("fate", fact.fate());
      body.writeStringField("detail", fact.detail());
      body.writeEndObject();
    }
    body.writeEndArray();
    body.writeFieldName("remarks");
    body.writeArray(found.remarks.toArray(String[]::new), 0, found.remarks.size());
  }

  private <T> T read(String flag, Supplier<T> value) {
    try {
      return value.get();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), flag + ": " + e.getMessage(), e);
    }
  }
}
