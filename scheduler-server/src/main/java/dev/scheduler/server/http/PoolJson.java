package dev.scheduler.server.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.scheduler.core.grid.Usage;
import dev.scheduler.core.model.record.Times;
import dev.scheduler.core.pool.PoolView;
import dev.scheduler.core.settings.Edit;
import dev.scheduler.core.settings.Section;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A pool as the API shows it. */
final class PoolJson {
  private PoolJson() {}

  static void writeSummary(JsonGenerator json, String name, PoolView view) throws IOException {
    json.writeStringField("name", name);
    writeValues(
        json, view.values().stream().filter(edit -> edit.section() == Section.POOL).toList());
    writeUsage(json, view.total());
    for (Section section : List.of(Section.TENANTS, Section.TYPES)) {
      json.writeObjectFieldStart(section.label());
      Map<String, List<Edit>> byName =
          view.values().stream()
              .filter(edit -> edit.section() == section)
              .collect(Collectors.groupingBy(Edit::name, TreeMap::new, Collectors.toList()));
      for (Map.Entry<String, List<Edit>> named : byName.entrySet()) {
        json.writeObjectFieldStart(named.getKey());
        writeValues(json, named.getValue());
        json.writeEndObject();
      }
      json.writeEndObject();
    }
  }

  static void write(JsonGenerator json, String name, PoolView view) throws IOException {
    writeSummary(json, name, view);
    json.writeObjectFieldStart("usage");
    for (Map.Entry<String, Usage> tenant : view.tenants().entrySet()) {
      json.writeObjectFieldStart(tenant.getKey());
      writeUsage(json, tenant.getValue());
      json.writeEndObject();
    }
    json.writeEndObject();

    Reply.writeObjects(
        json,
        "changes",
        view.changes(),
        change -> {
          json.writeStringField("at", Times.format(change.atMs()));
          json.writeStringField("by", change.by());
          json.writeObjectFieldStart("set");
          for (Edit edit : change.edits()) {
            writeValue(json, edit.path(), edit);
          }
          json.writeEndObject();
        });
  }

  private static void writeValues(JsonGenerator json, List<Edit> values) throws IOException {
    for (Edit edit : values) {
      writeValue(json, requireNonNull(edit.field()).label(), edit);
    }
  }

  private static void writeValue(JsonGenerator json, String name, Edit edit) throws IOException {
    json.writeFieldName(name);
    if (edit.value() == null || requireNonNull(edit.field()).quoted()) {
      json.writeString(edit.value());
    } else {
      json.writeRawValue(edit.value());
    }
  }

  private static void writeUsage(JsonGenerator json, Usage usage) throws IOException {
    json.writeNumberField("ready", usage.ready());
    json.writeNumberField("running", usage.running());
    json.writeNumberField("slots", usage.slots());
    json.writeNumberField("desiredSlots", usage.desiredSlots());
  }
}
