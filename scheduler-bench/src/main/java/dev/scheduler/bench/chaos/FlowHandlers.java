package dev.scheduler.bench.chaos;

import dev.scheduler.client.Attempt;
import dev.scheduler.client.FatalException;
import dev.scheduler.client.Inputs;
import dev.scheduler.client.Task;
import dev.scheduler.client.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/**
 * The handlers of the flows under chaos. A parent draws a seed in a step, fans out, sleeps and
 * awaits a signal. It dies if its children did not get that seed, or are out of order.
 */
final class FlowHandlers {
  static final String POOL = "flows";

  /** Enough tasks that take no time for a worker to hold some ahead. */
  private static final int WIDE = 400;

  private static final int NARROW = 6;
  private static final int WIDE_EVERY = 20;

  private FlowHandlers() {}

  static int width(String parent) {
    return Integer.parseInt(parent.substring(parent.indexOf('-') + 1)) % WIDE_EVERY == 0
        ? WIDE
        : NARROW;
  }

  static Task.Builder patient(String type) {
    return Task.builder(type)
        .pool(POOL)
        .maxAttempts(1_000)
        .backoff(Duration.ofMillis(10))
        .maxBackoff(Duration.ofMillis(100))
        .timeout(Duration.ofDays(30));
  }

  static Worker.Builder serving(Worker.Builder worker) {
    return worker
        .pool(POOL)
        .slots(8)
        .handle("parent", FlowHandlers::parent)
        .handle("part", attempt -> attempt.payload(Long.class))
        .handle(
            "follower",
            attempt -> attempt.dependencies(Integer.class).results().findFirst().orElseThrow());
  }

  private static int parent(Attempt attempt) throws Exception {
    long seed =
        attempt.step(
            "seed", Long.class, () -> ThreadLocalRandom.current().nextLong(Integer.MAX_VALUE));
    List<Long> numbers = LongStream.range(seed, seed + width(attempt.id())).boxed().toList();
    Inputs<Long> parts =
        attempt.children(
            "parts",
            numbers.stream().map(number -> patient("part").payload(number)).toList(),
            Long.class);
    attempt.sleep("nap", Duration.ofMillis(300));
    attempt.awaitSignal("go");
    if (!parts.results().toList().equals(numbers)) {
      throw new FatalException("its inputs are not those of the children that it asked for");
    }
    return numbers.size();
  }
}
