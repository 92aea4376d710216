package dev.scheduler.core.diagnosis.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Failure;
import dev.scheduler.core.diagnosis.FailureGroups;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Purge;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/**
 * The {@code failures} table: a shelf for each hour, in which each process keeps its own count of
 * each group.
 */
public record FailureTable(Store store) {
  public static final long KEEP_MS = Duration.ofDays(7).toMillis();
  public static final long HOUR_MS = Duration.ofHours(1).toMillis();

  private static final int PAGE_ROWS = 1_000;

  /** Past so many groups in one answer, further ones are added up by pool. */
  private static final int MOST_GROUPS = 20_000;

  /** Each failure holds all that the writer has counted in its hour. */
  public CompletableFuture<Void> put(String writer, Collection<Failure> failures, long nowMs) {
    Writes writes = new Writes();
    for (Failure failure : failures) {
      writes.add(
          shelf(failure.lastAtMs() / HOUR_MS),
          new Change.Put(
              new ByteWriter().tag(0).text(writer).text(failure.group()).toBytes(),
              failure.write(new ByteWriter()).toBytes(),
              (int) (KEEP_MS / 1000)));
    }
    return writes.send(store, nowMs * 1000);
  }

  /**
   * The groups that had a failure since a time, counted from the start of that hour. The largest
   * come first.
   */
  public CompletableFuture<List<Failure>> since(long sinceMs, long nowMs) {
    List<Long> hours =
        LongStream.rangeClosed(Math.max(sinceMs, nowMs - KEEP_MS) / HOUR_MS, nowMs / HOUR_MS)
            .boxed()
            .toList();
    FailureGroups groups = new FailureGroups(MOST_GROUPS);
    return Futures.each(hours, hour -> read(hour, Bytes.wrap(new byte[] {0}), groups))
        .thenApply(
            read ->
                groups.take().stream()
                    .filter(failure -> failure.lastAtMs() >= sinceMs)
                    .sorted(
                        Comparator.comparingLong(Failure::count)
                            .reversed()
                            .thenComparing(Failure::group))
                    .toList());
  }

  /** Deletes the groups whose example is of one of these tenants. */
  public CompletableFuture<Void> erase(Set<String> tenants, long nowMs) {
    return new Purge(
            store,
            row -> tenants.contains(Failure.read(new ByteReader(row.value())).task().tenant()),
            nowMs)
        .shelves(Table.FAILURES, (nowMs - KEEP_MS) / HOUR_MS - 1, nowMs / HOUR_MS + 1);
  }

  /** Adds an hour's rows to the groups, a page at a time, from a key to the end. */
  private CompletableFuture<Void> read(long hour, Bytes from, FailureGroups groups) {
    return store
        .scan(shelf(hour), from, Bytes.wrap(new byte[] {1}), PAGE_ROWS)
        .thenCompose(
            rows -> {
              // The hours are read side by side.
              synchronized (groups) {
                rows.forEach(row -> groups.add(Failure.read(new ByteReader(row.value()))));
              }
              return rows.size() < PAGE_ROWS
                  ? Futures.done()
                  : read(hour, rows.get(rows.size() - 1).key().successor(), groups);
            });
  }

  private static Shelf shelf(long hour) {
    return new Shelf(Table.FAILURES, Shelf.SHARED, hour);
  }
}
