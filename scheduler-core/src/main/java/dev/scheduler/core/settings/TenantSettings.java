package dev.scheduler.core.settings;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What holds for one tenant in all pools.
 *
 * @param maxOpen null for no limit, like the next two
 * @param erasure present from the start of an erasure until the tenant is opened again
 * @param erasedUpToMs when its last erasure was done, or 0
 */
public record TenantSettings(
    boolean blocked,
    boolean paused,
    @Nullable Long maxOpen,
    @Nullable Rate submitRate,
    @Nullable List<String> pools,
    @Nullable String owner,
    @Nullable Erasure erasure,
    long erasedUpToMs) {
  public static final TenantSettings NONE =
      new TenantSettings(false, false, null, null, null, null, null, 0);

  /** When an erasure began, and when it was done. */
  public record Erasure(long beganMs, @Nullable Long doneMs) {}

  /** Takes what the values lack from the defaults, but for the owner. */
  static TenantSettings of(Map<Field, String> values, TenantSettings defaults) {
    String began = values.get(Field.ERASURE_BEGAN);
    String done = values.getOrDefault(Field.ERASURE_DONE, "");
    Erasure erasure =
        began == null
            ? null
            : new Erasure(
                Long.parseLong(began),
                done.startsWith(began + " ")
                    ? Long.valueOf(done.substring(began.length() + 1))
                    : null);
    return new TenantSettings(
        erasure != null
            || Boolean.parseBoolean(
                values.getOrDefault(Field.BLOCKED, String.valueOf(defaults.blocked))),
        Boolean.parseBoolean(values.getOrDefault(Field.PAUSED, String.valueOf(defaults.paused))),
        values.containsKey(Field.MAX_OPEN)
            ? Long.valueOf(values.get(Field.MAX_OPEN))
            : defaults.maxOpen,
        values.containsKey(Field.SUBMIT_RATE)
            ? Rate.parse(values.get(Field.SUBMIT_RATE))
            : defaults.submitRate,
        values.containsKey(Field.POOLS) ? Field.names(values.get(Field.POOLS)) : defaults.pools,
        values.get(Field.OWNER),
        erasure,
        done.isEmpty() ? 0 : Long.parseLong(done.substring(done.indexOf(' ') + 1)));
  }

  /** Why the tenant may give no work to this pool, or null if it may. */
  public @Nullable String refusal(String tenant, String pool) {
    if (blocked) {
      return "tenant " + tenant + " is blocked" + (erasure == null ? "" : ", since it is erased");
    }
    return pools == null || pools.contains(pool) || pools.contains(Section.EACH)
        ? null
        : "pool %s is not among the pools of tenant %s, which are %s"
            .formatted(pool, tenant, pools.isEmpty() ? "none" : String.join(", ", pools));
  }

  /** Whether it has one of the two quotas. */
  public boolean has(Field quota) {
    return (quota == Field.MAX_OPEN ? maxOpen : submitRate) != null;
  }

  public String atMaxOpen(String tenant) {
    return "tenant %s is at its maxOpen of %s open tasks".formatted(tenant, maxOpen);
  }

  /** Whether none of its tasks may start. */
  boolean stopped() {
    return paused || erasure != null;
  }
}
