package dev.scheduler.bench.workload;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import java.util.List;

/** What a growing backlog of one kind costs an instance with a small heap. */
public final class Waiting {
  public static final String JVM_OPTIONS = "-Xmx512m";

  private static final int OTHERS_PER_SECOND = 100;
  private static final int OTHERS_SECONDS = 3;
  private static final long OTHERS_AHEAD_MILLIS = 1_000;
  private static final int RECOVERY_LIMIT_SECONDS = 300;

  /**
   * The state at one size.
   *
   * @param readySeconds from the start of a new process, after kill -9, until it is ready
   * @param firstTaskSeconds from that start until a task published meanwhile has run
   */
  public record Row(
      Kind kind,
      long tasks,
      double intakePerSecond,
      double heapMiB,
      double worstLatenessMs,
      double readySeconds,
      double firstTaskSeconds) {}

  private record Recovery(double readySeconds, double firstTaskSeconds) {}

  private final OurSide side;
  private final Driver driver;
  private final Kind kind;
  private long waiting;

  public Waiting(OurSide side, Kind kind) {
    this.side = side;
    this.driver = new Driver(side);
    this.kind = kind;
  }

  /** Adds tasks until this many wait, and measures. */
  public Row growTo(long size) {
    if (kind == Kind.STUCK && waiting == 0) {
      side.workers().begin(Staff.FULL);
      side.publishStuck(BenchTask.now(0).withOrderingKey(Kind.STUCK_KEY));
      driver.drain(1);
      verify(side.workers().end(1).faults(1));
    }
    long before = waiting;
    side.workers().begin(Staff.FULL);
    Driver.Load load = driver.store(size - before, index -> kind.task(before + index));
    waiting = size;
    verify(side.workers().end(0).faults(0));
    return measure(size, load.rate());
  }

  /** Measures a side that holds this many tasks, which it took in at this rate. */
  public Row measure(long size, double intakePerSecond) {
    double heapMiB = side.liveHeapBytes() / (double) (1 << 20);
    Driver.Paced others = driver.pace(OTHERS_PER_SECOND, 0, OTHERS_SECONDS, OTHERS_AHEAD_MILLIS);
    verify(others.faults());
    Recovery recovery = recover();
    return new Row(
        kind,
        size,
        intakePerSecond,
        heapMiB,
        others.verdict().worstMs(),
        recovery.readySeconds(),
        recovery.firstTaskSeconds());
  }

  private Recovery recover() {
    side.workers().begin(Staff.FULL);
    side.killInstance();
    side.publish(List.of(BenchTask.now(0)));
    long began = System.nanoTime();
    side.startInstance();
    double ready = 0;
    double firstTask = 0;
    while (ready == 0 || firstTask == 0) {
      Time.pause(Driver.POLL_SECONDS);
      side.checkAlive();
      double seconds = Time.secondsSince(began);
      if (seconds > RECOVERY_LIMIT_SECONDS) {
        throw new BenchException(
            "the instance has not recovered in " + RECOVERY_LIMIT_SECONDS + " s");
      }
      ready = ready == 0 && side.instanceReady() ? seconds : ready;
      firstTask = firstTask == 0 && side.workers().accepted() > 0 ? seconds : firstTask;
    }
    verify(side.workers().end(1).faults(1));
    return new Recovery(ready, firstTask);
  }

  private static void verify(List<String> faults) {
    if (!faults.isEmpty()) {
      throw new BenchException(String.join("; ", faults));
    }
  }
}
