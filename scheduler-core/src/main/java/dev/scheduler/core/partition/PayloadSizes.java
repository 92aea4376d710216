package dev.scheduler.core.partition;

import dev.scheduler.core.pool.PayloadBudget;
import dev.scheduler.core.task.QueueKey;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * How large the next payloads of one pool's queues are likely to be, judged by the last ones that
 * grants came to. The pool sets that much memory aside for each task that it grants.
 */
final class PayloadSizes {
  private static final long KEEP_MS = 60_000;

  private record Estimate(int bytes, long atSteadyMs) {}

  /** Only the queues whose payloads are not small. */
  private final Map<QueueKey, Estimate> estimates = new HashMap<>();

  private Map<QueueKey, Integer> changes = new LinkedHashMap<>();

  /**
   * An estimate rises to a larger payload at once, and falls by an eighth with each smaller one.
   */
  void note(QueueKey queue, int payloadBytes, long steadyMs) {
    Estimate known = estimates.isEmpty() ? null : estimates.get(queue);
    int before = known == null ? 0 : known.bytes();
    int bytes = Math.max(payloadBytes, before - before / 8);
    if (bytes > PayloadBudget.SMALL_BYTES) {
      estimates.put(queue, new Estimate(bytes, steadyMs));
    } else if (known != null) {
      estimates.remove(queue);
    }
    if (rounded(bytes) != rounded(before)) {
      changes.put(queue, rounded(bytes));
    }
  }

  /** Forgets the queues that are empty and have not been granted from for a while. */
  void forget(Predicate<QueueKey> hasTasks, long steadyMs) {
    estimates.entrySet().stream()
        .filter(entry -> steadyMs - entry.getValue().atSteadyMs() > KEEP_MS)
        .map(Map.Entry::getKey)
        .filter(hasTasks.negate())
        .toList()
        .forEach(
            queue -> {
              estimates.remove(queue);
              changes.put(queue, PayloadBudget.SMALL_BYTES);
            });
  }

  /** The sizes that have changed since the last call, or {@code all} of them. */
  Map<QueueKey, Integer> take(boolean all) {
    if (all) {
      estimates.forEach((queue, estimate) -> changes.put(queue, rounded(estimate.bytes())));
    }
    if (changes.isEmpty()) {
      return Map.of();
    }
    Map<QueueKey, Integer> taken = changes;
    changes = new LinkedHashMap<>();
    return taken;
  }

  /** Up to a power of two, so that payloads of about one size all fit. */
  private static int rounded(int bytes) {
    return Integer.highestOneBit(Math.max(bytes, PayloadBudget.SMALL_BYTES) - 1) << 1;
  }
}
