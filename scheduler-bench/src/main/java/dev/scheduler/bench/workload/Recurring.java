package dev.scheduler.bench.workload;

import dev.scheduler.bench.ours.OurSide;
import dev.scheduler.bench.process.BenchException;
import dev.scheduler.bench.process.Time;
import dev.scheduler.bench.side.BenchTask;
import dev.scheduler.bench.worker.Staff;
import dev.scheduler.bench.worker.Verdict;
import dev.scheduler.client.Schedule;
import dev.scheduler.client.Schedules;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Many yearly schedules with the default policies, of which up to 100,000 share an instant that
 * comes during the run.
 */
public record Recurring(OurSide side, long size) {
  private static final int SAVERS = 256;
  private static final long MOST_TOGETHER = 100_000;
  private static final long SPARE_SECONDS = 20;

  public Figure run() {
    long together = Math.max(1, Math.min(MOST_TOGETHER, size / 2));
    long began = System.nanoTime();
    Instant later = Instant.now().plus(Duration.ofDays(2));
    save(size - together, number -> yearly(BenchTask.future(), later.plusSeconds(number)));
    double saveSeconds = Time.secondsSince(began);
    Instant due =
        Instant.now()
            .plusSeconds(
                (long) (1.2 * saveSeconds * together / Math.max(1, size - together))
                    + SPARE_SECONDS)
            .truncatedTo(ChronoUnit.SECONDS);
    save(together, number -> yearly(BenchTask.at(number, due.toEpochMilli()), due));
    double heapMiB = side.liveHeapBytes() / (double) (1 << 20);
    side.workers().begin(Staff.FULL, 0, 0);
    if (Instant.now().isAfter(due)) {
      throw new BenchException("the schedules were not all saved before their time");
    }
    new Driver(side).drain(together);
    Verdict verdict = side.workers().end(together);
    return new Figure(
        verdict.worstMs() / 1_000,
        String.format(
            Locale.ROOT,
            "to start %,d, half of them in %.1f s; %,d take %.0f MiB of heap, and were saved at %s",
            together,
            verdict.p50Ms() / 1_000,
            size,
            heapMiB,
            Workload.Unit.RATE.print((size - together) / saveSeconds)),
        verdict.faults(together));
  }

  private static Schedule yearly(BenchTask task, Instant at) {
    String cron = DateTimeFormatter.ofPattern("s m H d M '*'").format(at.atOffset(ZoneOffset.UTC));
    return Schedule.cron(BenchTask.randomId().toString(), cron, OurSide.template(task));
  }

  private void save(long count, LongFunction<Schedule> schedule) {
    Schedules schedules = side.client().schedules();
    AtomicLong next = new AtomicLong();
    Runnable saver =
        () -> {
          for (long number; (number = next.getAndIncrement()) < count; ) {
            schedules.put(schedule.apply(number));
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(SAVERS);
    try {
      Stream.generate(() -> CompletableFuture.runAsync(saver, threads))
          .limit(SAVERS)
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdownNow();
    }
  }
}
