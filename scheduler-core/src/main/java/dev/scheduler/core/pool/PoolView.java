package dev.scheduler.core.pool;

/** A pool's settings and live counts. */
public record PoolView(PoolSettings settings, long ready, long running, long slots) {
  /** Running tasks, plus the ready ones that lack only a slot. */
  public long desiredSlots() {
    return settings.paused() ? running : running + ready;
  }
}
