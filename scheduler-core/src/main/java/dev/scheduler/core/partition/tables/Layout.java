package dev.scheduler.core.partition.tables;

import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.port.store.Change;
import dev.scheduler.core.port.store.Shelf;
import dev.scheduler.core.port.store.Table;

/**
 * Where one partition's rows go, and how long final ones stay.
 *
 * @param buckets how many shelves each hashed table has in a partition; fixed at creation
 */
public record Layout(int partition, int buckets, long keepFinishedMs, long keepDeadMs) {
  Shelf shelf(Table table, String name) {
    return Shelf.hashed(table, partition, name, buckets);
  }

  /** The same for another partition. */
  Layout of(int other) {
    return new Layout(other, buckets, keepFinishedMs, keepDeadMs);
  }

  public long keepMs(State state) {
    return state == State.DEAD ? keepDeadMs : keepFinishedMs;
  }

  /** Only final tasks expire, and a rewrite does not lengthen their stay. */
  int ttlSeconds(Task task, long nowMs) {
    // An identity that is waited for must keep its watches until its task comes.
    if (task.open() || (task.flow() != null && !task.flow().watchers().isEmpty())) {
      return Change.FOREVER;
    }
    long leftMs = keepMs(task.state()) - Math.max(0, nowMs - task.endedAtMs());
    return (int) Math.max(1, (leftMs + 999) / 1000);
  }
}
