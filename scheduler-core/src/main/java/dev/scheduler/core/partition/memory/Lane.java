package dev.scheduler.core.partition.memory;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One lane: its stored state, and the entries of those of its tasks that are in memory. */
public final class Lane {
  /** What a line costs the budget. Other lanes stay in memory for as long as they have tasks. */
  static final int LINE_BYTES = 400;

  private static final NavigableMap<Position, Slot> NO_WINDOW = Collections.emptyNavigableMap();

  private final LaneKey key;
  private long count;
  private long dueOnArrival;
  private long ceilingMs;
  private LaneState.@Nullable Head head;
  private NavigableMap<Position, Slot> window = NO_WINDOW;

  /** Every live entry before this position is in the window. */
  private Position gap;

  /** How many entries in the window came due after they joined, up to {@link #countedToMs}. */
  private int cameDue;

  private long countedToMs = Long.MIN_VALUE;

  /** The size of the task at the gap if the last read had no room for it, and otherwise 0. */
  int deferredBytes;

  boolean uncommitted;
  boolean changedSinceCut;
  boolean inCheckpoint;
  boolean unreviewed;
  long alarmAtMs = Long.MAX_VALUE;
  long alarmNumber;
  long pass;

  /** When a task last left it to run, which makes the next ones worth keeping in memory. */
  long servedAtSteadyMs = Long.MIN_VALUE / 2;

  Lane(LaneKey key, LaneState state) {
    this.key = key;
    count = state.count();
    dueOnArrival = state.dueOnArrival();
    ceilingMs = state.ceilingMs();
    head = state.head();
    gap = state.floor();
  }

  public LaneKey key() {
    return key;
  }

  public long count() {
    return count;
  }

  public LaneState.@Nullable Head head() {
    return head;
  }

  public Position gap() {
    return gap;
  }

  /** No live entry is before this position. */
  public Position floor() {
    return window.isEmpty() ? gap : window.firstKey().min(gap);
  }

  public LaneState state() {
    return new LaneState(count, dueOnArrival, floor(), ceilingMs, head);
  }

  /**
   * How many entries are due. It falls short only by those that came due on disk while others are
   * still ahead, and it is zero only if none is due.
   */
  public long due(long nowMs) {
    if (floor().atMs() > nowMs) {
      return 0;
    }
    if (ceilingMs <= nowMs) {
      return count;
    }
    if (nowMs > countedToMs) {
      for (Slot slot :
          window.subMap(Position.at(countedToMs + 1), Position.at(nowMs + 1)).values()) {
        cameDue += joinedDue(slot) ? 0 : 1;
      }
      countedToMs = nowMs;
    }
    return Math.max(1, dueOnArrival + cameDue);
  }

  /** The next time at which {@link #due} may grow by itself. */
  public long nextDueMs(long nowMs) {
    if (count == 0 || ceilingMs <= nowMs) {
      return gap.atMs() > nowMs && count > 0 ? gap.atMs() : Long.MAX_VALUE;
    }
    Position next = window.ceilingKey(Position.at(nowMs + 1));
    long nextMs = next == null ? ceilingMs : next.atMs();
    return gap.atMs() > nowMs ? Math.min(nextMs, gap.atMs()) : nextMs;
  }

  /** The first tasks in memory from a position on, by position. */
  public NavigableMap<Position, Task> cached(Position from, int limit) {
    NavigableMap<Position, Task> tasks = new TreeMap<>();
    for (Map.Entry<Position, Slot> entry : window.tailMap(from).entrySet()) {
      if (tasks.size() == limit) {
        break;
      }
      tasks.put(entry.getKey(), requireNonNull(entry.getValue().task));
    }
    return tasks;
  }

  /** The first entry's slot, unless an earlier entry may be on disk. */
  @Nullable Slot first() {
    Map.Entry<Position, Slot> first = window.firstEntry();
    return first != null && first.getKey().before(gap) ? first.getValue() : null;
  }

  /** Whether memory has at least so many of the first entries. */
  boolean knows(int entries) {
    Iterator<Position> positions = window.keySet().iterator();
    for (int seen = 0; seen < entries; seen++) {
      if (!positions.hasNext() || !positions.next().before(gap)) {
        return false;
      }
    }
    return true;
  }

  boolean windowEmpty() {
    return window.isEmpty();
  }

  void setHead(LaneState.@Nullable Head value) {
    head = value;
  }

  /** Forgets what it counted, so that reads go through all its stored entries and count anew. */
  void recount() {
    count = LaneState.UNKNOWN.count();
    ceilingMs = LaneState.UNKNOWN.ceilingMs();
    gap = Position.START;
  }

  /** A task joins. */
  void add(Position position, Slot slot) {
    count++;
    dueOnArrival += joinedDue(slot) ? 1 : 0;
    ceilingMs = Math.max(ceilingMs, position.atMs());
    show(position, slot);
  }

  /** A task leaves. */
  void remove(Position position, Slot slot) {
    count--;
    dueOnArrival -= joinedDue(slot) ? 1 : 0;
    takeOut(position, slot);
    closeGapIfWhole();
  }

  /** A task that the lane already counts comes into memory. */
  void show(Position position, Slot slot) {
    if (window.isEmpty()) {
      window = new TreeMap<>();
    }
    window.put(position, slot);
    cameDue += !joinedDue(slot) && position.atMs() <= countedToMs ? 1 : 0;
    closeGapIfWhole();
  }

  /** A task leaves memory but not the lane. */
  void hide(Position position, Slot slot) {
    takeOut(position, slot);
    gap = gap.min(position);
  }

  /** Records that every stored entry up to a position is loaded. Returns how many are missing. */
  long loadedUpTo(Position position) {
    gap = gap.max(position);
    if (!gap.equals(Position.END) || count == window.size()) {
      return 0;
    }
    long missing = count - window.size();
    count = window.size();
    dueOnArrival = window.values().stream().filter(Lane::joinedDue).count();
    return missing;
  }

  private void takeOut(Position position, Slot slot) {
    window.remove(position);
    cameDue -= !joinedDue(slot) && position.atMs() <= countedToMs ? 1 : 0;
    if (window.isEmpty()) {
      window = NO_WINDOW;
    }
  }

  private void closeGapIfWhole() {
    if (window.size() >= count) {
      // The window can hold more than the count, if the count was lowered for a lost entry.
      count = window.size();
      gap = Position.END;
      ceilingMs = window.isEmpty() ? Long.MIN_VALUE : window.lastKey().atMs();
    }
  }

  private static boolean joinedDue(Slot slot) {
    return requireNonNull(slot.task).placement() == Task.Placement.DUE;
  }
}
