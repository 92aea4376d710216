package dev.scheduler.core.model.flow;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Watch;
import java.util.BitSet;

/** Which members of a gathering have ended, and which of those did not succeed (rule 25). */
public final class Tally {
  /** How many identities one page of a gathering's roll has. */
  public static final int ROLL_PAGE = 64;

  private final BitSet ended;
  private final BitSet failed;
  private int size;
  private long round;
  private boolean closed;

  public Tally(int size, long round) {
    this(size, round, false, new BitSet(), new BitSet());
  }

  private Tally(int size, long round, boolean closed, BitSet ended, BitSet failed) {
    this.size = size;
    this.round = round;
    this.closed = closed;
    this.ended = ended;
    this.failed = failed;
  }

  public static Tally read(Bytes bytes) {
    ByteReader in = new ByteReader(bytes);
    return new Tally(
        in.smallNumber(),
        in.number(),
        in.flag(),
        BitSet.valueOf(in.bytes().array()),
        BitSet.valueOf(in.bytes().array()));
  }

  public Bytes bytes() {
    return new ByteWriter(32 + size / 4)
        .number(size)
        .number(round)
        .flag(closed)
        .bytes(Bytes.wrap(ended.toByteArray()))
        .bytes(Bytes.wrap(failed.toByteArray()))
        .toBytes();
  }

  public int size() {
    return size;
  }

  public long round() {
    return round;
  }

  public int succeeded() {
    return ended.cardinality() - failed();
  }

  public int failed() {
    return failed.cardinality();
  }

  public boolean complete() {
    return nextOpen(0) == size;
  }

  public boolean hasEnded(int index) {
    return ended.get(index);
  }

  public boolean hasFailed(int index) {
    return failed.get(index);
  }

  /** The first member from an index on that has not ended, or the size if there is none. */
  public int nextOpen(int from) {
    return Math.min(size, ended.nextClearBit(from));
  }

  /** Whether reports for this watch count. */
  public boolean takes(Watch watch) {
    return !closed && watch.round() == round;
  }

  public void end(int index, boolean succeeded) {
    ended.set(index);
    failed.set(index, !succeeded);
  }

  /** Begins another round, which waits again for all that have not succeeded. */
  public void reopen(long nextRound) {
    round = nextRound;
    ended.andNot(failed);
    failed.clear();
  }

  /** Its notes are being deleted, so it takes no more reports. */
  public void close() {
    closed = true;
  }

  /** The notes of all members from this index on have been deleted. */
  public void shrinkTo(int index) {
    size = index;
  }

  public boolean closed() {
    return closed;
  }
}
