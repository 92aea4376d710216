package dev.scheduler.core.log;

import dev.scheduler.core.memory.Memory;
import dev.scheduler.core.store.Store;
import dev.scheduler.core.tables.FinishedTable;
import dev.scheduler.core.tables.LaneTables;
import dev.scheduler.core.tables.Layout;
import dev.scheduler.core.tables.ScheduleTable;
import dev.scheduler.core.tables.TaskTables;
import dev.scheduler.core.task.PartitionClock;
import dev.scheduler.core.topic.IntakeState;
import java.util.function.Consumer;

/** All that a partition's log and snapshots keep, and the tables behind it. */
public record PartitionState(
    int partition,
    PartitionClock clock,
    Memory memory,
    IntakeState intake,
    TaskTables tasks,
    LaneTables lanes,
    FinishedTable finished,
    ScheduleTable schedules) {

  public static PartitionState empty(
      Store store, Layout layout, PartitionClock clock, Consumer<String> damage) {
    return new PartitionState(
        layout.partition(),
        clock,
        new Memory(layout.partition(), clock),
        new IntakeState(),
        new TaskTables(store, layout),
        new LaneTables(store, layout, damage),
        new FinishedTable(store, layout, damage),
        new ScheduleTable(store, layout));
  }
}
