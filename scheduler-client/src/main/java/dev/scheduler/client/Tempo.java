package dev.scheduler.client;

import java.util.concurrent.atomic.LongAdder;

/**
 * Judges by a worker's last attempts how it can save round trips, where its pool is elastic. While
 * handlers are short it asks for tasks ahead, so that no thread waits for a poll. While it has room
 * to spare, its results share the commits that start other tasks.
 */
final class Tempo {
  private static final long WINDOW_NANOS = 200_000_000;

  /** Below this many attempts a second, round trips cost too little to save. */
  private static final int BUSY_PER_SECOND = 100;

  private static final long VERY_SHORT_NANOS = 2_000_000;
  private static final long SHORT_NANOS = 10_000_000;
  private static final int AHEAD_PER_SLOT = 8;

  /** A worker with this many slots has enough in flight without any ahead. */
  private static final int MOST_HELD = 500;

  private static final int MOST_AHEAD_BYTES = 8 << 20;

  /** Unhurried results take up to about this long, with the wait for the request before them. */
  private static final double UNHURRIED_SECONDS = 0.25;

  /** How long a slow handler or an ordering key is remembered. */
  private static final long WARY_NANOS = 10_000_000_000L;

  private final int slots;
  private final LongAdder runs = new LongAdder();
  private final LongAdder runNanos = new LongAdder();
  private long windowBeganNanos;
  private int largestPayload = 1;
  private long perSecond;
  private int wantedAhead;
  private boolean elastic;
  private long noneAheadUntilNanos;
  private long hurryUntilNanos;
  private volatile boolean unhurried;

  Tempo(int slots, long nowNanos) {
    this.slots = slots;
    windowBeganNanos = nowNanos;
    noneAheadUntilNanos = nowNanos;
    hurryUntilNanos = nowNanos;
  }

  /** A handler took this long. It takes no lock. */
  void ran(long nanos) {
    runs.increment();
    runNanos.add(nanos);
  }

  synchronized void heard(PollReply reply, long nowNanos) {
    elastic = reply.elastic();
    for (Attempt attempt : reply.tasks()) {
      largestPayload = Math.max(largestPayload, attempt.payloadLength());
      if (attempt.orderingKey().isPresent()) {
        // The next task of its key waits for its result, which must not queue behind others.
        hurryUntilNanos = nowNanos + WARY_NANOS;
        unhurried = false;
      }
    }
  }

  /** The service may be another now, so nothing is taken for allowed until it says so again. */
  synchronized void pollFailed() {
    elastic = false;
    unhurried = false;
  }

  /** Tasks that were held ahead had to be handed back. */
  synchronized void overreached(long nowNanos) {
    noneAheadUntilNanos = nowNanos + WARY_NANOS;
  }

  /** How many tasks the next poll asks for beyond the slots, given how many attempts it lists. */
  synchronized int ahead(int held, long nowNanos) {
    if (nowNanos - windowBeganNanos >= WINDOW_NANOS) {
      closeWindow(nowNanos);
    }
    int ahead = elastic && nowNanos - noneAheadUntilNanos >= 0 ? wantedAhead : 0;
    unhurried =
        elastic
            && perSecond >= BUSY_PER_SECOND
            && nowNanos - hurryUntilNanos >= 0
            && held + perSecond * UNHURRIED_SECONDS <= (slots + ahead) * 0.75;
    return ahead;
  }

  boolean unhurried() {
    return unhurried;
  }

  private void closeWindow(long nowNanos) {
    long count = runs.sumThenReset();
    long meanNanos = runNanos.sumThenReset() / Math.max(1, count);
    perSecond = count * 1_000_000_000 / (nowNanos - windowBeganNanos);
    int perSlot =
        perSecond < BUSY_PER_SECOND || meanNanos > SHORT_NANOS
            ? 0
            : meanNanos > VERY_SHORT_NANOS ? 1 : AHEAD_PER_SLOT;
    wantedAhead =
        Math.min(
            Math.min(perSlot * slots, Math.max(0, MOST_HELD - slots)),
            MOST_AHEAD_BYTES / largestPayload);
    largestPayload = 1;
    windowBeganNanos = nowNanos;
  }
}
