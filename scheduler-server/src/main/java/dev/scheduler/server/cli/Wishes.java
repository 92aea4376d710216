package dev.scheduler.server.cli;

import dev.scheduler.core.model.record.Names;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the files of an apply ask for. */
final class Wishes {
  /** One resource's fields, and the file that has them. */
  record Wish(String file, JsonObject fields) {}

  final Map<Resource, Wish> all =
      new TreeMap<>(
          Comparator.comparing(Resource::kind)
              .thenComparing(Resource::tenant)
              .thenComparing(Resource::name));

  /** Throws {@link CommandFailure}. */
  void add(String file, JsonObject document) {
    List<String> known = Stream.of(Resource.Kind.values()).map(Resource.Kind::plural).toList();
    for (String section : document.names()) {
      Resource.Kind kind =
          Stream.of(Resource.Kind.values())
              .filter(one -> one.plural().equals(Names.fold(section)))
              .findFirst()
              .orElse(null);
      if (kind == null) {
        throw failure(
            file,
            "unknown field %s; the nearest is %s, of %s"
                .formatted(
                    Names.quote(section), Names.nearest(section, known), String.join(", ", known)));
      }

      String json = document.json(section);
      if (kind == Resource.Kind.SCHEDULE && json.startsWith("[")) {
        addSchedules(file, json, document.objects(section));
      } else if (kind != Resource.Kind.SCHEDULE && json.startsWith("{")) {
        JsonObject named = document.object(section);
        named
            .names()
            .forEach(
                name ->
                    add(
                        file,
                        new Resource(kind, "", name),
                        named.json(name).isEmpty() ? "{}" : named.json(name)));
      } else if (!json.isEmpty()) {
        throw failure(
            file,
            section
                + (kind == Resource.Kind.SCHEDULE
                    ? " must be a list"
                    : " must be an object, with a name for each"));
      }
    }
  }

  /** A field, whatever the case of its name. Empty if it has no value. */
  static String text(JsonObject object, String field) {
    return object.names().stream()
        .filter(name -> Names.fold(name).equals(field))
        .map(object::text)
        .findFirst()
        .orElse("");
  }

  private void addSchedules(String file, String json, List<JsonObject> schedules) {
    if (!json.equals(
        schedules.stream().map(JsonObject::json).collect(Collectors.joining(",", "[", "]")))) {
      throw failure(file, "schedule " + (schedules.size() + 1) + " is not an object");
    }
    for (int index = 0; index < schedules.size(); index++) {
      JsonObject schedule = schedules.get(index);
      String tenant = text(schedule, "tenant");
      if (text(schedule, "id").isEmpty()) {
        throw failure(file, "schedule " + (index + 1) + " has no id");
      }
      add(
          file,
          new Resource(
              Resource.Kind.SCHEDULE, tenant.isEmpty() ? "default" : tenant, text(schedule, "id")),
          schedule.json());
    }
  }

  private void add(String file, Resource resource, String json) {
    if (resource.name().isEmpty() || !json.startsWith("{")) {
      throw failure(file, resource + " must have a name and be an object");
    }
    Wish earlier = all.put(resource, new Wish(file, JsonObject.parse(json)));
    if (earlier != null) {
      throw failure(file, resource + " is in " + earlier.file() + " already");
    }
  }

  static CommandFailure failure(String file, String cause) {
    return new CommandFailure(Terminal.escape(file + ": " + cause));
  }
}
