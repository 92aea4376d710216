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

  Offers(QueueKey key, int partitions, long turn) {
    this.key = key;
    this.turn = turn;
    counts = new long[partitions];
    lastPartition = (int) (turn % partitions);
  }

  /** The next partition, in turn, that has any. */
  int nextPartition() {
    do {
      lastPartition = (lastPartition + 1) % counts.length;
    } while (counts[lastPartition] == 0);
    return lastPartition;
  }
}
