package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.MalformedException;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.port.Futures;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The {@code tasks} and {@code large_tasks} tables. A large task leaves only its size in {@code
 * tasks}, so a read of many ids has a known bound in bytes.
 */
public final class TaskTables {
  /** The most that a row of {@code tasks} holds. */
  public static final int INLINE_BYTES = 4096;

  private static final int VERSION = 1;

  /** A large row outlives the row that points to it. */
  private static final int LARGE_ROW_EXTRA_SECONDS = 3600;

  /** What a read found under a key. */
  public sealed interface Found {
    record Present(Task task, boolean large) implements Found {}

    record Unreadable(String cause) implements Found {}

    /** A large task, for which this read had no room. */
    record Deferred(int bytes) implements Found {}
  }

  private final Store store;
  private final Layout layout;

  public TaskTables(Store store, Layout layout) {
    this.store = store;
    this.layout = layout;
  }

  /** Writes the whole task, and returns whether it is a large one. */
  public boolean put(Writes writes, Task task, long nowMs) {
    ByteWriter out = new ByteWriter(task.contentBytes() + 64).tag(VERSION).flag(true);
    TaskCodec.writeSpec(out, task.spec());
    TaskCodec.writeProgress(out, task);
    Bytes key = key(task.key());
    Bytes value = out.toBytes();
    int ttlSeconds = layout.ttlSeconds(task, nowMs);
    boolean large = value.length() > INLINE_BYTES;
    if (large) {
      int largeTtl = task.open() ? Change.FOREVER : ttlSeconds + LARGE_ROW_EXTRA_SECONDS;
      writes.add(largeShelf(task.key()), new Change.Put(key, value, largeTtl));
      value = new ByteWriter().tag(VERSION).flag(false).number(value.length()).toBytes();
    }
    writes.add(layout.shelf(Table.TASKS, task.key().id()), new Change.Put(key, value, ttlSeconds));
    return large;
  }

  public void deleteLarge(Writes writes, TaskKey key) {
    writes.add(largeShelf(key), new Change.Delete(key(key)));
  }

  /**
   * Reads tasks; absent ones are left out. Large ones are read in order while there is room, and at
   * least one.
   */
  public CompletableFuture<Map<TaskKey, Found>> get(Collection<TaskKey> keys, long largeBytes) {
    Map<Shelf, List<Bytes>> shelves = new LinkedHashMap<>();
    for (TaskKey key : keys) {
      shelves
          .computeIfAbsent(layout.shelf(Table.TASKS, key.id()), shelf -> new ArrayList<>())
          .add(key(key));
    }
    return Futures.each(shelves.entrySet(), shelf -> store.get(shelf.getKey(), shelf.getValue()))
        .thenCompose(
            results -> {
              Map<TaskKey, Found> found = new HashMap<>();
              for (List<Row> rows : results) {
                for (Row row : rows) {
                  TaskKey key = TaskKey.read(new ByteReader(row.key()));
                  found.put(key, decode(key, row.value()));
                }
              }
              return Futures.each(fitting(keys, found, largeBytes), key -> getLarge(key, found))
                  .thenApply(done -> found);
            });
  }

  /** The stored identities with this id, in one tenant or in any. */
  public CompletableFuture<List<TaskKey>> find(String id, @Nullable String tenant, int limit) {
    ByteWriter prefix = new ByteWriter().text(id);
    Bytes from = (tenant == null ? prefix : prefix.text(tenant)).toBytes();
    Bytes to = pastLengths(prefix);
    return store
        .scan(layout.shelf(Table.TASKS, id), from, to, limit)
        .thenApply(
            rows -> rows.stream().map(row -> TaskKey.read(new ByteReader(row.key()))).toList());
  }

  public int buckets() {
    return layout.buckets();
  }

  public long bucket(TaskKey key) {
    return layout.shelf(Table.TASKS, key.id()).number();
  }

  /** The first identities of a bucket, or those that follow one. */
  public CompletableFuture<List<TaskKey>> keys(int bucket, @Nullable TaskKey after, int limit) {
    Bytes from = after == null ? Bytes.wrap(new byte[] {0}) : key(after).successor();
    return store
        .keys(
            new Shelf(Table.TASKS, layout.partition(), bucket),
            from,
            pastLengths(new ByteWriter()),
            limit)
        .thenApply(keys -> keys.stream().map(key -> TaskKey.read(new ByteReader(key))).toList());
  }

  /**
   * A key past all in which a length follows the prefix: none is so long that it starts like this.
   */
  private static Bytes pastLengths(ByteWriter prefix) {
    return prefix.tag(0xFF).tag(0xFF).toBytes();
  }

  private static List<TaskKey> fitting(
      Collection<TaskKey> keys, Map<TaskKey, Found> found, long roomBytes) {
    List<TaskKey> fitting = new ArrayList<>();
    if (!found.isEmpty()) {
      for (TaskKey key : keys) {
        if (roomBytes > 0 && found.get(key) instanceof Found.Deferred deferred) {
          fitting.add(key);
          roomBytes -= deferred.bytes();
        }
      }
    }
    return fitting;
  }

  private CompletableFuture<Void> getLarge(TaskKey key, Map<TaskKey, Found> found) {
    return store
        .get(largeShelf(key), List.of(key(key)))
        .thenAccept(
            rows ->
                found.put(
                    key,
                    rows.isEmpty()
                        ? new Found.Unreadable("its row in large_tasks is missing")
                        : decode(key, rows.get(0).value())));
  }

  private static Found decode(TaskKey key, Bytes value) {
    try {
      ByteReader in = new ByteReader(value).storedVersion(VERSION);
      if (!in.flag()) {
        return new Found.Deferred(in.smallNumber());
      }
      return new Found.Present(
          TaskCodec.readProgress(in, key, TaskCodec.readSpec(in)), value.length() > INLINE_BYTES);
    } catch (MalformedException e) {
      return new Found.Unreadable(String.valueOf(e.getMessage()));
    }
  }

  /** A shelf to a task, since none is ever read together with another. */
  private Shelf largeShelf(TaskKey key) {
    return new Shelf(Table.LARGE_TASKS, layout.partition(), Arrays.hashCode(key(key).array()));
  }

  private static Bytes key(TaskKey key) {
    return key.write(new ByteWriter()).toBytes();
  }
}
