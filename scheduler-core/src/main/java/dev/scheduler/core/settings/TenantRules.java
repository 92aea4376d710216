package dev.scheduler.core.settings;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The settings of all tenants, as of one version. */
public final class TenantRules {
  public static final TenantRules NONE = new TenantRules(StoredSettings.NONE);

  private final StoredSettings stored;
  private final TenantSettings defaults;
  private final Map<String, TenantSettings> named = new HashMap<>();
  private final Map<String, Long> erasing = new TreeMap<>();

  /** The tenants that are stopped while the others are not, or the reverse. */
  private final Set<String> exceptions = new HashSet<>();

  private final boolean anyCapped;

  public TenantRules(StoredSettings stored) {
    this.stored = stored;
    Map<String, Map<Field, String>> values = new HashMap<>();
    stored
        .values()
        .forEach(
            edit ->
                values
                    .computeIfAbsent(edit.name(), any -> new EnumMap<>(Field.class))
                    .put(edit.field(), edit.value()));
    TenantSettings each =
        TenantSettings.of(values.getOrDefault(Section.EACH, Map.of()), TenantSettings.NONE);
    defaults = TenantSettings.of(Map.of(), each);
    values.forEach(
        (name, own) -> {
          TenantSettings settings = TenantSettings.of(own, each);
          named.put(name, settings);
          if (settings.erasure() != null && settings.erasure().doneMs() == null) {
            erasing.put(name, settings.erasure().beganMs());
          }
          if (settings.stopped() != each.stopped()) {
            exceptions.add(name);
          }
        });
    anyCapped = named.values().stream().anyMatch(settings -> settings.maxOpen() != null);
  }

  public StoredSettings stored() {
    return stored;
  }

  public long version() {
    return stored.version();
  }

  public TenantSettings of(String tenant) {
    return named.isEmpty() ? defaults : named.getOrDefault(tenant, defaults);
  }

  /** The tenants that have settings of their own. */
  public Stream<String> names() {
    return named.keySet().stream().filter(name -> !name.equals(Section.EACH));
  }

  /** Whether a tenant is being erased, or has been and is still closed. */
  public boolean erased(String tenant) {
    return of(tenant).erasure() != null;
  }

  /** The erasures that are running, each with the time that it began. */
  public Map<String, Long> erasing() {
    return erasing;
  }

  /** Whether any tenant has a {@code maxOpen}. */
  public boolean anyCapped() {
    return anyCapped;
  }

  public boolean stopsTheSameAs(TenantRules other) {
    return defaults.stopped() == other.defaults.stopped() && exceptions.equals(other.exceptions);
  }
}
