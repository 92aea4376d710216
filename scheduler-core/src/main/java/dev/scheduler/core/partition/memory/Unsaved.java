package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.store.Writes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tracks the changes that the next commit and the next checkpoint must take. */
public final class Unsaved {
  /**
   * A changed task for the log or a snapshot.
   *
   * @param specKnown whether the log has had its spec since the last cut
   * @param stored what the tables have of it, which whoever checkpoints it must remove
   * @param copied whether it goes to the heir's tables too
   */
  public record ChangedTask(Task task, boolean specKnown, Stored stored, boolean copied) {}

  /**
   * The entries that the tables have for a task, and whether it has a row in {@code large_tasks}.
   */
  public record Stored(List<Entry> entries, boolean large) {
    public static final Stored NOTHING = new Stored(List.of(), false);

    public Stored and(Stored other) {
      return new Stored(
          Stream.concat(entries.stream(), other.entries.stream()).distinct().toList(),
          large || other.large);
    }
  }

  /** What one commit changed. */
  public record Changes(Map<LaneKey, LaneState> lanes, List<ChangedTask> tasks) {}

  private final List<Slot> uncommittedSlots = new ArrayList<>();
  private final List<Lane> uncommittedLanes = new ArrayList<>();
  private List<Slot> changedSlots = new ArrayList<>();
  private List<Lane> changedLines = new ArrayList<>();
  private long uncommittedBytes;
  private long bytes;

  /** The bytes that memory must keep until a checkpoint has written them. */
  public long bytes() {
    return bytes;
  }

  public long uncommittedBytes() {
    return uncommittedBytes;
  }

  public boolean anyUncommitted() {
    return !uncommittedSlots.isEmpty() || !uncommittedLanes.isEmpty();
  }

  public Changes takeUncommitted() {
    Changes changes = new Changes(new LinkedHashMap<>(), new ArrayList<>(uncommittedSlots.size()));
    for (Lane lane : uncommittedLanes) {
      lane.uncommitted = false;
      changes.lanes().put(lane.key(), lane.state());
    }
    for (Slot slot : uncommittedSlots) {
      Task task = requireNonNull(slot.task);
      changes.tasks().add(slot.changed(task.spec().equals(slot.loggedSpec)));
      slot.loggedSpec = task.spec();
      slot.uncommitted = false;
    }
    uncommittedLanes.clear();
    uncommittedSlots.clear();
    uncommittedBytes = 0;
    return changes;
  }

  /**
   * Takes all that changed since the last cut. It must directly follow {@link #takeUncommitted}.
   *
   * <p>A task that is about to end would cost a row and index entries that the next cut undoes. So
   * the snapshot carries it instead, once, up to {@code carryBytes}.
   */
  public Cut cut(
      Memory memory,
      Territory territory,
      TaskTables taskTables,
      LaneTables laneTables,
      long nowMs,
      long carryBytes) {
    Cut cut = new Cut(changedLines);
    List<Slot> changed = changedSlots;
    changedSlots = new ArrayList<>();
    changedLines = new ArrayList<>();
    long room = carryBytes;
    Predicate<Task> endingSoon = memory.endingSoon();
    for (Slot slot : changed) {
      Task task = requireNonNull(slot.task);
      slot.carried = !slot.carried && slot.bytes <= room && endingSoon.test(task);
      if (slot.carried) {
        room -= slot.bytes;
        changedSlots.add(slot);
        cut.carried.add(slot.changed(/* specKnown= */ false));
      } else {
        cut.slots.add(slot);
      }
    }
    TableWrites own = new TableWrites(taskTables, laneTables, cut);
    TableWrites heirs = new TableWrites(taskTables.ofHeir(), laneTables.of(territory.heir()), cut);
    for (Slot slot : cut.slots) {
      Task task = requireNonNull(slot.task);
      cut.tasks.add(task);
      List<Entry> entries = Entry.of(task);
      if (slot.copied) {
        cut.copied.add(task);
        heirs.put(slot, entries, nowMs);
      }
      slot.storedLarge = own.put(slot, entries, nowMs);
      slot.storedEntries = entries;
      slot.loggedSpec = null;
      slot.changedSinceCut = false;
      slot.inCheckpoint = true;
    }
    for (Lane line : cut.lines) {
      own.put(line);
      if (territory.bequeaths((LaneKey.Line) line.key())) {
        heirs.put(line);
      }
      line.changedSinceCut = false;
      line.inCheckpoint = true;
    }
    own.deleteObsolete(memory);
    heirs.deleteObsolete(memory);
    return cut;
  }

  /** Lets memory forget what a checkpoint has written, unless it has changed again. */
  public void saved(Cut cut) {
    for (Slot slot : cut.slots) {
      slot.inCheckpoint = false;
      bytes -= slot.saved() ? slot.bytes : 0;
    }
    for (Lane line : cut.lines) {
      line.inCheckpoint = false;
      bytes -= line.changedSinceCut ? 0 : Lane.LINE_BYTES;
    }
  }

  void changed(Slot slot) {
    if (!slot.changedSinceCut) {
      bytes += slot.saved() ? slot.bytes : 0;
      slot.changedSinceCut = true;
      changedSlots.add(slot);
    }
  }

  void grew(int byBytes) {
    bytes += byBytes;
  }

  void changed(Lane line) {
    if (!line.changedSinceCut) {
      bytes += line.inCheckpoint ? 0 : Lane.LINE_BYTES;
      line.changedSinceCut = true;
      changedLines.add(line);
    }
  }

  void uncommitted(Slot slot) {
    // Counted at every change, since a small task may become a large one.
    uncommittedBytes += requireNonNull(slot.task).contentBytes();
    if (!slot.uncommitted) {
      slot.uncommitted = true;
      uncommittedSlots.add(slot);
    }
  }

  void uncommitted(Lane lane) {
    if (lane.key() instanceof LaneKey.Line) {
      changed(lane);
    }
    if (!lane.uncommitted) {
      lane.uncommitted = true;
      uncommittedLanes.add(lane);
    }
  }

  /** The table writes that bring the tables up to one commit. */
  public static final class Cut {
    public final List<Task> tasks = new ArrayList<>();

    /** Those of the tasks that go to the heir's tables too. */
    public final List<Task> copied = new ArrayList<>();

    public final Writes puts = new Writes();

    /** To be sent only when the snapshot is fenced. */
    public final Writes deletes = new Writes();

    /** The changed tasks that go into the snapshot instead. */
    public final List<ChangedTask> carried = new ArrayList<>();

    private final List<Slot> slots = new ArrayList<>();
    private final List<Lane> lines;

    private Cut(List<Lane> lines) {
      this.lines = lines;
    }
  }
}
