package dev.scheduler.core.partition.memory;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.IdScanner;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.LaneTables;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.port.Futures;
import java.util.HashSet;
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

  /** A scan for one id costs about as much as so many ids do in a batch of lookups. */
  private static final int LOOKUPS_PER_SCAN = 25;

  /** Hears of stored state that is not as the partition left it. */
  public interface Damage {
    /** Returns the task that stands in for one that cannot be decoded. */
    Task unreadable(TaskKey key, String cause);

    void missingEntries(LaneKey lane, long count);

    /** The row with the head of this line was lost, and the line is being counted anew. */
    void lostHead(LaneKey.Line line);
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

  /** The tasks and lanes of this round that no job waits for yet. */
  private final Set<TaskKey> tasksAhead = new HashSet<>();

  private final Set<Lane> lanesAhead = new HashSet<>();

  /** Large tasks that jobs wait for, and that the last round had no room for. */
  private final Set<TaskKey> deferred = new HashSet<>();

  private boolean largeTurn;
  private long neededBytes;
  private long aheadBytes;
  private int room;
  private boolean reading;
  private long pass;

  public Loader(
      Memory memory,
      TaskTables taskTables,
      LaneTables laneTables,
      IdScanner ids,
      Budget budget,
      Damage damage) {
    this.memory = memory;
    this.taskTables = taskTables;
    this.laneTables = laneTables;
    this.budget = budget;
    this.damage = damage;
    knownIds = new KnownIds(memory, taskTables, ids, budget);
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
    if (room > 0 && (mayLoadLarge() || !deferred.contains(key))) {
      room -= wantedTasks.add(key) ? 1 : 0;
      tasksAhead.remove(key);
    }
    return false;
  }

  /**
   * As {@link #has}, for a task that no job needs yet. A large task is read only into spare room.
   */
  public boolean hasOrReadsAhead(TaskKey key) {
    if (memory.slots.containsKey(key) || knownIds.excludes(key)) {
      return has(key);
    }
    // A read that no job waits for would be made again and again.
    if (room > 0 && room < budget.roundTasks() && wantedTasks.add(key)) {
      room--;
      tasksAhead.add(key);
    }
    return false;
  }

  /**
   * Whether a task with this id and an ordering key may exist. If so, the caller will scan for it.
   */
  public boolean mayHaveOrdered(String id) {
    boolean may = !knownIds.excludesOrdered(id);
    if (may) {
      knownIds.missed(LOOKUPS_PER_SCAN);
    }
    return may;
  }

  /** Lets the next round load a large task however much is unsaved, so that none waits for ever. */
  public void checkpointed() {
    largeTurn = true;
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
      if (lane.deferredBytes == 0 || mayLoadLarge()) {
        scan(lane, Long.MAX_VALUE);
      }
      return null;
    }
    slot.pass = pass;
    return slot.task;
  }

  /** Asks for a lane's next page if its known entries run low and memory has room. */
  public void prefetch(Lane lane) {
    if (memory.savedBytes() + lane.deferredBytes < budget.prefetchBytes()
        && (lane.deferredBytes == 0 || mayLoadLarge())
        && !wantedScans.containsKey(lane)
        && !lane.knows(pageSize(lane))) {
      lanesAhead.add(lane);
      // A page of timers that caused an eviction would be read again at the next step.
      long fitting = (budget.prefetchBytes() - memory.savedBytes()) / TaskTables.INLINE_BYTES + 1;
      scan(lane, lane.key() instanceof LaneKey.Timers ? fitting : Long.MAX_VALUE);
    }
  }

  /** Starts the round that this pass asked for, if it asked for any. */
  public CompletableFuture<Void> read() {
    if (wantedTasks.isEmpty() && wantedLines.isEmpty() && wantedScans.isEmpty()) {
      lanesAhead.clear();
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
        .thenCompose(scans -> readRows(scans).thenAccept(tasks -> finish(scans, tasks)));
  }

  private void scan(Lane lane, long most) {
    if (room > 0
        && wantedScans.size() < SCANS_PER_ROUND
        && !lane.gap().equals(Position.END)
        && !wantedScans.containsKey(lane)) {
      int limit = (int) Math.min(most, Math.min(room, pageSize(lane)));
      wantedScans.put(lane, limit);
      room -= limit;
    }
  }

  /** Lanes share memory, so the more of them there are, the less each loads. */
  private int pageSize(Lane lane) {
    int most = Math.max(1, budget.roundTasks() / 2);
    if (lane.deferredBytes > 0) {
      most = (int) Math.min(most, budget.keepBytes() / lane.deferredBytes + 2);
    }
    if (lane.key() instanceof LaneKey.Line) {
      return Math.max(1, Math.min(LINE_PAGE, 4 * most / memory.lines.size()));
    }
    return Math.min(most, Math.max(16, 4 * most / memory.lanes.size()));
  }

  private CompletableFuture<Map<TaskKey, TaskTables.Found>> readRows(List<Scan> scans) {
    for (Scan scan : scans) {
      for (LaneTables.Hint hint : scan.page().hints()) {
        if (!memory.slots.containsKey(hint.key())) {
          boolean added = wantedTasks.add(hint.key());
          if (!lanesAhead.contains(scan.lane())) {
            tasksAhead.remove(hint.key());
          } else if (added) {
            tasksAhead.add(hint.key());
          }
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
        .thenCombine(
            taskTables.get(wantedTasks, this::takesLarge),
            (lines, tasks) -> {
              install(lines, tasks);
              return tasks;
            });
  }

  private boolean mayLoadLarge() {
    return largeTurn || memory.unsaved.bytes() < budget.crowdedBytes();
  }

  /**
   * Whether this round reads a large task. It reads at least one that a job waits for. Others are
   * read only while they fit without causing an eviction, or they would be read many times over.
   */
  private boolean takesLarge(TaskKey key, TaskTables.Found.Deferred large) {
    int bytes = large.bytes();
    if (!mayLoadLarge()) {
      return false;
    }
    if (tasksAhead.contains(key)) {
      boolean fits =
          memory.savedBytes() + neededBytes + aheadBytes + bytes <= budget.prefetchBytes();
      aheadBytes += fits ? bytes : 0;
      return fits;
    }
    boolean fits = neededBytes == 0 || neededBytes + bytes <= budget.keepBytes();
    neededBytes += fits ? bytes : 0;
    return fits;
  }

  private void install(Map<LaneKey, LaneState> lines, Map<TaskKey, TaskTables.Found> tasks) {
    for (LaneKey.Line line : wantedLines) {
      memory.install(line, lines.getOrDefault(line, LaneState.EMPTY));
    }
    // During the round, the filter of ids may have shown that some wanted tasks do not exist.

    wantedTasks.removeIf(memory.slots::containsKey);
    if (mayLoadLarge()) {
      deferred.clear();
    }
    knownIds.missed(Math.max(0, wantedTasks.size() - tasks.size()));
    for (TaskKey key : wantedTasks) {
      TaskTables.Found found = tasks.get(key);
      if (found == null) {
        memory.install(key, null);
      } else if (found instanceof TaskTables.Found.Present present) {
        mendLine(present.task());
        Slot slot = memory.install(key, present.task());
        slot.storedLarge = present.large();
        slot.copied = present.copied();
      } else if (found instanceof TaskTables.Found.Unreadable unreadable) {
        memory.install(key, damage.unreadable(key, unreadable.cause()));
      } else {
        deferred.add(key);
      }
    }
  }

  /**
   * A line with an open task always has a head. If it has none, its row was lost, and a task that
   * is not behind others is that head.
   */
  public void mendLine(Task task) {
    Lane line =
        task.inLine() && task.key().ordered()
            ? memory.lines.get(LaneKey.Line.of(task.key()))
            : null;
    if (line == null || line.head() != null) {
      return;
    }
    if (line.count() == 0) {
      line.recount();
      memory.changed(line);
      damage.lostHead(LaneKey.Line.of(task.key()));
    }
    if (task.placement() != Task.Placement.BEHIND) {
      memory.setHead(line, task);
    }
  }

  private void finish(List<Scan> scans, Map<TaskKey, TaskTables.Found> tasks) {
    for (Scan scan : scans) {
      Position reached = scan.page().next();
      scan.lane().deferredBytes = 0;
      for (LaneTables.Hint hint : scan.page().hints()) {
        if (!memory.slots.containsKey(hint.key())) {
          reached = hint.position();
          if (tasks.get(hint.key()) instanceof TaskTables.Found.Deferred large) {
            scan.lane().deferredBytes = large.bytes();
          }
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
    tasksAhead.clear();
    lanesAhead.clear();
    largeTurn &= neededBytes == 0;
    neededBytes = 0;
    aheadBytes = 0;
    reading = false;
  }
}
