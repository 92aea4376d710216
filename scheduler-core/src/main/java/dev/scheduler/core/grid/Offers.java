package dev.scheduler.core.grid;

import dev.scheduler.core.task.QueueKey;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How many of one queue's tasks each partition has ready, so its size does not grow with the tasks.
 */
final class Offers {
  /** The highest priority first, and otherwise in turns. */
  static final Comparator<Offers> ORDER =
      Comparator.<Offers>comparingInt(offers -> -offers.key.priority())
          .thenComparingLong(offers -> offers.turn);

  final QueueKey key;
  long total;
  long turn;

  /** The queue's group among {@link TypeGroups}. */
  String group;

  /** Only the partitions that have any, since most queues of a pool with many are small. */
  private final NavigableMap<Integer, Long> counts = new TreeMap<>();

  private int lastPartition;

  /** Of the tasks that were ready at {@link #markedAtMs}, how many have yet to be granted. */
  private long marked;

  private long markedAtMs;
  private long lastWaitMs;

  Offers(QueueKey key, String group, int partitions, long turn) {
    this.key = key;
    this.turn = turn;
    this.group = group;
    lastPartition = (int) (turn % partitions);
  }

  long count(int partition) {
    return counts.getOrDefault(partition, 0L);
  }

  /** Sets one partition's count, and returns by how much that changes the total. */
  long set(int partition, long count) {
    Long before = count == 0 ? counts.remove(partition) : counts.put(partition, count);
    long change = count - (before == null ? 0 : before);
    total += change;
    return change;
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
    Integer next = counts.higherKey(lastPartition);
    lastPartition = next != null ? next : counts.firstKey();
    return lastPartition;
  }
}
