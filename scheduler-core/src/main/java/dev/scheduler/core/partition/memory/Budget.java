package dev.scheduler.core.partition.memory;

import dev.scheduler.core.partition.tables.TaskTables;

/** How one partition divides its share of the heap. */
public record Budget(long bytes) {
  /** Unsaved bytes at which a checkpoint starts early. */
  public long checkpointBytes() {
    return bytes / 4;
  }

  /** The most that a snapshot carries, which leaves room for changes before the next one is due. */
  public long carryBytes() {
    return checkpointBytes() * 3 / 4;
  }

  /** Unsaved bytes at which intake waits. Attempts go on up to the whole budget. */
  public long intakeBytes() {
    return bytes / 2;
  }

  /** Bytes read from Kafka and not yet applied, at which the consumer pauses the partition. */
  public long unreadBytes() {
    return Math.min(bytes / 4, 4 << 20);
  }

  /** Bytes at which a commit takes no more changes. */
  public long commitBytes() {
    return Math.min(bytes / 2, 2 << 20);
  }

  /** The most that the filter of identities takes, on top of the budget. */
  long filterBytes() {
    return bytes / 4;
  }

  /** Saved bytes at which eviction starts. */
  long evictBytes() {
    return bytes / 2;
  }

  /** Saved bytes that eviction leaves. */
  long keepBytes() {
    return bytes / 4;
  }

  /** Saved bytes up to which tasks are loaded before they are needed. */
  long prefetchBytes() {
    return bytes * 3 / 8;
  }

  /** How many tasks one round of reads may ask for. */
  public int roundTasks() {
    return (int) Math.max(3, Math.min(bytes / TaskTables.INLINE_BYTES, 4000));
  }
}
