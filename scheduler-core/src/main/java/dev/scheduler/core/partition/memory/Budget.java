package dev.scheduler.core.partition.memory;

import dev.scheduler.core.partition.tables.TaskTables;

/** How one partition divides its share of the heap. Its queues take theirs first. */
public final class Budget {
  /** What a lane other than a line costs. It stays in memory for as long as it has tasks. */
  static final int QUEUE_BYTES = 300;

  private static final int LEAST_MOST_QUEUES = 1_000;

  private final long shareBytes;
  private long queueBytes;

  public Budget(long shareBytes) {
    this.shareBytes = shareBytes;
  }

  /** What is left for tasks. */
  public long bytes() {
    return Math.max(shareBytes / 4, shareBytes - queueBytes);
  }

  /** At this many lanes, a record that needs a new queue is rejected. */
  public long mostQueues() {
    return Math.max(LEAST_MOST_QUEUES, shareBytes * 3 / 4 / QUEUE_BYTES);
  }

  public void countQueues(int lanes) {
    queueBytes = (long) lanes * QUEUE_BYTES;
  }

  /**
   * Unsaved bytes at which large tasks are no longer loaded and timers wait. That leaves room for
   * small tasks to run.
   */
  public long crowdedBytes() {
    return bytes() * 5 / 8;
  }

  /** What unsaved and saved tasks together come to at most, while eviction keeps up. */
  public long mostBytes() {
    return bytes() + evictBytes();
  }

  /** The most log that a takeover may have to replay. */
  public long logBytes() {
    return Math.min(2 * shareBytes, 256 << 20);
  }

  /** Unsaved bytes at which a checkpoint starts early. */
  public long checkpointBytes() {
    return bytes() / 4;
  }

  /** The most that a snapshot carries, which leaves room for changes before the next one is due. */
  public long carryBytes() {
    return checkpointBytes() * 3 / 4;
  }

  /** Unsaved bytes at which intake waits. Attempts go on up to the whole budget. */
  public long intakeBytes() {
    return bytes() / 2;
  }

  /** Bytes read from Kafka and not yet applied, at which the consumer pauses the partition. */
  public long unreadBytes() {
    return Math.min(bytes() / 4, 4 << 20);
  }

  /** Bytes at which a commit takes no more changes. */
  public long commitBytes() {
    return Math.min(bytes() / 2, 2 << 20);
  }

  /** The most that the filter of identities takes, on top of the budget. */
  long filterBytes() {
    return shareBytes / 4;
  }

  /** Saved bytes at which eviction starts. */
  long evictBytes() {
    return bytes() / 2;
  }

  /** Saved bytes that eviction leaves. */
  long keepBytes() {
    return bytes() / 4;
  }

  /** Saved bytes up to which tasks are loaded before they are needed. */
  long prefetchBytes() {
    return bytes() * 3 / 8;
  }

  /** How many tasks one round of reads may ask for. */
  public int roundTasks() {
    return (int) Math.max(3, Math.min(bytes() / TaskTables.INLINE_BYTES, 4000));
  }
}
