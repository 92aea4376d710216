package dev.scheduler.bench.side;

import dev.scheduler.bench.worker.WorkerProcess;
import java.util.List;
import java.util.Map;

/** A scheduler whose servers and worker process are running. */
public interface Side {
  /** The name in {@link #cpuMicros} of the process that decides what runs when. */
  String schedulerProcess();

  /** How far the producer may get ahead of the workers. */
  int maxUnfinished();

  /** Sends tasks, each with a random id. They may be stored later. */
  void publish(List<BenchTask> tasks);

  /** A count that rises by one with each task that is stored. */
  long stored();

  /** Called when a bulk load is over, and outside any measurement. */
  default void loaded() {}

  /** Deletes all tasks, if this side can do that, and says whether it did. */
  default boolean clear() {
    return false;
  }

  WorkerProcess workers();

  /** The CPU time so far of each of its processes. */
  Map<String, Long> cpuMicros();

  /** Fails if one of its processes has ended. */
  void checkAlive();
}
