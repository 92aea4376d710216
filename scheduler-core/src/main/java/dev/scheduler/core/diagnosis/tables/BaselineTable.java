package dev.scheduler.core.diagnosis.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.diagnosis.Baseline;
import dev.scheduler.core.diagnosis.Work;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * The baselines, in the {@code settings} table. Each instance sees a fair share of the tasks, so
 * the last to write stands.
 */
public record BaselineTable(Store store) {
  public static final int MOST = 1_000;

  private static final int VERSION = 1;
  private static final Shelf SHELF = new Shelf(Table.SETTINGS, Shelf.SHARED, 2);
  private static final int KEEP_SECONDS = (int) Duration.ofDays(60).toSeconds();

  public CompletableFuture<Void> put(Map<Work, Baseline> baselines, long nowMs) {
    Writes writes = new Writes();
    baselines.forEach(
        (work, baseline) ->
            writes.add(
                SHELF,
                new Change.Put(
                    new ByteWriter().tag(0).text(work.pool()).text(work.type()).toBytes(),
                    new ByteWriter()
                        .tag(VERSION)
                        .number(baseline.count())
                        .number(baseline.meanMicros())
                        .toBytes(),
                    KEEP_SECONDS)));
    return writes.send(store, nowMs * 1000);
  }

  public CompletableFuture<Map<Work, Baseline>> all() {
    return store
        .scan(SHELF, Bytes.wrap(new byte[] {0}), Bytes.wrap(new byte[] {1}), MOST)
        .thenApply(
            rows -> {
              Map<Work, Baseline> all = new HashMap<>();
              for (Row row : rows) {
                ByteReader key = new ByteReader(row.key(), 1);
                ByteReader value = new ByteReader(row.value()).version(VERSION);
                all.put(
                    new Work(key.text(), key.text()), new Baseline(value.number(), value.number()));
              }
              return all;
            });
  }
}
