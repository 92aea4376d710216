package dev.scheduler.core.port.store;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.port.Futures;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Many changes, sent as batches of one shelf each. */
public final class Writes {
  private static final int BATCH_CHANGES = 500;
  private static final int BATCH_BYTES = 256 * 1024;

  /** Few enough that commits do not queue behind a checkpoint. */
  private static final int BATCHES_AT_ONCE = 2;

  private final Map<Shelf, Batch> filling = new LinkedHashMap<>();
  private final List<Batch> batches = new ArrayList<>();

  public void add(Shelf shelf, Change change) {
    Batch batch = filling.get(shelf);
    if (batch == null || batch.changes.size() >= BATCH_CHANGES || batch.bytes >= BATCH_BYTES) {
      batch = new Batch(shelf);
      filling.put(shelf, batch);
      batches.add(batch);
    }
    batch.changes.add(change);
    batch.bytes += change instanceof Change.Put put ? put.key().length() + put.value().length() : 0;
  }

  /** Writes these changes, which must all be deletes, so that another owner can make them. */
  public void writeDeletes(ByteWriter out) {
    out.number(batches.size());
    for (Batch batch : batches) {
      out.text(batch.shelf.table().name())
          .number(batch.shelf.partition())
          .number(batch.shelf.number())
          .number(batch.changes.size());
      for (Change change : batch.changes) {
        if (change instanceof Change.DeleteRange range) {
          out.bytes(range.from()).optionalBytes(range.to());
        } else {
          out.bytes(((Change.Delete) change).key()).optionalBytes(null);
        }
      }
    }
  }

  public static Writes readDeletes(ByteReader in) {
    Writes writes = new Writes();
    for (int batches = in.smallNumber(); batches > 0; batches--) {
      Shelf shelf = new Shelf(Table.valueOf(in.text()), in.smallNumber(), in.number());
      for (int changes = in.smallNumber(); changes > 0; changes--) {
        Bytes from = in.bytes();
        Bytes to = in.optionalBytes();
        writes.add(shelf, to == null ? new Change.Delete(from) : new Change.DeleteRange(from, to));
      }
    }
    return writes;
  }

  public CompletableFuture<Void> send(Store store, long stamp) {
    Queue<Batch> left = new ConcurrentLinkedQueue<>(batches);
    return Futures.all(
        Stream.generate(() -> sendNext(store, stamp, left)).limit(BATCHES_AT_ONCE).toList());
  }

  private static CompletableFuture<Void> sendNext(Store store, long stamp, Queue<Batch> left) {
    Batch batch = left.poll();
    if (batch == null) {
      return Futures.done();
    }
    return store
        .write(batch.shelf, batch.changes, stamp)
        .thenCompose(sent -> sendNext(store, stamp, left));
  }

  private static final class Batch {
    final Shelf shelf;
    final List<Change> changes = new ArrayList<>();
    int bytes;

    Batch(Shelf shelf) {
      this.shelf = shelf;
    }
  }
}
