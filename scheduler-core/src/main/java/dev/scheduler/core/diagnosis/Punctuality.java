package dev.scheduler.core.diagnosis;

/**
 * Of a tenant's tasks in a pool that started, how many did within {@link #ON_TIME_MS} of their
 * runAt.
 */
public record Punctuality(String pool, String tenant, long started, long onTime) {
  public static final long ON_TIME_MS = 1_000;

  public Punctuality plus(Punctuality other) {
    return new Punctuality(pool, tenant, started + other.started, onTime + other.onTime);
  }
}
