package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.PartitionClock;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.partition.tables.Territory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cached tasks and lanes. {@link #apply} is the one way in which a task changes. */
public final class Memory {
  private static final long HOT_MS = 5_000;

  final Map<TaskKey, Slot> slots = new LinkedHashMap<>();

  /** Every lane that has tasks, but for the lines. */
  final Map<LaneKey, Lane> lanes = new LinkedHashMap<>();

  /** The cached lines. A line is cached whenever a task behind its head is. */
  final Map<LaneKey, Lane> lines = new LinkedHashMap<>();

  final Unsaved unsaved = new Unsaved();

  private final Territory territory;
  private final CopiedCounts copied = new CopiedCounts();
  private final PartitionClock clock;
  private final RunningAttempts running = new RunningAttempts();

  /** Finds tasks by id when their ordering key is not given. */
  private final NavigableSet<TaskKey> orderedKeys = new TreeSet<>();

  /** When each pool last took a task. It is emptied of old entries at each checkpoint. */
  private final Map<String, Long> poolsServedAtSteadyMs = new HashMap<>();

  private List<Lane> unreviewed = new ArrayList<>();
  private Consumer<TaskKey> newIdentity = key -> {};
  private long bytes;
  private long changes;

  public Memory(Territory territory, PartitionClock clock) {
    this.territory = territory;
    this.clock = clock;
  }

  public RunningAttempts running() {
    return running;
  }

  public Unsaved unsaved() {
    return unsaved;
  }

  public CopiedCounts copied() {
    return copied;
  }

  /** A number that goes up whenever a task or a lane changes. */
  public long changes() {
    return changes;
  }

  public boolean caches(TaskKey key) {
    return slots.containsKey(key);
  }

  /** The task under a loaded identity, or null if it has none or only what awaits one. */
  public @Nullable Task task(TaskKey key) {
    Task task = get(key);
    return task == null || task.state() == State.ABSENT ? null : task;
  }

  /** What is stored under an identity that is loaded, or null if nothing is. */
  public @Nullable Task get(TaskKey key) {
    return requireNonNull(slots.get(key), "the task is not loaded").task;
  }

  public @Nullable Lane lane(LaneKey key) {
    return (key instanceof LaneKey.Line ? lines : lanes).get(key);
  }

  /** The lanes other than lines. */
  public Collection<Lane> lanes() {
    return lanes.values();
  }

  public Stream<Task> tasks() {
    return slots.values().stream().map(slot -> slot.task).filter(Objects::nonNull);
  }

  /** Some of the cached tasks with an id, in one tenant or in any. */
  public List<TaskKey> find(String id, @Nullable String tenant, int limit) {
    Stream<TaskKey> keys =
        tenant == null
            ? slots.keySet().stream().filter(key -> key.id().equals(id))
            : Stream.concat(
                Stream.of(new TaskKey(tenant, "", id)).filter(slots::containsKey),
                orderedKeys
                    .subSet(new TaskKey(tenant, "", id), new TaskKey(tenant + '\0', "", id))
                    .stream());
    return keys.filter(key -> get(key) != null).limit(limit).toList();
  }

  public long bytes() {
    return bytes;
  }

  /** Makes this the state of a loaded task, and moves its entries to match. */
  public void apply(Task task) {
    Slot slot = requireNonNull(slots.get(task.key()), "the task is not loaded");
    for (Entry entry : Entry.of(slot.task)) {
      changing(entry.lane()).remove(entry.position(), slot);
    }
    // The row of a final task may have expired while the task was in memory.
    if (slot.task == null || !slot.task.open()) {
      newIdentity.accept(task.key());
    }
    boolean wasRunning = slot.task != null && slot.task.attempt() != null;
    if (territory.bequeaths(task.key())) {
      if (slot.copied && slot.task != null) {
        copied.add(slot.task, -1);
      }
      copied.add(task, 1);
      slot.copied = true;
    }
    changes++;
    change(slot, task);
    unsaved.uncommitted(slot);
    for (Entry entry : Entry.of(task)) {
      changing(entry.lane()).add(entry.position(), slot);
    }
    if (task.attempt() != null) {
      running.put(RunningAttempt.of(territory.root(), task));
    } else if (wasRunning || !task.spec().known()) {
      running.remove(task.key());
    }
  }

  /** Has a loaded task written to the heir's tables, unless it has been. */
  public void copy(TaskKey key) {
    Slot slot = requireNonNull(slots.get(key), "the task is not loaded");
    if (slot.task != null && !slot.copied) {
      apply(slot.task);
    }
  }

  /** Has a loaded line written to the heir's tables. */
  public void copy(Lane line) {
    changed(line);
  }

  /** The heir's tasks that no checkpoint has written as they now are. */
  public List<Unsaved.ChangedTask> unsavedOfHeir() {
    return slots.values().stream()
        .filter(slot -> !slot.saved() && territory.bequeaths(slot.key))
        .map(slot -> slot.changed(/* specKnown= */ false))
        .toList();
  }

  /** The heir's lines that are in memory. */
  public List<Lane> linesOfHeir() {
    return lines.values().stream()
        .filter(line -> territory.bequeaths((LaneKey.Line) line.key()))
        .toList();
  }

  /** Stores a note whose identity has never been used, and so needs no read. */
  public void create(Task note) {
    if (!slots.containsKey(note.key())) {
      install(note.key(), null);
    }
    apply(note);
  }

  /** Deletes a loaded note, if there is one. */
  public void strike(TaskKey key) {
    Task note = get(key);
    if (note != null && note.state() != State.ABSENT) {
      apply(Task.absent(key, clock.lastSerial(), null));
    }
  }

  public void setHead(Lane line, @Nullable Task head) {
    line.setHead(head == null ? null : LaneState.Head.of(head));
    changed(line);
  }

  /** Notes that a lane's tasks are being taken. */
  public void serve(Lane lane) {
    lane.servedAtSteadyMs = clock.steadyMs();
    if (lane.key() instanceof LaneKey.Due due) {
      poolsServedAtSteadyMs.put(due.queue().pool(), clock.steadyMs());
    }
  }

  public boolean hot(@Nullable Lane lane) {
    return lane != null && clock.steadyMs() - lane.servedAtSteadyMs < HOT_MS;
  }

  /**
   * Tells whether a task is running, or about to be due in a lane of timers or letters that moves,
   * or in a pool that is taking tasks. The pool counts and not the queue, since among many tenants
   * most queues hold one task and then go.
   */
  Predicate<Task> endingSoon() {
    poolsServedAtSteadyMs.values().removeIf(atMs -> clock.steadyMs() - atMs >= HOT_MS);
    return task ->
        task.state() == State.RUNNING
            || (task.pending()
                && task.dueAtMs() < clock.nowMs() + HOT_MS
                && (task.key().hidden()
                    ? Entry.of(task).stream().anyMatch(entry -> hot(lanes.get(entry.lane())))
                    : poolsServedAtSteadyMs.containsKey(task.spec().pool())));
  }

  /** The due lanes that changed since the last call. */
  public List<Lane> takeUnreviewed() {
    if (unreviewed.isEmpty()) {
      return List.of();
    }
    List<Lane> taken = unreviewed;
    unreviewed = new ArrayList<>();
    taken.forEach(lane -> lane.unreviewed = false);
    return taken;
  }

  public void review(Lane lane) {
    if (!lane.unreviewed && lane.key() instanceof LaneKey.Due) {
      lane.unreviewed = true;
      unreviewed.add(lane);
    }
  }

  /** Starts from the state that a snapshot and the log after it give. Nothing may be cached yet. */
  public void restore(
      Map<LaneKey, LaneState> laneStates, Collection<Unsaved.ChangedTask> replayed) {
    laneStates.forEach(
        (key, state) -> {
          Lane lane = install(key, state);
          if (key instanceof LaneKey.Line) {
            unsaved.changed(lane);
          }
        });
    for (Unsaved.ChangedTask changed : replayed) {
      Task task = changed.task();
      Slot slot = install(task.key(), task);
      // A checkpoint that did not finish may have written its present entries and large row.
      slot.storedEntries = changed.stored().and(slot.stored()).entries();
      slot.storedLarge = changed.stored().large() || TaskTables.isLarge(task);
      slot.copied = changed.copied();
      unsaved.changed(slot);
      if (task.attempt() != null) {
        running.put(RunningAttempt.of(territory.root(), task));
      } else {
        running.remove(task.key());
      }
    }
  }

  /** Caches what the tables hold under an identity. */
  Slot install(TaskKey key, @Nullable Task task) {
    Slot slot = new Slot(key);
    slot.set(task);
    slot.usedAtSteadyMs = clock.steadyMs();
    slots.put(key, slot);
    bytes += slot.bytes;
    if (key.ordered()) {
      orderedKeys.add(key);
    }
    slot.storedEntries = Entry.of(task);
    for (Entry entry : slot.storedEntries) {
      Lane lane = laneOrNew(entry.lane());
      if (entry.position().before(lane.gap())) {
        // The lane has read past this position without finding the task. So the stored entry was
        // lost, and the lane may no longer count it.
        lane.add(entry.position(), slot);
        changed(lane);
      } else {
        lane.show(entry.position(), slot);
        review(lane);
      }
    }
    return slot;
  }

  Lane install(LaneKey key, LaneState state) {
    Lane lane = new Lane(key.interned(), state);
    (key instanceof LaneKey.Line ? lines : lanes).put(lane.key(), lane);
    bytes += key instanceof LaneKey.Line ? Lane.LINE_BYTES : 0;
    review(lane);
    return lane;
  }

  /** Forgets a saved task. */
  void evict(Slot slot) {
    for (Entry entry : slot.storedEntries) {
      Lane lane = laneOrNew(entry.lane());
      lane.hide(entry.position(), slot);
      review(lane);
    }
    slots.remove(slot.key);
    bytes -= slot.bytes;
    if (slot.key.ordered()) {
      orderedKeys.remove(slot.key);
    }
  }

  void evictLines(Predicate<Lane> which) {
    int before = lines.size();
    lines.values().removeIf(which);
    bytes -= (long) (before - lines.size()) * Lane.LINE_BYTES;
  }

  void onNewIdentity(Consumer<TaskKey> listener) {
    newIdentity = listener;
  }

  long savedBytes() {
    return bytes - unsaved.bytes();
  }

  void changed(Lane lane) {
    changes++;
    unsaved.uncommitted(lane);
    review(lane);
  }

  private void change(Slot slot, Task task) {
    unsaved.changed(slot);
    int before = slot.bytes;
    slot.set(task);
    slot.usedAtSteadyMs = clock.steadyMs();
    bytes += slot.bytes - before;
    unsaved.grew(slot.bytes - before);
  }

  private Lane changing(LaneKey key) {
    Lane lane = laneOrNew(key);
    changed(lane);
    return lane;
  }

  private Lane laneOrNew(LaneKey key) {
    Lane lane = lane(key);
    return lane != null ? lane : install(key, LaneState.EMPTY);
  }
}
