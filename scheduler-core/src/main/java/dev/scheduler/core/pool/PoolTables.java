package dev.scheduler.core.pool;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.settings.StoredSettings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * What a pool reads when it starts: a copy of its settings, its notes on workers, and the tenant of
 * each recycled worker.
 */
public record PoolTables(Store store, String pool) {
  private static final Shelf SETTINGS = new Shelf(Table.SETTINGS, Shelf.SHARED, 0);
  private static final Shelf BINDINGS = new Shelf(Table.SETTINGS, Shelf.SHARED, 1);
  private static final Shelf NOTES = new Shelf(Table.SETTINGS, Shelf.SHARED, 5);
  private static final int VERSION = 1;
  private static final int PAGE_POOLS = 200;
  private static final int BINDING_SECONDS = 365 * 24 * 3_600;

  public CompletableFuture<StoredSettings> load() {
    return store
        .get(SETTINGS, List.of(Bytes.utf8(pool)))
        .thenApply(
            rows ->
                rows.isEmpty()
                    ? StoredSettings.NONE
                    : StoredSettings.read(new ByteReader(rows.get(0).value())));
  }

  /** The sum of all pools' versions, which rises with each change of any. */
  public static CompletableFuture<Long> sumOfVersions(Store store) {
    return sumOfVersions(store, Bytes.EMPTY);
  }

  private static CompletableFuture<Long> sumOfVersions(Store store, Bytes from) {
    // A pool's name is ASCII.
    return store
        .scan(SETTINGS, from, Bytes.wrap(new byte[] {-1}), PAGE_POOLS)
        .thenCompose(
            rows -> {
              long sum =
                  rows.stream()
                      .mapToLong(row -> StoredSettings.read(new ByteReader(row.value())).version())
                      .sum();
              return rows.size() < PAGE_POOLS
                  ? completedFuture(sum)
                  : sumOfVersions(store, Bytes.utf8(rows.get(PAGE_POOLS - 1).key().text() + "\0"))
                      .thenApply(rest -> sum + rest);
            });
  }

  /** The version is the stamp, so a former owner's late write undoes nothing. */
  public CompletableFuture<Void> save(StoredSettings settings) {
    return store.write(
        SETTINGS,
        List.of(new Change.Put(Bytes.utf8(pool), settings.write(new ByteWriter()).toBytes())),
        settings.version());
  }

  /** A row that cannot be decoded is passed to {@code unreadable}, and counts as no notes. */
  public CompletableFuture<WorkerNotes> loadNotes(Consumer<MalformedException> unreadable) {
    return store
        .get(NOTES, List.of(Bytes.utf8(pool)))
        .thenApply(
            rows -> {
              try {
                return rows.isEmpty() ? WorkerNotes.NONE : WorkerNotes.read(rows.get(0).value());
              } catch (MalformedException e) {
                unreadable.accept(e);
                return WorkerNotes.NONE;
              }
            });
  }

  /** All notes are one row, so that workers that come and go leave no tombstones. */
  public CompletableFuture<Void> save(WorkerNotes notes) {
    return store.write(
        NOTES, List.of(new Change.Put(Bytes.utf8(pool), notes.toBytes())), notes.stamp());
  }

  /** Gives the tenant that a worker serves, which is this one unless it has had another. */
  public CompletableFuture<String> bind(String worker, String tenant, long nowMs) {
    return store
        .get(BINDINGS, List.of(key(worker)))
        .thenCompose(
            rows -> {
              if (!rows.isEmpty()) {
                return CompletableFuture.completedFuture(
                    new ByteReader(rows.get(0).value()).version(VERSION).text());
              }
              Change put =
                  new Change.Put(
                      key(worker),
                      new ByteWriter().tag(VERSION).text(tenant).toBytes(),
                      BINDING_SECONDS);
              return store.write(BINDINGS, List.of(put), nowMs * 1_000).thenApply(done -> tenant);
            });
  }

  public CompletableFuture<Void> unbind(String worker, long nowMs) {
    return store.write(BINDINGS, List.of(new Change.Delete(key(worker))), nowMs * 1_000);
  }

  private Bytes key(String worker) {
    return new ByteWriter().text(pool).text(worker).toBytes();
  }
}
