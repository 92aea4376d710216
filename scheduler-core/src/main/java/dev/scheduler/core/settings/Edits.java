package dev.scheduler.core.settings;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.record.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a merge patch, whether it came as JSON or from the config file. */
public final class Edits {
  private static final Map<String, Section> SECTIONS =
      Map.of("tenants", Section.TENANTS, "types", Section.TYPES);

  private final Collection<String> policies;
  private final List<Edit> edits = new ArrayList<>();

  private Edits(Collection<String> policies) {
    this.policies = policies;
  }

  /**
   * Gives the edits, or throws an {@link IllegalArgumentException} that names the field and the
   * cause.
   *
   * @param patch maps within maps, whose other values count by their text
   * @param policies the names that {@code allocation} may have
   */
  public static List<Edit> of(Map<?, ?> patch, Collection<String> policies) {
    Edits reader = new Edits(policies);
    reader.fields(Section.POOL, "", patch);
    return reader.edits;
  }

  /** The same for a tenant's own settings. */
  public static List<Edit> ofTenant(String tenant, Map<?, ?> patch) {
    Edits reader = new Edits(List.of());
    reader.fields(Section.TENANT, tenant, patch);
    return reader.edits;
  }

  /** The edits that give a pool or a tenant its defaults. Its owner stays. */
  public static List<Edit> clearing(Section section, String name) {
    Stream<Edit> sections =
        section == Section.POOL
            ? Stream.of(Section.TENANTS, Section.TYPES)
                .map(inner -> new Edit(inner, "", null, null))
            : Stream.empty();
    return Stream.concat(
            section.fields().stream()
                .filter(field -> field != Field.OWNER)
                .map(field -> new Edit(section, name, field, null)),
            sections)
        .toList();
  }

  private void fields(Section section, String name, Map<?, ?> given) {
    Map<String, Field> fields = new LinkedHashMap<>();
    section.fields().forEach(field -> fields.put(field.label(), field));
    List<String> known = new ArrayList<>(fields.keySet());
    if (section == Section.POOL) {
      known.addAll(new TreeSet<>(SECTIONS.keySet()));
    }
    String where =
        section == Section.POOL || section == Section.TENANT
            ? ""
            : " in " + new Edit(section, name, null, null).path();

    Set<String> seen = new HashSet<>();
    given.forEach(
        (key, value) -> {
          String label =
              known.stream()
                  .filter(one -> Names.fold(one).equals(Names.fold(key.toString())))
                  .findFirst()
                  .orElseThrow(
                      () ->
                          new IllegalArgumentException(
                              "unknown field %s%s; the nearest is %s, of %s"
                                  .formatted(
                                      Names.quote(key.toString()),
                                      where,
                                      Names.nearest(key.toString(), known),
                                      String.join(", ", known))));
          if (!seen.add(label)) {
            throw new IllegalArgumentException(label + " is given twice" + where);
          }
          Field field = fields.get(label);
          if (field == null) {
            section(requireNonNull(SECTIONS.get(label)), value);
          } else {
            value(new Edit(section, name, field, null), value);
          }
        });
  }

  private void section(Section section, @Nullable Object names) {
    object(new Edit(section, "", null, null), names)
        .forEach(
            (key, fields) -> {
              String name = key.toString();
              section.checkName(name);
              fields(section, name, object(new Edit(section, name, null, null), fields));
            });
  }

  /** As in any merge patch, null in place of an object removes it. */
  private Map<?, ?> object(Edit removal, @Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map;
    } else if (value != null) {
      throw new IllegalArgumentException(removal.path() + " must be an object, or null");
    }
    edits.add(removal);
    return Map.of();
  }

  private void value(Edit at, @Nullable Object value) {
    String text = value == null ? "" : value.toString();
    try {
      edits.add(
          text.isEmpty()
              ? at
              : new Edit(
                  at.section(),
                  at.name(),
                  at.field(),
                  requireNonNull(at.field()).check(text, policies)));
    } catch (IllegalArgumentException e) {
      String cause = String.valueOf(e.getMessage());
      throw new IllegalArgumentException(
          (at.section() == Section.TENANT ? requireNonNull(at.field()).label() : at.path())
              + (cause.startsWith("must") ? " " : ": ")
              + cause,
          e);
    }
  }
}
