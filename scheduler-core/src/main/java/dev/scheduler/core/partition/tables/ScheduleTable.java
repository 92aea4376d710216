package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.store.Table;
import dev.scheduler.core.port.store.Writes;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The {@code schedules} table: the names of a partition's schedules, in order, for lists. They are
 * hints.
 */
public record ScheduleTable(Store store, Layout layout) {
  /** No text starts with this byte. */
  private static final Bytes END = Bytes.wrap(new byte[] {(byte) 0xFF});

  private static final Bytes VERSION = Bytes.wrap(new byte[] {1});

  /** Another partition's table. */
  public ScheduleTable of(int partition) {
    return new ScheduleTable(store, layout.of(partition));
  }

  /** Adds or removes the name of each timer among the tasks. */
  public void put(Writes writes, List<Task> tasks) {
    for (Task task : tasks) {
      if (task.key().timer()) {
        Bytes key = ScheduleKey.of(task.key()).bytes();
        writes.add(shelf(), task.open() ? new Change.Put(key, VERSION) : new Change.Delete(key));
      }
    }
  }

  /** The first names after {@code last}, in its tenant or in all tenants. */
  public CompletableFuture<List<ScheduleKey>> after(
      ScheduleKey last, boolean sameTenant, int limit) {
    return store
        .scan(
            shelf(),
            last.bytes().successor(),
            sameTenant ? Bytes.utf8(last.tenant() + '\1') : END,
            limit)
        .thenApply(rows -> rows.stream().map(row -> ScheduleKey.read(row.key())).toList());
  }

  private Shelf shelf() {
    return new Shelf(Table.SCHEDULES, layout.partition(), 0);
  }
}
