package dev.scheduler.core.simulation;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.schedule.ScheduleKey;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.port.store.Row;
import dev.scheduler.core.port.store.Table;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks, once all is checkpointed, that the tables keep nothing that no task accounts for. */
record Leftovers(World world) {
  void check() {
    checkHomes(Table.TASKS, row -> TaskKey.read(new ByteReader(row.key())));
    checkHomes(Table.LARGE_TASKS, row -> TaskKey.read(new ByteReader(row.key())));
    checkHomes(Table.DUE, row -> TaskKey.read(new ByteReader(row.value(), 2)));
    checkHomes(Table.LINES, row -> TaskKey.read(new ByteReader(row.value(), 2)));
    checkHomes(Table.SCHEDULES, row -> ScheduleKey.read(row.key()).timer());
    checkHomes(
        Table.LINE_HEADS,
        row ->
            new TaskKey(
                "", ((LaneKey.Line) LaneKey.read(new ByteReader(row.key()))).orderingKey(), "any"));
    world
        .store()
        .rows(Table.SNAPSHOTS)
        .forEach(
            (shelf, rows) ->
                world
                    .timeline()
                    .check(
                        shelf.number() >= 0 || rows.isEmpty(), "a bequest is left in %s", shelf));
    Stream.concat(rows(Table.DUE), rows(Table.LINES)).forEach(this::checkEntry);
    // The second byte of a row of tasks says whether the task is in that row.
    Set<Bytes> large =
        rows(Table.TASKS)
            .filter(row -> row.value().array()[1] == 0)
            .map(Row::key)
            .collect(Collectors.toSet());
    rows(Table.LARGE_TASKS)
        .forEach(
            row ->
                world
                    .timeline()
                    .check(
                        large.contains(row.key()),
                        "large_tasks has an orphan of %s",
                        TaskKey.read(new ByteReader(row.key()))));
  }

  private void checkHomes(Table table, Function<Row, TaskKey> keyOf) {
    world
        .store()
        .rows(table)
        .forEach(
            (shelf, rows) -> {
              for (Row row : rows) {
                int hash = Notes.homeHash(keyOf.apply(row));
                world
                    .timeline()
                    .check(
                        hash == Notes.NO_HOME
                            || hash % world.grownPartitions() == shelf.partition(),
                        "%s still has a row of %s",
                        shelf,
                        keyOf.apply(row));
              }
            });
  }

  private void checkEntry(Row row) {
    // The task's key follows a version and a state.
    TaskKey key = TaskKey.read(new ByteReader(row.value(), 2));
    if (key.timer()) {
      return;
    }
    if (key.hidden()) {
      // Only the letters remain that will have finished flows forgotten. A key ends in a time and a
      // serial.
      long dueAtMs = new ByteReader(row.key(), row.key().length() - 2 * Long.BYTES).sortable();
      world.timeline().check(dueAtMs > world.timeline().nowMs(), "%s is left over", key);
      return;
    }
    Task task = world.model().get(key);
    List<Entry> entries =
        Entry.of(
            task == null || world.model().hasItsKey(task)
                ? task
                : task.placed(Task.Placement.BEHIND));
    world
        .timeline()
        .check(
            entries.stream().map(Leftovers::key).anyMatch(row.key()::equals),
            "%s has a stale entry of %s",
            LaneKey.read(new ByteReader(row.key())),
            task);
  }

  private static Bytes key(Entry entry) {
    return entry
        .lane()
        .write(new ByteWriter())
        .sortable(entry.position().atMs())
        .sortable(entry.position().serial())
        .toBytes();
  }

  private Stream<Row> rows(Table table) {
    return world.store().rows(table).values().stream().flatMap(List::stream);
  }
}
