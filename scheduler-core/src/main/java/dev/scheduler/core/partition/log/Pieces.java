package dev.scheduler.core.partition.log;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts a commit that is too large for one row into several, as a wide fan-out needs. It counts only
 * if all its rows are in the log, so no half of it takes effect.
 */
final class Pieces {
  private static final int PIECE_BYTES = 4 << 20;

  /** A piece starts with one of these, and a whole commit with its format's version. */
  private static final int MORE = 0xFF;

  private static final int LAST = 0xFE;

  private Pieces() {}

  static List<Bytes> cut(Bytes commit) {
    if (commit.length() <= PIECE_BYTES) {
      return List.of(commit);
    }
    List<Bytes> rows = new ArrayList<>();
    for (int from = 0; from < commit.length(); from += PIECE_BYTES) {
      int length = Math.min(PIECE_BYTES, commit.length() - from);
      ByteBuffer row =
          ByteBuffer.allocate(1 + length)
              .put((byte) (from + length == commit.length() ? LAST : MORE));
      rows.add(Bytes.wrap(row.put(commit.array(), from, length).array()));
    }
    return rows;
  }

  /** The whole commits among the rows of one epoch. */
  static List<Bytes> join(List<Bytes> rows) {
    List<Bytes> commits = new ArrayList<>();
    ByteWriter begun = new ByteWriter();
    for (Bytes row : rows) {
      int tag = new ByteReader(row).tag();
      if (tag != MORE && tag != LAST) {
        commits.add(row);
        continue;
      }
      begun.raw(Arrays.copyOfRange(row.array(), 1, row.length()));
      if (tag == LAST) {
        commits.add(begun.toBytes());
        begun = new ByteWriter();
      }
    }
    return commits;
  }
}
