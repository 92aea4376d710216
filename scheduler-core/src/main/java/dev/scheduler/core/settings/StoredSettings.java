package dev.scheduler.core.settings;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that has been set for one pool, or for the tenants, and the last changes.
 *
 * @param version rises with each change
 */
public record StoredSettings(long version, List<Edit> values, List<SettingsChange> changes) {
  public static final StoredSettings NONE = new StoredSettings(0, List.of(), List.of());
  public static final int MOST_VALUES = 10_000;

  /** The tenants' own settings are kept as those of a pool that cannot exist. */
  public static final String OF_TENANTS = ".tenants";

  public static final int MOST_TENANT_VALUES = 50_000;
  private static final int MOST_CHARACTERS = 4 << 20;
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

  /** The values that result from a few edits, without sorting them all again. */
  public List<Edit> with(List<Edit> edits) {
    if (edits.stream().anyMatch(edit -> edit.field() == null)) {
      return merge(values, edits);
    }
    List<Edit> result = new ArrayList<>(values);
    for (Edit edit : edits) {
      int index = Collections.binarySearch(result, edit, Comparator.comparing(Edit::path));
      if (index >= 0) {
        result.remove(index);
      }
      if (edit.value() != null) {
        result.add(index >= 0 ? index : -index - 1, edit);
      }
    }
    return List.copyOf(result);
  }

  /** Whether these values are within the limits of a pool, or of {@link #OF_TENANTS}. */
  public static boolean fit(String whose, List<Edit> values) {
    return whose.equals(OF_TENANTS)
        ? values.size() <= MOST_TENANT_VALUES
            && values.stream()
                    .mapToLong(edit -> edit.name().length() + requireNonNull(edit.value()).length())
                    .sum()
                <= MOST_CHARACTERS
        : values.size() <= MOST_VALUES;
  }

  /** The changes come newest first. */
  public StoredSettings after(SettingsChange change) {
    return new StoredSettings(
        version + 1,
        with(change.edits()),
        Stream.concat(Stream.of(change), changes.stream()).limit(CHANGES_KEPT).toList());
  }
}
