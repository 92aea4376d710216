package dev.scheduler.core.partition.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * A stored snapshot. Its manifest is one row, written last, which also holds the first chunk.
 *
 * @param next the first commit that it lacks
 * @param garbage the shelves that it makes needless, listed in case its writer dies before dropping
 *     them
 */
record Snapshot(long stamp, LogPosition next, List<Shelf> garbage, Bytes body) {
  private static final int VERSION = 1;
  private static final int CHUNK_BYTES = 512 * 1024;
  private static final Bytes MANIFEST = Bytes.utf8("manifest");

  /** The shelves that hold its further chunks. */
  List<Shelf> shelves(int partition) {
    return body.length() > CHUNK_BYTES ? List.of(chunkShelf(partition, stamp)) : List.of();
  }

  CompletableFuture<Void> write(Store store, int partition) {
    int chunks = (body.length() + CHUNK_BYTES - 1) / CHUNK_BYTES;
    Writes further = new Writes();
    for (int index = 1; index < chunks; index++) {
      further.add(chunkShelf(partition, stamp), new Change.Put(chunkKey(index), chunk(index)));
    }
    ByteWriter manifest =
        new ByteWriter()
            .tag(VERSION)
            .number(stamp)
            .number(next.epoch())
            .number(next.index())
            .number(garbage.size());
    garbage.forEach(shelf -> manifest.flag(shelf.table() == Table.LOG).number(shelf.number()));
    Change put = new Change.Put(MANIFEST, manifest.number(chunks).bytes(chunk(0)).toBytes());
    return further
        .send(store, stamp)
        .thenCompose(sent -> store.write(manifestShelf(partition), List.of(put), stamp));
  }

  static CompletableFuture<Optional<Snapshot>> read(Store store, int partition) {
    return store
        .get(manifestShelf(partition), List.of(MANIFEST))
        .thenCompose(
            rows ->
                rows.isEmpty()
                    ? completedFuture(Optional.empty())
                    : read(store, partition, rows.get(0).value()).thenApply(Optional::of));
  }

  private static CompletableFuture<Snapshot> read(Store store, int partition, Bytes manifest) {
    ByteReader in = new ByteReader(manifest).version(VERSION);
    long stamp = in.number();
    LogPosition next = new LogPosition(in.number(), in.number());
    List<Shelf> garbage = new ArrayList<>();
    for (int left = in.smallNumber(); left > 0; left--) {
      garbage.add(new Shelf(in.flag() ? Table.LOG : Table.SNAPSHOTS, partition, in.number()));
    }
    List<Integer> further = IntStream.range(1, in.smallNumber()).boxed().toList();
    ByteWriter body = new ByteWriter().raw(in.bytes().array());
    return Futures.each(
            further, index -> store.get(chunkShelf(partition, stamp), List.of(chunkKey(index))))
        .thenApply(
            chunks -> {
              for (List<Row> chunk : chunks) {
                if (chunk.isEmpty()) {
                  throw new MalformedException("a chunk of snapshot " + stamp + " is missing");
                }
                body.raw(chunk.get(0).value().array());
              }
              return new Snapshot(stamp, next, garbage, body.toBytes());
            });
  }

  private Bytes chunk(int index) {
    int start = index * CHUNK_BYTES;
    return Bytes.wrap(
        Arrays.copyOfRange(body.array(), start, Math.min(start + CHUNK_BYTES, body.length())));
  }

  private static Bytes chunkKey(int index) {
    return new ByteWriter(8).sortable(index).toBytes();
  }

  private static Shelf chunkShelf(int partition, long stamp) {
    return new Shelf(Table.SNAPSHOTS, partition, stamp);
  }

  private static Shelf manifestShelf(int partition) {
    return new Shelf(Table.SNAPSHOTS, partition, 0);
  }
}
