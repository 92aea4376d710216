package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.partition.tables.TaskTables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the tasks and lines of one checkpoint into the writes to one partition's tables. */
final class TableWrites {
  /**
   * From this many obsolete entries at a lane's start, one range delete is cheaper than a delete
   * each.
   */
  private static final int RANGE_DELETE_ENTRIES = 8;

  private final TaskTables tasks;
  private final LaneTables lanes;
  private final Unsaved.Cut cut;
  private final Map<LaneKey, List<Position>> obsolete = new LinkedHashMap<>();

  TableWrites(TaskTables tasks, LaneTables lanes, Unsaved.Cut cut) {
    this.tasks = tasks;
    this.lanes = lanes;
    this.cut = cut;
  }

  /** Writes a task with its present entries, and returns whether it is a large one. */
  boolean put(Slot slot, List<Entry> entries, long nowMs) {
    Task task = requireNonNull(slot.task);
    boolean gone = task.state() == State.ABSENT && task.flow() == null;
    boolean large = !gone && tasks.put(cut.puts, task, slot.copied, nowMs);
    // Most letters come and go between two checkpoints, and need leave no tombstone.
    if (gone && !(Notes.isLetter(slot.key) && slot.storedEntries.isEmpty())) {
      tasks.delete(cut.puts, slot.key);
    }
    if (slot.storedLarge && !large) {
      tasks.deleteLarge(cut.deletes, slot.key);
    }
    entries.forEach(entry -> lanes.put(cut.puts, entry, task));
    for (Entry entry : slot.storedEntries) {
      if (!entries.contains(entry)) {
        obsolete.computeIfAbsent(entry.lane(), lane -> new ArrayList<>()).add(entry.position());
      }
    }
    return large;
  }

  void put(Lane line) {
    lanes.putLine(cut.puts, (LaneKey.Line) line.key(), line.state());
  }

  /** Deletes the entries that the tasks no longer have. */
  void deleteObsolete(Memory memory) {
    obsolete.forEach((key, positions) -> delete(key, memory.lane(key), positions));
  }

  private void delete(LaneKey key, @Nullable Lane lane, List<Position> positions) {
    // A lane that memory lacks is empty, unless it is a line, of which nothing is known then.
    Position floor =
        lane != null ? lane.floor() : key instanceof LaneKey.Line ? Position.START : Position.END;
    boolean range =
        positions.stream().filter(position -> position.before(floor)).count()
            >= RANGE_DELETE_ENTRIES;
    if (range) {
      lanes.deleteBefore(cut.deletes, key, floor);
    }
    for (Position position : positions) {
      if (!range || !position.before(floor)) {
        lanes.delete(cut.deletes, key, position);
      }
    }
  }
}
