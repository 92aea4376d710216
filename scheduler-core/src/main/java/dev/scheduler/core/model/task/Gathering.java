package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A wait for tasks, as the waiting task knows it. Who its members are, which have ended and how, is
 * in {@link Notes} of their own, so that an end does not rewrite the task (rule 25).
 *
 * @param step {@link #AFTER} for the task's dependencies
 * @param number names those notes
 * @param round differs from the number once the wait has been repeated. Members that have succeeded
 *     stay counted, and reports for an earlier round are ignored.
 * @param digest of the members' identities, which tells whether a repeat has the same
 * @param fulfilled whether the wait ended with every member having succeeded
 */
public record Gathering(
    String step, long number, long round, int size, long digest, boolean fulfilled) {
  public static final String AFTER = "after";

  /** The first round of a wait, or the next one if {@code earlier} had the same members. */
  static Gathering of(
      String step, List<TaskKey> members, long serial, @Nullable Gathering earlier) {
    ByteWriter all = new ByteWriter().list(members, TaskKey::write);
    long digest = UUID.nameUUIDFromBytes(all.toBytes().array()).getLeastSignificantBits();
    long number = earlier != null && earlier.digest() == digest ? earlier.number() : serial;
    return new Gathering(step, number, serial, members.size(), digest, members.isEmpty());
  }

  static Gathering read(ByteReader in) {
    return new Gathering(
        in.text(), in.number(), in.number(), in.smallNumber(), in.sortable(), in.flag());
  }

  ByteWriter write(ByteWriter out) {
    return out.text(step)
        .number(number)
        .number(round)
        .number(size)
        .sortable(digest)
        .flag(fulfilled);
  }

  public boolean ofChildren() {
    return !step.equals(AFTER);
  }

  public boolean repeated() {
    return round != number;
  }

  public Watch watch(TaskKey waiter, int index) {
    return new Watch(waiter, number, round, index);
  }

  Gathering asFulfilled() {
    return new Gathering(step, number, round, size, digest, true);
  }
}
