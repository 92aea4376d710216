package dev.scheduler.core.settings;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What keeps tasks of a pool from starting, beside its own settings.
 *
 * @param holds when each hold that a worker has asked for ends, by its {@link #key}
 */
public record Stops(TenantRules tenants, Map<String, Long> holds) {
  public static final Stops NONE = new Stops(TenantRules.NONE, Map.of());
  public static final long LONGEST_HOLD_MS = 3_600_000;

  /** Names a tenant or a type. The section is given by its label. */
  public static String key(String section, String name) {
    return section + "." + name;
  }

  public @Nullable Long heldUntilMs(String section, String name) {
    return holds.isEmpty() ? null : holds.get(key(section, name));
  }

  public boolean stopsEverywhere(String tenant) {
    return tenants.of(tenant).stopped();
  }

  Quota on(Quota quota, Section section, String name) {
    boolean stopped =
        (section == Section.TENANTS && stopsEverywhere(name))
            || (!holds.isEmpty() && holds.containsKey(key(section.label(), name)));
    return stopped ? quota.with(Field.PAUSED, "true") : quota;
  }
}
