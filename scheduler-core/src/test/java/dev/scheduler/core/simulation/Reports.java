package dev.scheduler.core.simulation;

import dev.scheduler.core.partition.tables.Rejection;
import java.util.List;
import java.util.function.Predicate;

/** Checks that the list of rejections has every rejection and knowable loss, and nothing else. */
record Reports(World world, List<Rejection> stored) {
  private static final String LOST = "records-lost";
  private static final String EXPIRED = "records-expired";

  void check() {
    for (int partition = 0; partition < world.topic().partitions(); partition++) {
      check(partition, world.topic().log(partition));
    }
  }

  private void check(int partition, FakeLog log) {
    Timeline timeline = world.timeline();
    List<Rejection> rows = stored.stream().filter(row -> row.partition() == partition).toList();
    for (Rejection row : rows) {
      boolean founded =
          row.reason().startsWith(LOST)
              ? log.cuts() > 0 || log.start() > 0
              : row.reason().startsWith(EXPIRED)
                  ? row.offset() < log.start()
                  : log.history.stream()
                      .anyMatch(record -> record.rejected && record.offset() == row.offset());
      timeline.check(founded, "nothing gives cause for %s", row);
    }
    for (Published record : log.history) {
      if (record.submission == null && !record.gone()) {
        require(rows, row -> row.offset() == record.offset(), "the rejection of " + record);
      } else if (record.expired && !record.read && log.cuts() == 0) {
        require(rows, row -> expires(row, record.offset()), "the expiry of " + record);
      }
    }
    for (long offset : log.knowableCuts) {
      require(
          rows,
          row -> row.reason().startsWith(LOST) && row.offset() <= offset,
          "the cut of partition " + partition + " at " + offset);
    }
    // An origin whose own log is cut starts afresh, and no longer names its earlier forwards.
    if (log.order.skippedAForward(original -> world.topic().log(original.partition).cuts() == 0)) {
      require(
          rows,
          row -> row.reason().startsWith(LOST) || row.reason().startsWith(EXPIRED),
          "the loss of a forward to partition " + partition);
    }
  }

  private void require(List<Rejection> rows, Predicate<Rejection> wanted, String what) {
    world.timeline().check(rows.stream().anyMatch(wanted), "G1: %s is not listed", what);
  }

  private static boolean expires(Rejection row, long offset) {
    return row.reason().startsWith(EXPIRED)
        && row.offset() <= offset
        && offset < row.offset() + Long.parseLong(row.reason().replaceAll("\\D", ""));
  }
}
