package dev.scheduler.core.pool;

import static java.util.Objects.requireNonNullElse;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.store.Change;
import dev.scheduler.core.store.Shelf;
import dev.scheduler.core.store.Store;
import dev.scheduler.core.store.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A pool's stored settings.
 *
 * @param stamp rises with each change
 */
public record PoolSettings(long stamp, boolean paused, long leaseMs) {
  public static final PoolSettings DEFAULT = new PoolSettings(0, false, 20_000);
  public static final long MIN_LEASE_MS = 1_000;
  public static final long MAX_LEASE_MS = 3_600_000;

  private static final int VERSION = 1;
  private static final Shelf SHELF = new Shelf(Table.SETTINGS, Shelf.SHARED, 0);

  /** The fields to change; a null one stays as it is. */
  public record Patch(@Nullable Boolean paused, @Nullable Long leaseMs) {
    public static final Patch NOTHING = new Patch(null, null);
  }

  public PoolSettings with(Patch patch, long nowMs) {
    return new PoolSettings(
        Math.max(stamp + 1, nowMs * 1000),
        requireNonNullElse(patch.paused(), paused),
        requireNonNullElse(patch.leaseMs(), leaseMs));
  }

  public static CompletableFuture<PoolSettings> load(Store store, String pool) {
    return store
        .get(SHELF, List.of(Bytes.utf8(pool)))
        .thenApply(
            rows -> {
              if (rows.isEmpty()) {
                return DEFAULT;
              }
              ByteReader in = new ByteReader(rows.get(0).value()).version(VERSION);
              return new PoolSettings(in.number(), in.flag(), in.number());
            });
  }

  public CompletableFuture<Void> save(Store store, String pool) {
    Bytes value =
        new ByteWriter().tag(VERSION).number(stamp).flag(paused).number(leaseMs).toBytes();
    return store.write(SHELF, List.of(new Change.Put(Bytes.utf8(pool), value)), stamp);
  }
}
