package dev.scheduler.core.port.store;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A store in memory that answers at once, and keeps tombstones as Cassandra does. */
public final class FakeStore implements Store {
  /** A row, or the tombstone of one when it has no value. */
  private record Cell(@Nullable Bytes value, long stamp, long expiresMs) {
    boolean beats(Cell other) {
      if (stamp != other.stamp) {
        return stamp > other.stamp;
      }
      return other.value != null && (value == null || value.compareTo(other.value) > 0);
    }
  }

  private record RangeTombstone(Bytes from, @Nullable Bytes to, long stamp) {
    boolean covers(Bytes key, Cell cell) {
      return cell.stamp <= stamp
          && from.compareTo(key) <= 0
          && (to == null || key.compareTo(to) < 0);
    }
  }

  private record Epoch(int partition, long number) {}

  /** A scan of keys that crosses more tombstones than this fails. */
  public int mostTombstones = 100_000;

  private final LongSupplier clockMs;
  private final Map<Shelf, NavigableMap<Bytes, Cell>> cells = new HashMap<>();
  private final Map<Shelf, List<RangeTombstone>> ranges = new HashMap<>();
  private final Map<Integer, Long> epochs = new HashMap<>();
  private final Map<Epoch, Long> lengths = new HashMap<>();

  /** The clock serves only to expire rows. */
  public FakeStore(LongSupplier clockMs) {
    this.clockMs = clockMs;
  }

  @Override
  public synchronized CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    for (Change change : changes) {
      if (change instanceof Change.Put put) {
        long expiresMs =
            put.ttlSeconds() == Change.FOREVER
                ? Long.MAX_VALUE
                : clockMs.getAsLong() + put.ttlSeconds() * 1000L;
        merge(shelf, put.key(), new Cell(put.value(), stamp, expiresMs));
      } else if (change instanceof Change.Delete delete) {
        merge(shelf, delete.key(), new Cell(null, stamp, Long.MAX_VALUE));
      } else if (change instanceof Change.DeleteRange range) {
        delete(shelf, new RangeTombstone(range.from(), range.to(), stamp));
      } else {
        delete(shelf, new RangeTombstone(Bytes.EMPTY, null, stamp));
      }
    }
    return Futures.done();
  }

  @Override
  public synchronized CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    NavigableMap<Bytes, Cell> rows = cells(shelf);
    return completedFuture(
        keys.stream()
            .distinct()
            .filter(key -> isLive(rows.get(key)))
            .map(key -> new Row(key, rows.get(key).value))
            .toList());
  }

  @Override
  public synchronized CompletableFuture<List<Row>> scan(
      Shelf shelf, Bytes from, Bytes to, int limit) {
    if (limit < 1) {
      throw new IllegalArgumentException("Cassandra refuses a limit of " + limit);
    }
    List<Row> rows = new ArrayList<>();
    for (Map.Entry<Bytes, Cell> row : cells(shelf).tailMap(from, true).entrySet()) {
      if (rows.size() == limit || row.getKey().compareTo(to) >= 0) {
        break;
      }
      if (isLive(row.getValue())) {
        rows.add(new Row(row.getKey(), row.getValue().value));
      }
    }
    return completedFuture(rows);
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    List<Row> rows = new ArrayList<>(scan(shelf, from, to, Integer.MAX_VALUE).join());
    Collections.reverse(rows);
    return completedFuture(rows.stream().limit(limit).toList());
  }

  @Override
  public synchronized CompletableFuture<List<Bytes>> keys(
      Shelf shelf, Bytes from, Bytes to, int limit) {
    List<Bytes> keys = scan(shelf, from, to, limit).join().stream().map(Row::key).toList();
    Bytes end = keys.size() == limit ? keys.get(limit - 1) : to;
    long crossed =
        cells(shelf).subMap(from, end).values().stream().filter(cell -> !isLive(cell)).count();
    return crossed > mostTombstones
        ? failedFuture(new CrowdedRangeException(shelf, null))
        : completedFuture(keys);
  }

  @Override
  public synchronized CompletableFuture<Long> claim(int partition, String owner) {
    return completedFuture(epochs.merge(partition, 1L, Long::sum));
  }

  @Override
  public synchronized CompletableFuture<Long> epoch(int partition) {
    return completedFuture(epochs.getOrDefault(partition, 0L));
  }

  @Override
  public synchronized CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return completedFuture(lengths.computeIfAbsent(new Epoch(partition, epoch), first -> length));
  }

  /** Every live row of a table, by shelf. */
  public synchronized Map<Shelf, List<Row>> rows(Table table) {
    Map<Shelf, List<Row>> found = new HashMap<>();
    cells.forEach(
        (shelf, rows) ->
            rows.forEach(
                (key, cell) -> {
                  if (shelf.table() == table && isLive(cell)) {
                    found
                        .computeIfAbsent(shelf, first -> new ArrayList<>())
                        .add(new Row(key, cell.value));
                  }
                }));
    return found;
  }

  /** Changes a row's value and keeps its stamp, as damage on disk would. */
  public synchronized void damage(Shelf shelf, Bytes key, Bytes value) {
    cells(shelf).compute(key, (same, cell) -> new Cell(value, cell.stamp, cell.expiresMs));
  }

  private void merge(Shelf shelf, Bytes key, Cell cell) {
    if (ranges.getOrDefault(shelf, List.of()).stream().noneMatch(gone -> gone.covers(key, cell))) {
      cells(shelf).merge(key, cell, (old, fresh) -> fresh.beats(old) ? fresh : old);
    }
  }

  private void delete(Shelf shelf, RangeTombstone range) {
    ranges.computeIfAbsent(shelf, first -> new ArrayList<>()).add(range);
    cells(shelf).entrySet().removeIf(row -> range.covers(row.getKey(), row.getValue()));
  }

  private NavigableMap<Bytes, Cell> cells(Shelf shelf) {
    return cells.computeIfAbsent(shelf, first -> new TreeMap<>());
  }

  private boolean isLive(@Nullable Cell cell) {
    return cell != null && cell.value != null && clockMs.getAsLong() < cell.expiresMs;
  }
}
