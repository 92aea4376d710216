package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.diagnosis.Words;
import dev.scheduler.core.model.record.Names;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "tenants",
    description = "Lists the tenants, shows one, changes its settings, or erases it.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  scheduler tenants",
      "  scheduler tenants set acme maxOpen=100000 submitRate=100/s pools=pdf,mail",
      "  scheduler tenants set '*' maxOpen=1000000      (the default for all)",
      "  scheduler tenants set acme maxOpen=            (puts the default back)",
      "  scheduler tenants block acme",
      "  scheduler tenants erase acme"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TenantsCommand implements Runnable {
  enum Verb {
    LIST,
    SHOW,
    SET,
    PAUSE,
    RESUME,
    BLOCK,
    UNBLOCK,
    ERASE
  }

  @Spec CommandSpec spec;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "ACTION",
      description = "list (the default), show, set, pause, resume, block, unblock or erase.")
  Verb verb = Verb.LIST;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TENANT",
      description = "Its name, or * for the defaults.")
  String tenant = "";

  @Parameters(
      index = "2..*",
      paramLabel = "KEY=VALUE",
      description = "For set. No value puts the default back.")
  List<String> assignments = new ArrayList<>();

  @Option(
      names = "--confirm",
      paramLabel = "TENANT",
      description = "For erase: the name again, so that it is not asked for.")
  @Nullable String confirm;

  @Option(names = "--json", description = "Prints JSON.")
  boolean json;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    require(
        tenant.isEmpty() == (verb == Verb.LIST),
        tenant.isEmpty() ? "name the tenant" : "list takes no tenant; use show");
    require(
        assignments.isEmpty() != (verb == Verb.SET),
        verb == Verb.SET ? "give at least one KEY=VALUE" : "only set takes KEY=VALUE");
    require(confirm == null || verb == Verb.ERASE, "only erase takes --confirm");
    Service service = options.service();
    String target = "/v1/tenants/" + Request.segment(tenant);
    List<JsonObject> tenants = new ArrayList<>();
    switch (verb) {
      case LIST -> service.each("/v1/tenants?limit=1000", "tenants", tenants::add);
      case SHOW -> tenants.add(service.call(Request.of("GET", target)));
      case SET -> tenants.add(service.send("POST", target, patch(assignments)));
      case PAUSE -> tenants.add(service.send("POST", target, patch(List.of("paused=true"))));
      case BLOCK -> tenants.add(service.send("POST", target, patch(List.of("blocked=true"))));
      case RESUME -> tenants.add(turnOff(service, target, "paused"));
      case UNBLOCK -> tenants.add(turnOff(service, target, "blocked"));
      case ERASE -> tenants.add(erase(service, target));
    }
    print(tenants, spec.commandLine().getOut());
  }

  /**
   * A stored false exempts the tenant from the defaults for good, so a later pause of all tenants
   * would miss it. It is stored only against a default that is on, and to open an erased tenant.
   */
  private JsonObject turnOff(Service service, String target, String setting) {
    boolean reopens =
        setting.equals("blocked")
            && !service.call(Request.of("GET", target)).json("erasure").isEmpty();
    if (!reopens) {
      JsonObject cleared = service.send("POST", target, patch(List.of(setting + "=")));
      if (cleared.text(setting).equals("false")) {
        return cleared;
      }
    }
    return service.send("POST", target, patch(List.of(setting + "=false")));
  }

  private JsonObject erase(Service service, String target) {
    if (!tenant.equals(confirm != null ? confirm : ask(service.call(Request.of("GET", target))))) {
      throw new CommandFailure(
          "the name was not given again, so nothing is erased; a script gives it with --confirm");
    }
    return service.call(Request.of("DELETE", target));
  }

  private String ask(JsonObject shown) {
    PrintWriter err = spec.commandLine().getErr();
    err.printf(
        "This deletes all of tenant %s for good, its %s included.%nType its name to go on: ",
        shown.text("name"), Words.count(shown.number("open"), "open task"));
    err.flush();
    try {
      return requireNonNullElse(
              new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "")
          .strip();
    } catch (IOException e) {
      throw new CommandFailure("cannot read the answer: " + e.getMessage(), e);
    }
  }

  private byte[] patch(List<String> changes) {
    return JsonObject.write(
        out -> {
          for (String change : changes) {
            int equals = change.indexOf('=');
            require(equals > 0, Names.quote(change) + " is not KEY=VALUE");
            out.writeStringField(change.substring(0, equals), change.substring(equals + 1));
          }
        });
  }

  private void print(List<JsonObject> tenants, PrintWriter out) {
    if (json) {
      out.println(
          verb != Verb.LIST
              ? tenants.get(0).json()
              : tenants.stream()
                  .map(JsonObject::json)
                  .collect(Collectors.joining(",\n", "{\"tenants\":[", "]}")));
      return;
    } else if (tenants.isEmpty()) {
      spec.commandLine().getErr().println("No tenant has open tasks or settings.");
      return;
    }
    Table table =
        Table.headed(
            "TENANT", "STATE", "OPEN", "READY", "RUNNING", "MAX OPEN", "SUBMIT RATE", "POOLS");
    for (JsonObject one : tenants) {
      table.add(
          one.text("name"),
          state(one),
          one.text("open"),
          one.text("ready"),
          one.text("running"),
          one.text("maxOpen"),
          one.text("submitRate"),
          one.text("pools").equals("[]") ? "(none)" : String.join(",", one.texts("pools")));
    }
    table.print(out);
    if (verb != Verb.LIST
        && !tenants.get(0).json("erasure").isEmpty()
        && tenants.get(0).object("erasure").names().contains("topicsClearAt")) {
      String clearAt = tenants.get(0).object("erasure").text("topicsClearAt");
      out.println(
          clearAt.isEmpty()
              ? "Kafka keeps its records for ever, by the topics' settings."
              : "Kafka keeps its records until " + clearAt + " at the latest.");
    }
  }

  private static String state(JsonObject tenant) {
    if (!tenant.json("erasure").isEmpty()) {
      return tenant.object("erasure").text("state").equals("done") ? "erased" : "being erased";
    }
    String state =
        Stream.of("blocked", "paused")
            .filter(flag -> tenant.text(flag).equals("true"))
            .collect(Collectors.joining(", "));
    return state.isEmpty() ? "active" : state;
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(spec.commandLine(), otherwise);
    }
  }
}
