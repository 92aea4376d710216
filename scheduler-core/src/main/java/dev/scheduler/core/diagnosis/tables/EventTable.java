package dev.scheduler.core.diagnosis.tables;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.TimelineEntry;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Purge;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The {@code events} table, which is the timeline: a shelf for each day, newest first. */
public record EventTable(Store store) {
  public static final long KEEP_MS = Duration.ofDays(30).toMillis();

  private static final int VERSION = 1;
  private static final long DAY_MS = Duration.ofDays(1).toMillis();

  /** Storing an entry again changes nothing. */
  public CompletableFuture<Void> put(List<TimelineEntry> entries, long nowMs) {
    Writes writes = new Writes();
    for (TimelineEntry entry : entries) {
      Bytes value =
          new ByteWriter()
              .tag(VERSION)
              .text(entry.kind())
              .text(entry.subject())
              .text(entry.detail())
              .toBytes();
      writes.add(
          shelf(entry.atMs() / DAY_MS), new Change.Put(entry.key(), value, (int) (KEEP_MS / 1000)));
    }
    return writes.send(store, nowMs * 1000);
  }

  /** The place in the timeline before all entries of a time or earlier. */
  public static Bytes at(long ms) {
    return new ByteWriter().sortable(~ms).toBytes();
  }

  /** The entries that follow a place, back to a time. */
  public CompletableFuture<List<TimelineEntry>> list(
      Bytes after, long sinceMs, int limit, long nowMs) {
    long newestMs = Math.min(nowMs + DAY_MS, ~new ByteReader(after).sortable());
    return collect(
        new ArrayList<>(),
        newestMs / DAY_MS,
        after.successor(),
        Math.max(sinceMs, nowMs - KEEP_MS),
        limit);
  }

  public CompletableFuture<Void> erase(Set<String> tenants, long nowMs) {
    return new Purge(store, row -> decode(row).tellsOf(tenants::contains), nowMs)
        .shelves(Table.EVENTS, (nowMs - KEEP_MS) / DAY_MS - 1, nowMs / DAY_MS + 1);
  }

  private CompletableFuture<List<TimelineEntry>> collect(
      List<TimelineEntry> found, long day, Bytes from, long sinceMs, int limit) {
    Bytes to = at(sinceMs - 1);
    if (found.size() == limit || day < sinceMs / DAY_MS || from.compareTo(to) >= 0) {
      return completedFuture(found);
    }
    return store
        .scan(shelf(day), from, to, limit - found.size())
        .thenCompose(
            rows -> {
              rows.forEach(row -> found.add(decode(row)));
              return collect(found, day - 1, from, sinceMs, limit);
            });
  }

  private static TimelineEntry decode(Row row) {
    ByteReader key = new ByteReader(row.key());
    ByteReader value = new ByteReader(row.value()).version(VERSION);
    long atMs = ~key.sortable();
    long serial = ~key.sortable();
    return new TimelineEntry(atMs, key.text(), serial, value.text(), value.text(), value.text());
  }

  private static Shelf shelf(long day) {
    return new Shelf(Table.EVENTS, Shelf.SHARED, day);
  }
}
