package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.client.transport.Request;
import dev.scheduler.core.model.record.Names;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "apply",
    sortOptions = false,
    description = {
      "Makes pools, tenants and schedules match files of JSON or YAML, and prints each difference.",
      "It removes what this owner has applied before and the files now lack, and nothing else. If anything is wrong, nothing changes."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  scheduler apply settings/*.yaml --owner platform --dry-run"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ApplyCommand implements Runnable {
  private static final int VALUE_CHARACTERS = 200;

  @Spec CommandSpec spec;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "With pools, tenants and schedules. - is standard input.")
  List<String> files;

  @Option(
      names = "--owner",
      required = true,
      paramLabel = "NAME",
      description = "Names this set of files. Give all of them each time.")
  String owner;

  @Option(names = "--dry-run", description = "Only shows what would change.")
  boolean dryRun;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    try {
      Names.checkName("--owner", owner);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), e.getMessage(), e);
    }
    Service service = options.service();
    List<ApplyPlan.Change> changes = plan(service);
    PrintWriter out = spec.commandLine().getOut();
    for (ApplyPlan.Change change : changes) {
      if (!dryRun) {
        make(service, change);
      }
      if (!change.effect().isEmpty()) {
        out.println(
            Terminal.escape(
                change.resource() + ": " + (dryRun ? "would be " : "") + change.effect()));
      }
      change
          .differences()
          .forEach(
              one ->
                  out.println(
                      Terminal.escape(
                          "  "
                              + one.field()
                              + ": "
                              + shown(one.from())
                              + " -> "
                              + shown(one.to()))));
    }
    if (changes.stream().allMatch(change -> change.effect().isEmpty())) {
      out.println("The service matches the files.");
    }
  }

  private List<ApplyPlan.Change> plan(Service service) {
    try {
      Wishes wishes = new Wishes();
      files.stream()
          .distinct()
          .forEach(file -> SettingsFile.read(file).forEach(document -> wishes.add(file, document)));
      return new ApplyPlan(service, owner, wishes).changes;
    } catch (CommandFailure e) {
      throw new CommandFailure(e.getMessage() + "; nothing was changed", e);
    }
  }

  private static void make(Service service, ApplyPlan.Change change) {
    String target = change.resource().target(false);
    try {
      if (change.body().isEmpty()) {
        var unused = service.find(Request.of("DELETE", target));
      } else {
        service.send("PUT", target, change.body().getBytes(UTF_8));
      }
    } catch (CommandFailure e) {
      throw new CommandFailure(
          Terminal.escape(change.resource() + ": ") + e.getMessage() + "; apply the files again",
          e);
    }
  }

  private static String shown(String json) {
    return json.isEmpty() ? "(none)" : Terminal.brief(json, VALUE_CHARACTERS);
  }
}
