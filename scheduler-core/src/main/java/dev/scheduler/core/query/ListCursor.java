package dev.scheduler.core.query;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.Position;
import java.util.Comparator;

/**
 * A place in a list of tasks from all partitions. Open tasks come before final ones, and at one
 * time the lower partition comes first.
 *
 * @param untilMs if not 0, final tasks come oldest first, and only those that ended before this
 *     time
 */
public record ListCursor(boolean open, long atMs, int partition, long serial, long untilMs)
    implements Comparable<ListCursor> {
  public static final ListCursor START = of(true, 0, Position.START);
  static final ListCursor FINAL_START = of(false, 0, Position.START);

  private static final int VERSION = 1;
  private static final Comparator<ListCursor> ORDER =
      Comparator.comparing((ListCursor cursor) -> !cursor.open)
          .thenComparingLong(ListCursor::atMs)
          .thenComparingInt(ListCursor::partition)
          .thenComparingLong(ListCursor::serial);

  static ListCursor of(boolean open, int partition, Position position) {
    return new ListCursor(open, position.atMs(), partition, position.serial(), 0);
  }

  /** Reads {@link #bytes}, or throws {@link MalformedException}. */
  public static ListCursor read(Bytes bytes) {
    ByteReader in = new ByteReader(bytes).version(VERSION);
    return new ListCursor(
        in.flag(), in.number(), in.smallNumber(), in.number(), in.hasMore() ? in.number() : 0);
  }

  public Bytes bytes() {
    ByteWriter out =
        new ByteWriter().tag(VERSION).flag(open).number(atMs).number(partition).number(serial);
    return (oldestFirst() ? out.number(untilMs) : out).toBytes();
  }

  boolean oldestFirst() {
    return untilMs != 0;
  }

  ListCursor endingBefore(long ms) {
    return new ListCursor(open, atMs, partition, serial, ms);
  }

  boolean reaches(long endedAtMs) {
    return !oldestFirst() || endedAtMs < untilMs;
  }

  /** The first position of a partition that is not before this place. */
  Position in(int other) {
    return other == partition
        ? new Position(atMs, serial)
        : Position.at(other < partition ? atMs + 1 : atMs);
  }

  @Override
  public int compareTo(ListCursor other) {
    return ORDER.compare(this, other);
  }
}
