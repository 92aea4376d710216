package dev.scheduler.core.port.store;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Deletes some of the rows of a table that all partitions share, a page at a time. */
public final class Purge {
  private static final int PAGE_ROWS = 500;

  private static final Bytes START = Bytes.wrap(new byte[] {0});
  private static final Bytes END = new ByteWriter().sortable(Long.MAX_VALUE).toBytes();

  private final Store store;
  private final Predicate<Row> unwanted;
  private final long stamp;

  public Purge(Store store, Predicate<Row> unwanted, long nowMs) {
    this.store = store;
    this.unwanted = unwanted;
    // The rows are stamped by other instances' clocks.
    stamp = (nowMs + 5_000) * 1_000;
  }

  /** Goes through these shelves, one after another. */
  public CompletableFuture<Void> shelves(Table table, long first, long last) {
    return first > last
        ? Futures.done()
        : delete(new Shelf(table, Shelf.SHARED, first), START)
            .thenCompose(done -> shelves(table, first + 1, last));
  }

  private CompletableFuture<Void> delete(Shelf shelf, Bytes from) {
    return store
        .scan(shelf, from, END, PAGE_ROWS)
        .thenCompose(
            rows -> {
              Writes deletes = new Writes();
              rows.stream()
                  .filter(unwanted)
                  .forEach(row -> deletes.add(shelf, new Change.Delete(row.key())));
              return deletes
                  .send(store, stamp)
                  .thenCompose(
                      done ->
                          rows.size() < PAGE_ROWS
                              ? Futures.done()
                              : delete(shelf, rows.get(PAGE_ROWS - 1).key().successor()));
            });
  }
}
