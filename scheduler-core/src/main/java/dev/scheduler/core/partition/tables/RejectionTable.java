package dev.scheduler.core.partition.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.record.RecordTenant;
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
import org.jspecify.annotations.Nullable;

/** The {@code rejections} table: a shelf for each day, newest first. */
public final class RejectionTable {
  public static final long KEEP_MS = Duration.ofDays(30).toMillis();

  private static final int VERSION = 1;
  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final Bytes LAST_KEY = new ByteWriter().sortable(Long.MAX_VALUE).toBytes();

  private final Store store;

  public RejectionTable(Store store) {
    this.store = store;
  }

  /** Stores rejections. Storing one again changes nothing. */
  public CompletableFuture<Void> put(List<Rejection> rejections, long nowMs) {
    Writes writes = new Writes();
    for (Rejection rejection : rejections) {
      Bytes value =
          new ByteWriter()
              .tag(VERSION)
              .text(rejection.reason())
              .text(rejection.value())
              .text(rejection.tenant())
              .toBytes();
      writes.add(
          shelf(rejection.atMs() / DAY_MS),
          new Change.Put(key(rejection), value, (int) (KEEP_MS / 1000)));
    }
    return writes.send(store, nowMs * 1000);
  }

  /** A rejection's place in the list. */
  public static Bytes key(Rejection rejection) {
    return new ByteWriter()
        .sortable(~rejection.atMs())
        .sortable(rejection.partition())
        .sortable(~rejection.offset())
        .toBytes();
  }

  /** The newest rejections, or those that follow a {@link #key}. */
  public CompletableFuture<List<Rejection>> list(@Nullable Bytes after, int limit, long nowMs) {
    // Another instance's clock may already be in the next day.
    long newestMs = nowMs + DAY_MS;
    long day =
        (after == null ? newestMs : Math.min(newestMs, ~new ByteReader(after).sortable())) / DAY_MS;
    Bytes from =
        after == null ? new ByteWriter().sortable(Long.MIN_VALUE).toBytes() : after.successor();
    return collect(new ArrayList<>(), day, (nowMs - KEEP_MS) / DAY_MS, from, limit);
  }

  public CompletableFuture<Void> erase(Set<String> tenants, long nowMs) {
    return new Purge(store, row -> tenants.contains(decode(row).tenant()), nowMs)
        .shelves(Table.REJECTIONS, (nowMs - 2 * KEEP_MS) / DAY_MS, nowMs / DAY_MS + 1);
  }

  private CompletableFuture<List<Rejection>> collect(
      List<Rejection> found, long day, long oldestDay, Bytes from, int limit) {
    if (found.size() == limit || day < oldestDay) {
      return completedFuture(found);
    }
    return store
        .scan(shelf(day), from, LAST_KEY, limit - found.size())
        .thenCompose(
            rows -> {
              rows.forEach(row -> found.add(decode(row)));
              return collect(found, day - 1, oldestDay, from, limit);
            });
  }

  private static Rejection decode(Row row) {
    ByteReader key = new ByteReader(row.key());
    ByteReader value = new ByteReader(row.value()).version(VERSION);
    String reason = value.text();
    String start = value.text();
    // The first release stored no tenant.
    String tenant = value.hasMore() ? value.text() : RecordTenant.of(start.getBytes(UTF_8));
    return new Rejection(
        ~key.sortable(), (int) key.sortable(), ~key.sortable(), reason, start, tenant);
  }

  private static Shelf shelf(long day) {
    return new Shelf(Table.REJECTIONS, Shelf.SHARED, day);
  }
}
