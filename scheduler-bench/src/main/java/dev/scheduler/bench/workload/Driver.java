package dev.scheduler.bench.workload;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.side.Side;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Verdict;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;

/** The steps that workloads are made of. */
final class Driver {
  static final int BATCH = 1_000;
  static final double POLL_SECONDS = 0.02;

  private static final int STALL_SECONDS = 120;

  /** Keeps Kafka's share of a bulk load small, so that the load can be ended on time. */
  private static final int MAX_UNSTORED = 100_000;

  /** A bulk load. */
  record Load(long tasks, double seconds) {
    double rate() {
      return (double) tasks / seconds;
    }
  }

  private final Side side;

  Driver(Side side) {
    this.side = side;
  }

  /** Publishes the tasks with the numbers from {@code from} to below {@code to}. */
  void publish(long from, long to, LongFunction<BenchTask> task) {
    for (long first = from; first < to; first += BATCH) {
      side.publish(LongStream.range(first, Math.min(to, first + BATCH)).mapToObj(task).toList());
    }
  }

  /** Stores this many tasks, and returns when they are stored. */
  Load store(long count, LongFunction<BenchTask> task) {
    long before = side.stored();
    long began = System.nanoTime();
    long sent = 0;
    while (sent < count) {
      long next = Math.min(count, sent + 10L * BATCH);
      await("stored", () -> side.stored() - before, next - MAX_UNSTORED, 0.1);
      publish(sent, next, task);
      sent = next;
    }
    await("stored", () -> side.stored() - before, sent, 0.1);
    return new Load(sent, Time.secondsSince(began));
  }

  /** Waits until this many results of the run are accepted. */
  void drain(long count) {
    await("accepted", side.workers()::accepted, count, POLL_SECONDS);
  }

  /**
   * Publishes at an even pace, drains, and gives the lateness after the lead-in.
   *
   * @param aheadMillis how long after its turn a task is due, even if the producer is behind; 0 for
   *     tasks that are due when they are published
   */
  Paced pace(double perSecond, double leadInSeconds, double seconds, long aheadMillis) {
    long count = (long) (perSecond * (leadInSeconds + seconds));
    side.workers().begin(Staff.PROMPT, 0, (long) (perSecond * leadInSeconds));
    long firstDueMillis = System.currentTimeMillis() + aheadMillis;
    long began = System.nanoTime();
    LongFunction<BenchTask> task =
        aheadMillis == 0
            ? BenchTask::now
            : number ->
                BenchTask.at(number, firstDueMillis + (long) ((double) number * 1_000 / perSecond));
    Sample start = null;
    for (long sent = 0; sent < count; ) {
      if (start == null && Time.secondsSince(began) >= leadInSeconds) {
        start = Sample.of(side);
      }
      long next = Math.min(count, 1 + (long) (Time.secondsSince(began) * perSecond));
      publish(sent, next, task);
      sent = next;
      Time.pause(Math.max(0.001, (double) sent / perSecond - Time.secondsSince(began)));
    }
    Sample end = Sample.of(side);
    drain(count);
    return new Paced(count, side.workers().end(count), end.minus(requireNonNullElse(start, end)));
  }

  /**
   * The end of a paced run.
   *
   * @param window from the end of the lead-in until the last task was published
   */
  record Paced(long tasks, Verdict verdict, Sample window) {
    List<String> faults() {
      return verdict.faults(tasks);
    }
  }

  private void await(String what, LongSupplier count, long target, double pollSeconds) {
    long last = count.getAsLong();
    long movedAt = System.nanoTime();
    while (last < target) {
      Time.pause(pollSeconds);
      side.checkAlive();
      long now = count.getAsLong();
      if (now > last) {
        movedAt = System.nanoTime();
      } else if (Time.secondsSince(movedAt) > STALL_SECONDS) {
        throw new BenchException(
            "%d of %d tasks were %s, and then none for %d s"
                .formatted(now, target, what, STALL_SECONDS));
      }
      last = now;
    }
  }
}
