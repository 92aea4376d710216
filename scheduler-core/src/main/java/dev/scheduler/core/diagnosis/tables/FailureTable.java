package dev.scheduler.core.diagnosis.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Failure;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The {@code failures} table: a shelf for each hour, in which each process keeps its own count of
 * each group.
 */
public record FailureTable(Store store) {
  public static final long KEEP_MS = Duration.ofDays(7).toMillis();
  public static final long HOUR_MS = Duration.ofHours(1).toMillis();

  private static final int ROWS_PER_HOUR = 5_000;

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
    return Futures.each(
            hours,
            hour ->
                store.scan(
                    shelf(hour),
                    Bytes.wrap(new byte[] {0}),
                    Bytes.wrap(new byte[] {1}),
                    ROWS_PER_HOUR))
        .thenApply(
            shelves ->
                shelves.stream()
                    .flatMap(List::stream)
                    .map(row -> Failure.read(new ByteReader(row.value())))
                    .collect(Collectors.toMap(Failure::group, failure -> failure, Failure::plus))
                    .values()
                    .stream()
                    .filter(failure -> failure.lastAtMs() >= sinceMs)
                    .sorted(
                        Comparator.comparingLong(Failure::count)
                            .reversed()
                            .thenComparing(Failure::group))
                    .toList());
  }

  private static Shelf shelf(long hour) {
    return new Shelf(Table.FAILURES, Shelf.SHARED, hour);
  }
}
