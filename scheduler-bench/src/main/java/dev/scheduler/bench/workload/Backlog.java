package dev.scheduler.bench.workload;

import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Verdict;
import java.util.ArrayList;
import java.util.List;

/** Many stored tasks that are due at one instant. The clock starts when the workers do. */
final class Backlog {
  private final Side side;
  private final Driver driver;
  private final Method method;
  private final List<String> faults = new ArrayList<>();
  private double loadRate;

  Backlog(Side side, Method method) {
    this.side = side;
    this.driver = new Driver(side);
    this.method = method;
  }

  /** A side that works one backlog off in less than the method's time gets another. */
  Figure run() {
    Sample total = round();
    while (total.seconds() < method.seconds()) {
      total = total.plus(round());
    }
    return new Figure(
        total.rate(),
        total.describeRate() + "; stored at " + Workload.Unit.RATE.print(loadRate),
        faults);
  }

  private Sample round() {
    long tasks = method.backlog();
    side.clear();
    long dueMillis = System.currentTimeMillis();
    loadRate = driver.store(tasks, number -> BenchTask.at(number, dueMillis)).rate();
    side.loaded();
    Sample start = new Sample(System.nanoTime(), 0, side.cpuMicros());
    side.workers().begin(Staff.FULL);
    driver.drain(tasks);
    Sample window = Sample.of(side).minus(start);
    Verdict verdict = side.workers().end(tasks);
    faults.addAll(verdict.faults(tasks));
    return window;
  }
}
