package dev.scheduler.core.partition.log;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;

/** A commit's place: its owner's epoch, and its index within that epoch. */
record LogPosition(long epoch, long index) {
  static final LogPosition FIRST = new LogPosition(1, 0);
  static final int SEGMENT_COMMITS = 128;

  LogPosition next() {
    return new LogPosition(epoch, index + 1);
  }

  Shelf segment(int partition) {
    return new Shelf(Table.LOG, partition, epoch << 36 | index / SEGMENT_COMMITS);
  }

  Bytes key() {
    return new ByteWriter(8).sortable(index).toBytes();
  }

  LogPosition startOfNextSegment() {
    return new LogPosition(epoch, (index / SEGMENT_COMMITS + 1) * SEGMENT_COMMITS);
  }
}
