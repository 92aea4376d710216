package dev.scheduler.core.settings;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.record.Durations;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What a pool's values come to. Each quota has the defaults under {@code *} worked in. */
public record PoolSettings(
    boolean paused,
    long leaseMs,
    String allocation,
    boolean recycle,
    Map<String, Quota> tenants,
    Map<String, Quota> types,
    Stops stops) {
  public static final long MIN_LEASE_MS = 1_000;
  public static final long MAX_LEASE_MS = 3_600_000;

  /** What holds where nothing is set. */
  public static final List<Edit> DEFAULTS =
      List.of(
          new Edit(Section.POOL, "", Field.PAUSED, "false"),
              new Edit(Section.POOL, "", Field.LEASE, "20s"),
          new Edit(Section.POOL, "", Field.ALLOCATION, "shared"),
              new Edit(Section.POOL, "", Field.RECYCLE, "false"));

  public static final PoolSettings DEFAULT = of(List.of());

  public static PoolSettings of(List<Edit> given) {
    List<Edit> values = StoredSettings.merge(DEFAULTS, given);
    Function<Field, String> own =
        field ->
            values.stream()
                .filter(edit -> edit.section() == Section.POOL && edit.field() == field)
                .map(Edit::value)
                .findFirst()
                .orElseThrow();
    return new PoolSettings(
        Boolean.parseBoolean(own.apply(Field.PAUSED)),
        Durations.parseMs(own.apply(Field.LEASE)),
        own.apply(Field.ALLOCATION),
        Boolean.parseBoolean(own.apply(Field.RECYCLE)),
        quotas(values, Section.TENANTS),
        quotas(values, Section.TYPES),
        Stops.NONE);
  }

  /** The same, with what is stopped counting as paused. */
  public PoolSettings under(Stops next) {
    return new PoolSettings(paused, leaseMs, allocation, recycle, tenants, types, next);
  }

  public Quota tenant(String name) {
    return stops.on(
        tenants.getOrDefault(name, tenants.getOrDefault(Section.EACH, Quota.NONE)),
        Section.TENANTS,
        name);
  }

  public Quota type(String name) {
    return stops.on(
        types.getOrDefault(name, types.getOrDefault(Section.EACH, Quota.NONE)),
        Section.TYPES,
        name);
  }

  private static Map<String, Quota> quotas(List<Edit> values, Section section) {
    Map<String, Quota> quotas = new TreeMap<>();
    values.stream()
        .filter(edit -> edit.section() == section)
        .sorted(Comparator.comparing(edit -> !edit.name().equals(Section.EACH)))
        .forEach(
            edit ->
                quotas.put(
                    edit.name(),
                    quotas
                        .getOrDefault(edit.name(), quotas.getOrDefault(Section.EACH, Quota.NONE))
                        .with(requireNonNull(edit.field()), requireNonNull(edit.value()))));
    return quotas;
  }
}
