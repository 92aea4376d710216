package dev.scheduler.core.simulation;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** True time, the steps that are to come, and the one source of chance. */
final class Timeline {
  private static final long START_MS = 1_800_000_000_000L;

  /** Far more than any run needs, so only one that spins gets there. */
  private static final long MOST_STEPS = 5_000_000;

  private record Step(long atMs, long number, Runnable work) {}

  final SplittableRandom random;

  private final PriorityQueue<Step> steps =
      new PriorityQueue<>(Comparator.comparingLong(Step::atMs).thenComparingLong(Step::number));
  private final boolean tracing = Boolean.getBoolean("simulation.trace");
  private long nowMs = START_MS;
  private long planned;
  private @Nullable Violation violation;

  Timeline(long seed) {
    random = new SplittableRandom(seed);
  }

  long nowMs() {
    return nowMs;
  }

  long steps() {
    return planned;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  int upTo(int most) {
    return random.nextInt(most + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void after(long ms, Runnable work) {
    steps.add(new Step(nowMs + ms, planned++, work));
  }

  void runFor(long ms) {
    long endMs = nowMs + ms;
    after(ms, () -> {});
    runUntil(() -> nowMs >= endMs);
  }

  <T> T await(CompletableFuture<T> future) {
    runUntil(future::isDone);
    return future.join();
  }

  /** Does not throw, since the caller may be inside a future that would swallow it. */
  @FormatMethod
  boolean check(boolean holds, String format, @Nullable Object... details) {
    if (!holds) {
      fail(format.formatted(details), new Throwable("found here"));
    }
    return holds;
  }

  void fail(String message, Throwable cause) {
    if (violation == null) {
      violation = new Violation("at " + (nowMs - START_MS) + " ms: " + message, cause);
    }
  }

  void throwIfViolated() {
    if (violation != null) {
      throw violation;
    }
  }

  void trace(Object who, Object what) {
    if (tracing) {
      System.out.println((nowMs - START_MS) + " " + who + " " + what);
    }
  }

  private void runUntil(BooleanSupplier done) {
    while (violation == null && !done.getAsBoolean()) {
      Step step = steps.remove();
      nowMs = step.atMs();
      step.work().run();
      if (planned > MOST_STEPS) {
        fail("the run spins", new Throwable());
      }
    }
    throwIfViolated();
  }
}
