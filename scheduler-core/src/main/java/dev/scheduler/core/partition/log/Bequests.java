package dev.scheduler.core.partition.log;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a parent's bequest from its split until its heir has logged it. Each try at a split stores
 * one under a name of its own, and the commit of the split says which one counts.
 */
public record Bequests(Store store, int parent) {
  private static final int CHUNK_BYTES = 512 * 1024;

  public CompletableFuture<Void> write(Bytes name, Bytes bequest, long stamp) {
    Writes writes = new Writes();
    int chunks = (bequest.length() + CHUNK_BYTES - 1) / CHUNK_BYTES;
    for (int index = 0; index < chunks; index++) {
      int start = index * CHUNK_BYTES;
      byte[] chunk =
          Arrays.copyOfRange(
              bequest.array(), start, Math.min(start + CHUNK_BYTES, bequest.length()));
      writes.add(
          shelf(),
          new Change.Put(
              key(name, index),
              new ByteWriter().number(chunks).bytes(Bytes.wrap(chunk)).toBytes()));
    }
    return writes.send(store, stamp);
  }

  /** Fails with {@link MalformedException} if it is not there. */
  public CompletableFuture<Bytes> read(Bytes name) {
    return readOn(name, 0, new ByteWriter());
  }

  /** Deletes them all. */
  public CompletableFuture<Void> drop(long stamp) {
    return store.write(shelf(), List.of(new Change.Drop()), stamp);
  }

  private CompletableFuture<Bytes> readOn(Bytes name, int index, ByteWriter bequest) {
    return store
        .get(shelf(), List.of(key(name, index)))
        .thenCompose(
            rows -> {
              if (rows.isEmpty()) {
                throw new MalformedException(
                    "a part of the bequest of partition " + parent + " is missing");
              }
              ByteReader in = new ByteReader(rows.get(0).value());
              int chunks = in.smallNumber();
              bequest.raw(in.bytes().array());
              return index + 1 < chunks
                  ? readOn(name, index + 1, bequest)
                  : completedFuture(bequest.toBytes());
            });
  }

  private static Bytes key(Bytes name, int index) {
    return new ByteWriter().bytes(name).sortable(index).toBytes();
  }

  /** Snapshots have the shelves from 0 up. */
  private Shelf shelf() {
    return new Shelf(Table.SNAPSHOTS, parent, -1);
  }
}
