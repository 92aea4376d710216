package dev.scheduler.core.port.store;

import dev.scheduler.core.bytes.Bytes;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The database. A read sees every write that completed before it began, and whatever one read has
 * seen, later reads see too. A write that fails may still land, at any later time.
 */
public interface Store {
  /** Applies the changes together. For each key the highest stamp wins, whatever the order. */
  CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp);

  /** Those of the rows that exist, in any order. */
  CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys);

  /** The first rows from one key up to, but not including, another. */
  CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit);

  /** The last rows of such a range, the last first. */
  CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit);

  /** As {@link #scan}, but gives only the keys. It may fail with {@link CrowdedRangeException}. */
  default CompletableFuture<List<Bytes>> keys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return scan(shelf, from, to, limit).thenApply(rows -> rows.stream().map(Row::key).toList());
  }

  /** Raises a partition's epoch by one, and fails unless this very call was the one that did. */
  CompletableFuture<Long> claim(int partition, String owner);

  /** The partition's epoch: 0 before the first claim. */
  CompletableFuture<Long> epoch(int partition);

  /**
   * Fixes how many commits an epoch has. The first call wins, and every call returns its length.
   */
  CompletableFuture<Long> seal(int partition, long epoch, long length);
}
