package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a lane beside its entries.
 *
 * @param count how many live entries it has
 * @param dueOnArrival how many of those were due when they joined
 * @param floor no live entry is before it, so no read starts before it
 * @param ceilingMs no live entry is later
 * @param head of a line, the task that has the key; it is not among the entries
 */
public record LaneState(
    long count, long dueOnArrival, Position floor, long ceilingMs, @Nullable Head head) {
  public static final LaneState EMPTY = new LaneState(0, 0, Position.END, Long.MIN_VALUE, null);

  /**
   * Stands in for a state that cannot be decoded. It counts more entries than any lane has, so
   * reads go on to the lane's end, which corrects it.
   */
  public static final LaneState UNKNOWN =
      new LaneState(1L << 60, 0, Position.START, 1L << 60, null);

  /** Whether a count derives from {@link #UNKNOWN}, and so is not a real count. */
  public static boolean guessed(long count) {
    return count > UNKNOWN.count() / 2;
  }

  public record Head(String id, Position position) {
    public static Head of(Task task) {
      return new Head(task.key().id(), Position.byRunAt(task));
    }
  }

  public static LaneState read(ByteReader in) {
    Head head = in.flag() ? new Head(in.text(), Position.read(in)) : null;
    long count = in.number();
    return count == 0
        ? new LaneState(0, 0, Position.END, Long.MIN_VALUE, head)
        : new LaneState(count, in.number(), Position.read(in), in.number(), head);
  }

  public ByteWriter write(ByteWriter out) {
    out.flag(head != null);
    if (head != null) {
      head.position().write(out.text(head.id()));
    }
    out.number(count);
    return count == 0 ? out : floor.write(out.number(dueOnArrival)).number(ceilingMs);
  }

  public boolean empty() {
    return count == 0 && head == null;
  }
}
