package dev.scheduler.core.partition;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A store whose next reads, or whose writes, can be made to fail. */
final class FlakyStore implements Store {
  int failingReads;
  boolean writesFail;
  Predicate<Shelf> refusesWrite = shelf -> false;
  Consumer<Shelf> beforeWrite = shelf -> {};

  final Map<Table, Integer> rowsRead = new EnumMap<>(Table.class);
  long largestReadBytes;
  int epochReads;

  private final Store store;

  FlakyStore(Store store) {
    this.store = store;
  }

  @Override
  public CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    beforeWrite.accept(shelf);
    return writesFail || refusesWrite.test(shelf) ? timeout() : store.write(shelf, changes, stamp);
  }

  @Override
  public CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    return failingReads-- > 0
        ? timeout()
        : store.get(shelf, keys).thenApply(rows -> counted(shelf, rows));
  }

  @Override
  public CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return failingReads-- > 0
        ? timeout()
        : store.scan(shelf, from, to, limit).thenApply(rows -> counted(shelf, rows));
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return failingReads-- > 0 ? timeout() : store.scanBackwards(shelf, from, to, limit);
  }

  @Override
  public CompletableFuture<List<Bytes>> keys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return failingReads-- > 0 ? timeout() : store.keys(shelf, from, to, limit);
  }

  @Override
  public CompletableFuture<Long> claim(int partition, String owner) {
    return store.claim(partition, owner);
  }

  @Override
  public CompletableFuture<Long> epoch(int partition) {
    epochReads++;
    return store.epoch(partition);
  }

  @Override
  public CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return store.seal(partition, epoch, length);
  }

  private List<Row> counted(Shelf shelf, List<Row> rows) {
    rowsRead.merge(shelf.table(), rows.size(), Integer::sum);
    largestReadBytes =
        Math.max(largestReadBytes, rows.stream().mapToLong(row -> row.value().length()).sum());
    return rows;
  }

  private static <T> CompletableFuture<T> timeout() {
    return CompletableFuture.failedFuture(new TimeoutException());
  }
}
