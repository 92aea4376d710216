package dev.scheduler.core.simulation;

/**
 * What a run is made with, beside its seed.
 *
 * @param fenced if false, an epoch read gives the caller's own epoch, whoever has claimed since
 * @param doublings how often the partitions are doubled during the run
 */
record Setup(long memoryBytes, boolean fenced, int doublings) {
  static final Setup AMPLE_MEMORY = new Setup(16 << 20, true, 0);
  static final Setup SOME_MEMORY = new Setup(64 << 10, true, 0);
  static final Setup THREE_TASKS = new Setup(2_500, true, 0);
  static final Setup NO_FENCE = new Setup(16 << 20, false, 0);

  /** The same with two doublings, after which each partition has this memory. */
  Setup growing() {
    return new Setup(4 * memoryBytes, fenced, 2);
  }
}
