package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;

/** A place in a lane: by time, then by arrival. */
public record Position(long atMs, long serial) implements Comparable<Position> {
  public static final Position START = new Position(Long.MIN_VALUE, Long.MIN_VALUE);
  public static final Position END = new Position(Long.MAX_VALUE, Long.MAX_VALUE);

  /** The first position at a time. */
  public static Position at(long atMs) {
    return new Position(atMs, Long.MIN_VALUE);
  }

  /** A task's place in its ordering key's line, and in lists. */
  public static Position byRunAt(Task task) {
    return new Position(task.spec().runAtMs(), task.serial());
  }

  public static Position read(ByteReader in) {
    return new Position(in.number(), in.number());
  }

  public ByteWriter write(ByteWriter out) {
    return out.number(atMs).number(serial);
  }

  public Position successor() {
    return new Position(atMs, serial + 1);
  }

  public boolean before(Position other) {
    return compareTo(other) < 0;
  }

  public Position min(Position other) {
    return before(other) ? this : other;
  }

  public Position max(Position other) {
    return before(other) ? other : this;
  }

  @Override
  public int compareTo(Position other) {
    return atMs != other.atMs ? Long.compare(atMs, other.atMs) : Long.compare(serial, other.serial);
  }
}
