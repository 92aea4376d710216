package dev.scheduler.core.settings;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that has been set for one pool, and the last changes.
 *
 * @param version rises with each change
 */
public record StoredSettings(long version, List<Edit> values, List<SettingsChange> changes) {
  public static final StoredSettings NONE = new StoredSettings(0, List.of(), List.of());
  public static final int MOST_VALUES = 10_000;

  static final int CHANGES_KEPT = 20;

  private static final int FORMAT = 1;

  public static StoredSettings read(ByteReader in) {
    StoredSettings stored =
        new StoredSettings(in.version(FORMAT).number(), Edit.readAll(in), new ArrayList<>());
    for (int left = in.smallNumber(); left > 0; left--) {
      stored.changes.add(SettingsChange.read(in));
    }
    return stored;
  }

  public ByteWriter write(ByteWriter out) {
    Edit.writeAll(out.tag(FORMAT).number(version), values).number(changes.size());
    changes.forEach(change -> change.write(out));
    return out;
  }

  /** The values that result from edits. */
  public static List<Edit> merge(List<Edit> values, List<Edit> edits) {
    Map<String, Edit> byPath = new TreeMap<>();
    for (Edit edit : Stream.concat(values.stream(), edits.stream()).toList()) {
      if (edit.value() != null) {
        byPath.put(edit.path(), edit);
      } else if (edit.field() != null) {
        byPath.remove(edit.path());
      } else {
        byPath.values().removeIf(edit::covers);
      }
    }
    return List.copyOf(byPath.values());
  }

  /** The changes come newest first. */
  public StoredSettings after(SettingsChange change) {
    return new StoredSettings(
        version + 1,
        merge(values, change.edits()),
        Stream.concat(Stream.of(change), changes.stream()).limit(CHANGES_KEPT).toList());
  }
}
