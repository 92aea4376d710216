package dev.scheduler.bench.workload;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.client.SchedulerClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Reads of stored tasks by their ids alone, from several threads at once. */
record Gets(OurSide side) {
  private static final int TASKS = 10_000;
  private static final int CALLERS = 16;

  /** Gives the CPU time of all processes for one get. */
  Figure run(double leadInSeconds, double seconds) {
    new Driver(side).store(TASKS, number -> BenchTask.future());
    SchedulerClient client = side.client();
    List<String> ids = side.latestIds();
    LongAdder missing = new LongAdder();
    get(client, ids, leadInSeconds, missing);
    Sample start = Sample.of(side);
    long gets = get(client, ids, seconds, missing);
    Sample spent = Sample.of(side).minus(start);
    return new Figure(
        (double) spent.totalCpuMicros() / gets,
        new Sample(spent.nanos(), gets, spent.cpuMicros()).describeRate(),
        missing.sum() == 0 ? List.of() : List.of(missing + " gets found no task"));
  }

  private static long get(
      SchedulerClient client, List<String> ids, double seconds, LongAdder missing) {
    long began = System.nanoTime();
    AtomicLong gets = new AtomicLong();
    Runnable caller =
        () -> {
          while (Time.secondsSince(began) < seconds) {
            String id = ids.get((int) (gets.getAndIncrement() % ids.size()));
            missing.add(client.get(id).isPresent() ? 0 : 1);
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(caller, work -> new Thread(work).start()))
        .limit(CALLERS)
        .toList()
        .forEach(CompletableFuture::join);
    return gets.get();
  }
}
