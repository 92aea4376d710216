package dev.scheduler.bench.worker;

/**
 * The workers of a run. A peer has its {@linkplain WorkerProcess#useThreads threads} for slots.
 *
 * @param slots of each worker
 * @param prompt whether lateness is measured, so that a peer that can should poll often
 */
public record Staff(int workers, int slots, boolean prompt) {
  public static final Staff FULL = new Staff(1, 1_000, false);
  public static final Staff PROMPT = new Staff(1, 1_000, true);
  public static final Staff FEW_SLOTS = new Staff(1, 50, false);
  public static final Staff MANY = new Staff(1_000, 8, false);
  public static final Staff IDLE = new Staff(100, 10, false);
}
