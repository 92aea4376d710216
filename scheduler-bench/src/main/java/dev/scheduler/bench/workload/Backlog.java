package dev.scheduler.bench.workload;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Many stored tasks that fall due at one instant. The clock starts at that instant. */
final class Backlog {
  /** A load slows as the store fills, and the trial load was short. */
  private static final double LEAD_FACTOR = 1.6;

  private static final double LEAD_EXTRA_SECONDS = 5;

  private final Side side;
  private final Driver driver;
  private final Method method;
  private final List<String> faults = new ArrayList<>();
  private double loadRate;

  /** Takes the rate at which this side stored a trial load. */
  Backlog(Side side, Method method, double loadRate) {
    this.side = side;
    this.driver = new Driver(side);
    this.method = method;
    this.loadRate = loadRate;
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
    boolean canStop = side.clear();
    side.workers().begin(Staff.FULL);
    double leadSeconds = (double) tasks / loadRate * LEAD_FACTOR + LEAD_EXTRA_SECONDS;
    long dueMillis = System.currentTimeMillis() + (long) (leadSeconds * 1_000);
    Driver.Load load = driver.store(tasks, leadSeconds, number -> BenchTask.at(number, dueMillis));
    side.loaded();
    if (System.currentTimeMillis() >= dueMillis) {
      throw new BenchException(
          String.format(
              Locale.ROOT,
              "storing the backlog overran its lead time of %.0f s: it went at %,.0f tasks/s, and the load before it at %,.0f. Is the machine busy?",
              leadSeconds,
              load.rate(),
              loadRate));
    }
    loadRate = load.rate();
    Time.pause((dueMillis - System.currentTimeMillis()) / 1e3 - 0.25);
    Map<String, Long> cpu = side.cpuMicros();
    // From the instant itself, even if this thread gets no core just then.
    Sample start =
        new Sample(System.nanoTime() + (dueMillis * 1_000 - Time.nowMicros()) * 1_000, 0, cpu);
    if (canStop) {
      while (side.workers().accepted() < tasks
          && Time.secondsSince(start.nanos()) < method.seconds()) {
        Time.pause(Driver.POLL_SECONDS);
      }
    } else {
      driver.drain(tasks);
    }
    Sample window = Sample.of(side).minus(start);
    Verdict verdict = side.workers().end(tasks);
    faults.addAll(verdict.faults(tasks - side.unfinished().orElse(0)));
    return window;
  }
}
