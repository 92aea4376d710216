package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Counts the rows that final tasks have in a partition's shelves of {@code tasks}. A row counts
 * until it has expired and Cassandra may drop its tombstone. Only snapshots keep the counts.
 */
public final class Census {
  private static final long DAY_MS = Duration.ofDays(1).toMillis();

  /**
   * Cassandra's default for {@code gc_grace_seconds}, counted from the write of an expiring row.
   */
  private static final long TOMBSTONE_MS = 10 * DAY_MS;

  private final NavigableMap<Long, Long> rowsByLastDay = new TreeMap<>();

  void add(long endedAtMs, long keepMs) {
    rowsByLastDay.merge((endedAtMs + Math.max(keepMs, TOMBSTONE_MS)) / DAY_MS, 1L, Long::sum);
  }

  void forgetGone(long nowMs) {
    rowsByLastDay.headMap(nowMs / DAY_MS).clear();
  }

  public long rows(long nowMs) {
    return rowsByLastDay.tailMap(nowMs / DAY_MS).values().stream().mapToLong(rows -> rows).sum();
  }

  /** A split leaves each side with about half. */
  public void halve() {
    rowsByLastDay.replaceAll((day, rows) -> rows / 2);
  }

  public void write(ByteWriter out) {
    out.number(rowsByLastDay.size());
    rowsByLastDay.forEach((day, rows) -> out.number(day).number(rows));
  }

  public void read(ByteReader in) {
    for (int left = in.smallNumber(); left > 0; left--) {
      rowsByLastDay.put(in.number(), in.number());
    }
  }
}
