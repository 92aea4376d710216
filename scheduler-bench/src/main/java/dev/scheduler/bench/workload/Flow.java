package dev.scheduler.bench.workload;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Tally;

/** Publishing and working at once, with the producer held to a bound of unfinished tasks. */
final class Flow {
  private final Side side;
  private final Driver driver;
  private final int bound;
  private final int keys;
  private final int tenants;
  private long published;

  /** With 0 keys or 0 tenants, tasks name none. */
  Flow(Side side, Method method, int keys, int tenants) {
    this.side = side;
    this.driver = new Driver(side);
    this.bound = method.unfinished() > 0 ? method.unfinished() : side.maxUnfinished();
    this.keys = keys;
    this.tenants = tenants;
  }

  Figure run(Staff staff, int leadInSeconds, int seconds) {
    side.workers().begin(staff, keys, Long.MAX_VALUE);
    feed(leadInSeconds);
    Sample start = Sample.of(side);
    feed(seconds);
    Sample window = Sample.of(side).minus(start);
    driver.drain(published);
    return new Figure(
        window.rate(), window.describeRate(), side.workers().end(published).faults(published));
  }

  private void feed(int seconds) {
    long began = System.nanoTime();
    int batch = Math.min(Driver.BATCH, bound);
    long allowed = 0;
    while (Time.secondsSince(began) < seconds) {
      if (published + batch <= allowed) {
        driver.publish(published, published + batch, this::task);
        published += batch;
      } else {
        Time.pause(Driver.POLL_SECONDS);
        side.checkAlive();
        allowed = Math.min(side.workers().accepted() + bound, Tally.MAX_TASKS);
      }
    }
    if (allowed == Tally.MAX_TASKS) {
      throw new BenchException(
          "a run can verify " + Tally.MAX_TASKS + " tasks at most; make it shorter");
    }
  }

  private BenchTask task(long number) {
    BenchTask task =
        tenants == 0
            ? BenchTask.now(number)
            : BenchTask.now(number).withTenant("tenant-" + number % tenants);
    return keys == 0 ? task : task.withOrderingKey("key-" + number % keys);
  }
}
