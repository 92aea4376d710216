package dev.scheduler.core.partition.memory;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.port.Futures;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Brings what jobs need into memory, one round of reads at a time.
 *
 * <p>A job asks for what it needs; if anything is missing it changes nothing and is run again after
 * the round. Nothing is evicted during a round, so what a read returns is current unless memory has
 * a newer version by then (rule 5).
 */
public final class Loader {
  private static final int SCANS_PER_ROUND = 64;
  private static final int LINE_PAGE = 32;

  /** Hears of stored state that is not as the partition left it. */
  public interface Damage {
    /** Returns the task that stands in for one that cannot be decoded. */
    Task unreadable(TaskKey key, String cause);

    void missingEntries(LaneKey lane, long count);
  }

  private record Scan(Lane lane, LaneTables.Page page) {}

  private final Memory memory;
  private final TaskTables taskTables;
  private final LaneTables laneTables;
  private final Budget budget;
  private final Damage damage;
  private final KnownIds knownIds;

  private final Set<TaskKey> wantedTasks = new LinkedHashSet<>();
  private final Set<LaneKey.Line> wantedLines = new LinkedHashSet<>();
  private final Map<Lane, Integer> wantedScans = new LinkedHashMap<>();
  private int room;
  private boolean reading;
  private long pass;

  public Loader(
      Memory memory, TaskTables taskTables, LaneTables laneTables, Budget budget, Damage damage) {
    this.memory = memory;
    this.taskTables = taskTables;
    this.laneTables = laneTables;
    this.budget = budget;
    this.damage = damage;
    knownIds = new KnownIds(memory, taskTables, budget);
  }

  /** Starts a pass over the jobs. What they touch in it is safe from eviction at its end. */
  public void beginPass() {
    pass++;
    room = reading ? 0 : budget.roundTasks();
  }

  public long pass() {
    return pass;
  }

  public boolean reading() {
    return reading;
  }

  /** Whether the next round can take more. */
  public boolean hasRoom() {
    return room > 0;
  }

  /** Whether memory knows this identity. If not, it is asked for. */
  public boolean has(TaskKey key) {
    Slot slot = memory.slots.get(key);
    if (slot == null && knownIds.excludes(key)) {
      slot = memory.install(key, null);
    }
    if (slot != null) {
      slot.pass = pass;
      return true;
    }
    if (room > 0 && wantedTasks.add(key)) {
      room--;
    }
    return false;
  }

  /** A line if memory has it. If not, it is asked for. */
  public @Nullable Lane line(LaneKey.Line key) {
    Lane line = memory.lines.get(key);
    if (line != null) {
      line.pass = pass;
    } else if (room > 0 && wantedLines.add(key)) {
      room--;
    }
    return line;
  }

  /** The first task of a lane that has some, if memory has it. If not, a page is asked for. */
  public @Nullable Task first(Lane lane) {
    Slot slot = lane.first();
    if (slot == null) {
      scan(lane);
      return null;
    }
    slot.pass = pass;
    return slot.task;
  }

  /** Asks for a lane's next page if its known entries run low and memory has room. */
  public void prefetch(Lane lane) {
    if (memory.savedBytes() < budget.prefetchBytes() && !lane.knows(pageSize(lane))) {
      scan(lane);
    }
  }

  /** Starts the round that this pass asked for, if it asked for any. */
  public CompletableFuture<Void> read() {
    if (wantedTasks.isEmpty() && wantedLines.isEmpty() && wantedScans.isEmpty()) {
      return Futures.done();
    }
    reading = true;
    room = 0;
    return Futures.each(
            wantedScans.entrySet(),
            scan ->
                laneTables
                    .scan(scan.getKey().key(), scan.getKey().gap(), scan.getValue())
                    .thenApply(page -> new Scan(scan.getKey(), page)))
        .thenCompose(scans -> readRows(scans).thenRun(() -> finish(scans)));
  }

  private void scan(Lane lane) {
    if (room > 0
        && wantedScans.size() < SCANS_PER_ROUND
        && !lane.gap().equals(Position.END)
        && !wantedScans.containsKey(lane)) {
      int limit = Math.min(room, pageSize(lane));
      wantedScans.put(lane, limit);
      room -= limit;
    }
  }

  /** Lanes share memory, so the more of them there are, the less each loads. */
  private int pageSize(Lane lane) {
    int most = Math.max(1, budget.roundTasks() / 2);
    if (lane.key() instanceof LaneKey.Line) {
      return Math.max(1, Math.min(LINE_PAGE, 4 * most / memory.lines.size()));
    }
    return Math.min(most, Math.max(16, 4 * most / memory.lanes.size()));
  }

  private CompletableFuture<Void> readRows(List<Scan> scans) {
    for (Scan scan : scans) {
      for (LaneTables.Hint hint : scan.page().hints()) {
        if (!memory.slots.containsKey(hint.key())) {
          wantedTasks.add(hint.key());
        }
      }
    }
    for (TaskKey key : wantedTasks) {
      if (key.ordered() && !memory.lines.containsKey(LaneKey.Line.of(key))) {
        wantedLines.add(LaneKey.Line.of(key));
      }
    }
    return laneTables
        .getLines(wantedLines)
        .thenAcceptBoth(taskTables.get(wantedTasks, budget.keepBytes() + 1), this::install);
  }

  private void install(Map<LaneKey, LaneState> lines, Map<TaskKey, TaskTables.Found> tasks) {
    for (LaneKey.Line line : wantedLines) {
      memory.install(line, lines.getOrDefault(line, LaneState.EMPTY));
    }
    // The filter may have answered for some of them during the round.
    wantedTasks.removeIf(memory.slots::containsKey);
    knownIds.missed(Math.max(0, wantedTasks.size() - tasks.size()));
    for (TaskKey key : wantedTasks) {
      TaskTables.Found found = tasks.get(key);
      if (found == null) {
        memory.install(key, null);
      } else if (found instanceof TaskTables.Found.Present present) {
        memory.install(key, present.task()).storedLarge = present.large();
      } else if (found instanceof TaskTables.Found.Unreadable unreadable) {
        memory.install(key, damage.unreadable(key, unreadable.cause()));
      }
    }
  }

  private void finish(List<Scan> scans) {
    for (Scan scan : scans) {
      Position reached = scan.page().next();
      for (LaneTables.Hint hint : scan.page().hints()) {
        if (!memory.slots.containsKey(hint.key())) {
          reached = hint.position();
          break;
        }
      }
      long missing = scan.lane().loadedUpTo(reached);
      if (missing != 0) {
        memory.changed(scan.lane());
        if (!LaneState.guessed(missing)) {
          damage.missingEntries(scan.lane().key(), missing);
        }
      }
      memory.review(scan.lane());
    }
    wantedTasks.clear();
    wantedLines.clear();
    wantedScans.clear();
    reading = false;
  }
}
