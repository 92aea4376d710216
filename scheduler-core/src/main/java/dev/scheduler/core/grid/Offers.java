package dev.scheduler.core.grid;

import dev.scheduler.core.task.QueueKey;
import java.util.Comparator;

/**
 * How many of one queue's tasks each partition has ready, so its size does not grow with the tasks.
 */
final class Offers {
  /** The highest priority first, and otherwise in turns. */
  static final Comparator<Offers> ORDER =
      Comparator.<Offers>comparingInt(offers -> -offers.key.priority())
          .thenComparingLong(offers -> offers.turn);

  final QueueKey key;
  final long[] counts;
  long total;
  long turn;
  private int lastPartition;

  /** Of the tasks that were ready at {@link #markedAtMs}, how many have yet to be granted. */
  private long marked;

  private long markedAtMs;
  private long lastWaitMs;

  Offers(QueueKey key, int partitions, long turn) {
    this.key = key;
    this.turn = turn;
    counts = new long[partitions];
    lastPartition = (int) (turn % partitions);
  }

  /** Notes that so many were granted, or with 0, that the total has changed. */
  void moved(long granted, long nowMs) {
    boolean first = marked == 0;
    marked = Math.min(marked - granted, total);
    if (marked <= 0) {
      lastWaitMs = first ? 0 : nowMs - markedAtMs;
      marked = total;
      markedAtMs = nowMs;
    }
  }

  /** About how long a task waits here, as the pool can tell from its counts. */
  long waitMs(long nowMs) {
    return Math.max(lastWaitMs, nowMs - markedAtMs);
  }

  /** The next partition, in turn, that has any. */
  int nextPartition() {
    do {
      lastPartition = (lastPartition + 1) % counts.length;
    } while (counts[lastPartition] == 0);
    return lastPartition;
  }
}
