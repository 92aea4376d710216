package dev.scheduler.core.grid;

/**
 * Live counts, of a pool or of one of its tenants.
 *
 * @param desiredSlots the running tasks, plus the ready ones that lack only a slot
 */
public record Usage(long ready, long running, long slots, long desiredSlots) {
  public static final Usage NONE = new Usage(0, 0, 0, 0);

  public Usage plus(Usage other) {
    return new Usage(
        ready + other.ready,
        running + other.running,
        slots + other.slots,
        desiredSlots + other.desiredSlots);
  }
}
