package dev.scheduler.core.actor.metrics;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Measure;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Times each call to a store, by operation and table. */
public final class MeteredStore implements Store {
  private final Store store;
  private final MeterRegistry registry;
  private final Vitals vitals;
  private final Map<String, Map<String, Timer>> timers = new ConcurrentHashMap<>();

  public MeteredStore(Store store, MeterRegistry registry, Vitals vitals) {
    this.vitals = vitals;
    this.store = store;
    this.registry = registry;
  }

  @Override
  public CompletableFuture<Void> write(Shelf shelf, List<Change> changes, long stamp) {
    return timed("write", shelf.table().name(), store.write(shelf, changes, stamp));
  }

  @Override
  public CompletableFuture<List<Row>> get(Shelf shelf, List<Bytes> keys) {
    return timed("get", shelf.table().name(), store.get(shelf, keys));
  }

  @Override
  public CompletableFuture<List<Row>> scan(Shelf shelf, Bytes from, Bytes to, int limit) {
    return timed("scan", shelf.table().name(), store.scan(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<List<Bytes>> keys(Shelf shelf, Bytes from, Bytes to, int limit) {
    return timed("keys", shelf.table().name(), store.keys(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<List<Row>> scanBackwards(Shelf shelf, Bytes from, Bytes to, int limit) {
    return timed("scan", shelf.table().name(), store.scanBackwards(shelf, from, to, limit));
  }

  @Override
  public CompletableFuture<Long> claim(int partition, String owner) {
    return timed("claim", "owners", store.claim(partition, owner));
  }

  @Override
  public CompletableFuture<Long> epoch(int partition) {
    return timed("get", "owners", store.epoch(partition));
  }

  @Override
  public CompletableFuture<Long> seal(int partition, long epoch, long length) {
    return timed("seal", "seals", store.seal(partition, epoch, length));
  }

  private <T> CompletableFuture<T> timed(
      String operation, String table, CompletableFuture<T> call) {
    long startNanos = System.nanoTime();
    Timer timer =
        timers
            .computeIfAbsent(operation, any -> new ConcurrentHashMap<>())
            .computeIfAbsent(
                table,
                any ->
                    Timer.builder("scheduler.cassandra.calls")
                        .description("Calls to Cassandra")
                        .tags("operation", operation, "table", table.toLowerCase(Locale.ROOT))
                        .register(registry));
    return call.whenComplete(
        (result, error) -> {
          long nanos = System.nanoTime() - startNanos;
          timer.record(nanos, TimeUnit.NANOSECONDS);
          // Only log writes and epoch reads, the two calls of a commit, count for the diagnosis.
          // Other writes are meant to wait for those.
          if (operation.equals("get")
              ? table.equals("owners")
              : operation.equals("write") && table.equals(Table.LOG.name())) {
            vitals.add(Measure.STORE_CALLS, 1);
            vitals.add(Measure.STORE_MS, TimeUnit.NANOSECONDS.toMillis(nanos));
          }
        });
  }
}
