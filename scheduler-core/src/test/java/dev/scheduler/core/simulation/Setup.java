package dev.scheduler.core.simulation;

/**
 * What a run is made with, beside its seed.
 *
 * @param fenced if false, an epoch read gives the caller's own epoch, whoever has claimed since
 */
record Setup(long memoryBytes, boolean fenced) {
  static final Setup AMPLE_MEMORY = new Setup(16 << 20, true);
  static final Setup SOME_MEMORY = new Setup(64 << 10, true);
  static final Setup THREE_TASKS = new Setup(2_500, true);
  static final Setup NO_FENCE = new Setup(16 << 20, false);
}
