package dev.scheduler.core.partition.log;

import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.tables.Fingerprints;
import dev.scheduler.core.partition.tables.FinishedTable;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.partition.tables.Layout;
import dev.scheduler.core.partition.tables.ScheduleTable;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.store.Store;
import dev.scheduler.core.port.topic.IntakeState;
import java.util.function.Consumer;

/** All that a partition's log and snapshots keep, and the tables behind it. */
public record PartitionState(
    int partition,
    Territory territory,
    PartitionClock clock,
    Memory memory,
    IntakeState intake,
    TaskTables tasks,
    LaneTables lanes,
    FinishedTable finished,
    ScheduleTable schedules,
    Fingerprints fingerprints,
    FormatGate format) {

  public static PartitionState empty(
      Store store,
      Layout layout,
      int founding,
      FormatGate format,
      PartitionClock clock,
      Consumer<String> damage) {
    Territory territory = new Territory(layout.partition(), founding);
    return new PartitionState(
        layout.partition(),
        territory,
        clock,
        new Memory(territory, clock),
        new IntakeState(),
        new TaskTables(store, layout, territory, format),
        new LaneTables(store, layout, damage),
        new FinishedTable(store, layout, damage),
        new ScheduleTable(store, layout),
        new Fingerprints(store, layout.partition(), format),
        format);
  }
}
