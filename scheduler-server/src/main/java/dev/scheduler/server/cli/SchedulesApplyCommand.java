package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.model.record.Names;
import dev.scheduler.core.model.schedule.ScheduleKey;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "apply",
    description = {
      "Makes the schedules match a file.",
      "In each tenant that the file has, it deletes those that the file lacks. If any schedule is wrong, nothing changes.",
      "scheduler apply deletes only what it has applied itself, so prefer that."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SchedulesApplyCommand implements Runnable {
  @ParentCommand SchedulesCommand parent;

  @Parameters(
      paramLabel = "FILE",
      description = "JSON: schedules with their ids. - is standard input.")
  String file;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "The tenant of those that name none. It counts as one that the file has.")
  @Nullable String tenant;

  @Option(names = "--dry-run", description = "Only shows what would change.")
  boolean dryRun;

  @Option(names = "--keep-others", description = "Deletes nothing.")
  boolean keepOthers;

  @Mixin ServiceOptions options;

  @Override
  public void run() {
    List<ScheduleFile.Entry> entries =
        ScheduleFile.read(bytes(), requireNonNullElse(tenant, "default"));
    if (entries.isEmpty() && tenant == null) {
      throw new CommandFailure(
          "the file has no schedules; to delete all those of a tenant, give --tenant");
    }
    ScheduleApi api = parent.api(options);
    Map<ScheduleKey, JsonObject> planned = new LinkedHashMap<>();
    Map<ScheduleKey, String> effects = new HashMap<>();
    for (ScheduleFile.Entry entry : entries) {
      JsonObject plan = put(api, entry, /* dry= */ true);
      planned.put(entry.key(), plan);
      effects.put(entry.key(), effect(api, entry.key(), plan));
    }
    List<ScheduleKey> others = keepOthers ? List.of() : others(api, planned.keySet());
    if (!others.isEmpty()) {
      parent
          .spec
          .commandLine()
          .getErr()
          .println(
              "This deletes schedules whoever made them. scheduler apply deletes only its own.");
    }
    Table table = Table.headed("TENANT", "ID", dryRun ? "WOULD BE" : "EFFECT", "NEXT");
    List<String> changes = new ArrayList<>();
    try {
      for (ScheduleFile.Entry entry : entries) {
        JsonObject plan = requireNonNull(planned.get(entry.key()));
        String effect = requireNonNull(effects.get(entry.key()));
        JsonObject schedule =
            dryRun || effect.equals("unchanged") ? plan : put(api, entry, /* dry= */ false);
        note(table, changes, entry.key(), effect, ScheduleView.next(schedule));
      }
      for (ScheduleKey key : others) {
        if (!dryRun) {
          api.call("DELETE", key.tenant(), key.id(), "");
        }
        note(table, changes, key, "deleted", "");
      }
    } finally {
      // What was done before a failure is shown too.
      if (parent.json) {
        parent
            .out()
            .println(
                "{\"dryRun\":" + dryRun + ",\"schedules\":[" + String.join(",\n", changes) + "]}");
      } else {
        table.print(parent.out());
      }
    }
  }

  /** Spacing within a payload is no change. */
  private static String effect(ScheduleApi api, ScheduleKey key, JsonObject plan) {
    if (!plan.text("effect").equals("updated")) {
      return plan.text("effect");
    }
    if (!plan.text("owner").isEmpty()) {
      throw new CommandFailure(
          "schedule %s belongs to the files of %s, so change it there; nothing was changed"
              .formatted(Names.quote(key.id()), plan.text("owner")));
    }
    return Difference.between(api.call("GET", key.tenant(), key.id(), ""), plan).isEmpty()
        ? "unchanged"
        : "updated";
  }

  private List<ScheduleKey> others(ScheduleApi api, Set<ScheduleKey> wanted) {
    Set<String> tenants =
        wanted.stream().map(ScheduleKey::tenant).collect(Collectors.toCollection(TreeSet::new));
    if (tenant != null) {
      tenants.add(tenant);
    }
    List<ScheduleKey> others = new ArrayList<>();
    for (String name : tenants) {
      api.pages(
          name,
          page ->
              page.stream()
                  .filter(schedule -> schedule.text("owner").isEmpty())
                  .forEach(
                      schedule ->
                          others.add(
                              new ScheduleKey(schedule.text("tenant"), schedule.text("id")))));
    }
    // Checking the tenant also keeps a tenant named "*", which in a list means every tenant, from
    // deleting anything.
    return others.stream()
        .filter(key -> tenants.contains(key.tenant()) && !wanted.contains(key))
        .toList();
  }

  private static JsonObject put(ScheduleApi api, ScheduleFile.Entry entry, boolean dry) {
    try {
      return api.put(entry.key().tenant(), entry.key().id(), entry.json().getBytes(UTF_8), dry);
    } catch (CommandFailure e) {
      throw new CommandFailure(
          "%s (line %d): %s; %s"
              .formatted(
                  Names.quote(entry.key().id()),
                  entry.line(),
                  e.getMessage(),
                  dry ? "nothing was changed" : "apply the file again"),
          e);
    }
  }

  private static void note(
      Table table, List<String> changes, ScheduleKey key, String effect, String next) {
    table.add(key.tenant(), key.id(), effect, next);
    changes.add(
        new String(
            JsonObject.write(
                json -> {
                  json.writeStringField("tenant", key.tenant());
                  json.writeStringField("id", key.id());
                  json.writeStringField("effect", effect);
                }),
            UTF_8));
  }

  private byte[] bytes() {
    try (InputStream in = file.equals("-") ? System.in : new FileInputStream(file)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new CommandFailure("cannot read " + e.getMessage(), e);
    }
  }
}
