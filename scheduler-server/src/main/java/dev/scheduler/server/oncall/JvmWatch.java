package dev.scheduler.server.oncall;

import dev.scheduler.core.actor.metrics.Timeline;
import dev.scheduler.core.diagnosis.BusyThread;
import dev.scheduler.core.diagnosis.Words;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The JVM's collectors and threads. */
final class JvmWatch {
  private static final long LONG_PAUSE_MS = 500;
  private static final long THREADS_MS = 500;
  private static final int THREADS = 5;
  private static final int FRAMES = 25;

  /**
   * The collectors that pause the application. The concurrent ones work beside it, and are left
   * out.
   */
  private final List<GarbageCollectorMXBean> pausing =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(collector -> !collector.getName().matches(".*(Cycles|Concurrent).*"))
          .toList();

  private final List<MemoryPoolMXBean> heap =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .toList();
  private final String instance;
  private final Timeline timeline;
  private long pausedMs = totalMs();
  private long pauses = totalPauses();

  JvmWatch(String instance, Timeline timeline) {
    this.instance = instance;
    this.timeline = timeline;
  }

  /** How long collections have stopped the process since the last call. */
  long takePausedMs() {
    long ms = totalMs() - pausedMs;
    long count = totalPauses() - pauses;
    pausedMs += ms;
    pauses += count;
    if (ms >= LONG_PAUSE_MS) {
      timeline.add(
          "gc-pause", instance, Words.time(ms) + " in " + Words.count(count, "collection"));
    }
    return ms;
  }

  /** What the last collections left in use. */
  long heapPercent() {
    return 100
        * heap.stream()
            .map(MemoryPoolMXBean::getCollectionUsage)
            .filter(Objects::nonNull)
            .mapToLong(MemoryUsage::getUsed)
            .sum()
        / Runtime.getRuntime().maxMemory();
  }

  /** Watches all threads for half a second. */
  CompletableFuture<List<BusyThread>> busiest() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Map<Long, Long> nanos = new HashMap<>();
    Arrays.stream(threads.getAllThreadIds())
        .forEach(id -> nanos.put(id, threads.getThreadCpuTime(id)));
    long beganNanos = System.nanoTime();
    return CompletableFuture.supplyAsync(
        () -> {
          nanos.replaceAll((id, before) -> threads.getThreadCpuTime(id) - before);
          long spanNanos = System.nanoTime() - beganNanos;
          List<BusyThread> busiest = new ArrayList<>();
          nanos.entrySet().stream()
              .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
              .limit(THREADS)
              .forEachOrdered(
                  used -> {
                    ThreadInfo info = threads.getThreadInfo(used.getKey(), FRAMES);
                    if (info != null) {
                      busiest.add(
                          new BusyThread(
                              instance,
                              info.getThreadName(),
                              info.getThreadState().name(),
                              (int) (100 * used.getValue() / spanNanos),
                              Arrays.stream(info.getStackTrace())
                                  .map(StackTraceElement::toString)
                                  .toList()));
                    }
                  });
          return busiest;
        },
        CompletableFuture.delayedExecutor(THREADS_MS, TimeUnit.MILLISECONDS));
  }

  private long totalMs() {
    return pausing.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum();
  }

  private long totalPauses() {
    return pausing.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }
}
