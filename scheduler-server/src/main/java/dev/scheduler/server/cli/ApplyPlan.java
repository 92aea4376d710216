package dev.scheduler.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.scheduler.client.transport.Request;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Works out what an apply must change, and has the service check each change. It changes nothing.
 */
final class ApplyPlan {
  private static final JsonObject NOTHING = JsonObject.parse("{}");

  /**
   * One call to make, and what it does: created, changed, removed, or nothing that shows. With no
   * body it is a DELETE.
   */
  record Change(Resource resource, String effect, List<Difference> differences, String body) {}

  final List<Change> changes = new ArrayList<>();

  private final Service service;
  private final String owner;

  /** What the files set for each tenant that they have, or that is removed. */
  private final Map<String, JsonObject> own = new HashMap<>();

  /** Tenants as they are now. */
  private final Map<String, JsonObject> present = new HashMap<>();

  /** Tenants as they will be, under the present defaults. */
  private final Map<String, JsonObject> planned = new HashMap<>();

  ApplyPlan(Service service, String owner, Wishes wishes) {
    this.service = service;
    this.owner = owner;
    Map<Resource, JsonObject> gone = owned();
    gone.keySet().removeAll(wishes.all.keySet());
    gone.forEach(this::remove);
    wishes.all.forEach(
        (resource, wish) -> {
          try {
            put(resource, wish.fields());
          } catch (CommandFailure e) {
            throw new CommandFailure(
                Terminal.escape(wish.file() + ": " + resource + ": ") + e.getMessage(), e);
          }
        });
    changes.sort(Comparator.comparingInt(ApplyPlan::turn));
  }

  /**
   * A tenant's own values come before new defaults, schedules may need both, and removals go last.
   */
  private static int turn(Change change) {
    if (change.resource().kind() == Resource.Kind.TENANT) {
      return change.resource().name().equals("*") ? 1 : 0;
    }
    return change.effect().equals("removed") ? 3 : 2;
  }

  private Map<Resource, JsonObject> owned() {
    Map<Resource, JsonObject> owned = new LinkedHashMap<>();
    for (Resource.Kind kind : Resource.Kind.values()) {
      Consumer<JsonObject> each =
          shown -> {
            if (shown.text("owner").equals(owner)) {
              owned.put(Resource.of(kind, shown), shown);
            }
          };
      service.each("/v1/" + kind.plural() + "?limit=1000", kind.plural(), each);
      if (kind == Resource.Kind.TENANT) {
        each.accept(service.call(Request.of("GET", new Resource(kind, "", "*").target(false))));
      }
    }
    return owned;
  }

  private void put(Resource resource, JsonObject fields) {
    JsonObject before = service.find(Request.of("GET", resource.target(false))).orElse(NOTHING);
    if (!before.text("owner").isEmpty() && !before.text("owner").equals(owner)) {
      throw new CommandFailure(
          "it belongs to the owner " + before.text("owner") + ", who must remove it first");
    } else if (!Wishes.text(fields, "owner").isEmpty()) {
      throw new CommandFailure("leave out owner; --owner gives that");
    }
    byte[] body =
        JsonObject.write(
            out -> {
              out.writeStringField("owner", owner);
              for (String name : fields.names()) {
                out.writeFieldName(name);
                out.writeRawValue(fields.json(name).isEmpty() ? "null" : fields.json(name));
              }
            });
    JsonObject after = service.send("PUT", resource.target(true), body);
    List<Difference> differences = Difference.between(before, after);
    if (resource.kind() == Resource.Kind.TENANT) {
      own.put(resource.name(), fields);
      planned.put(resource.name(), after);
    } else if (resource.kind() == Resource.Kind.SCHEDULE && !differences.isEmpty()) {
      requireAllowed(resource.tenant(), after.object("task").text("pool"));
    }
    if (!differences.isEmpty()) {
      changes.add(
          new Change(
              resource,
              before.names().isEmpty() ? "created" : "changed",
              differences,
              new String(body, UTF_8)));
    } else if (resource.kind() != Resource.Kind.SCHEDULE) {
      // A value that equals its default shows no difference, and must still be stored.
      changes.add(new Change(resource, "", differences, new String(body, UTF_8)));
    }
  }

  private void requireAllowed(String name, String pool) {
    JsonObject pools = source(name, "pools");
    if (source(name, "blocked").text("blocked").equals("true")) {
      throw new CommandFailure("its tenant is blocked");
    } else if (!pools.json("pools").isEmpty()
        && !pools.texts("pools").contains(pool)
        && !pools.texts("pools").contains("*")) {
      throw new CommandFailure("pool " + pool + " is not among the pools of its tenant");
    }
  }

  /** Whose value of a field a tenant will have: its own, or that of the defaults. */
  private JsonObject source(String name, String field) {
    JsonObject tenant = planned.containsKey(name) ? planned.get(name) : present(name);
    boolean inherits =
        own.containsKey(name)
            ? Wishes.text(own.get(name), field).isEmpty()
            : tenant.json(field).equals(present("*").json(field));
    return inherits && tenant.json("erasure").isEmpty()
        ? planned.getOrDefault("*", present("*"))
        : tenant;
  }

  private JsonObject present(String tenant) {
    return present.computeIfAbsent(
        tenant,
        any ->
            service.call(
                Request.of("GET", new Resource(Resource.Kind.TENANT, "", tenant).target(false))));
  }

  private void remove(Resource resource, JsonObject before) {
    if (resource.kind() == Resource.Kind.SCHEDULE) {
      changes.add(new Change(resource, "removed", List.of(), ""));
      return;
    }
    byte[] body =
        (before.text("blocked").equals("true")
                ? "{\"owner\":null,\"blocked\":true}"
                : "{\"owner\":null}")
            .getBytes(UTF_8);
    JsonObject after = service.send("PUT", resource.target(true), body);
    if (resource.kind() == Resource.Kind.TENANT) {
      own.put(resource.name(), JsonObject.parse(new String(body, UTF_8)));
      planned.put(resource.name(), after);
    }
    changes.add(
        new Change(
            resource, "removed", Difference.between(before, after), new String(body, UTF_8)));
  }
}
