package dev.scheduler.core.partition.memory;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * How many of each lane's entries the heir has a copy of. A split divides the lanes by these
 * counts, and so reads nothing. Lines and trays have none, since the heir gets those whole or not
 * at all.
 */
public final class CopiedCounts {
  private record Count(long entries, long dueOnArrival) {
    static final Count NONE = new Count(0, 0);
  }

  private final Map<LaneKey, Count> counts = new LinkedHashMap<>();
  private final Set<LaneKey> uncommitted = new LinkedHashSet<>();

  /** Counts a task's entries in, or with a sign of -1, out. */
  void add(Task task, int sign) {
    for (Entry entry : Entry.of(task)) {
      if (!(entry.lane() instanceof LaneKey.Line || entry.lane() instanceof LaneKey.Tray)) {
        Count before = of(entry.lane());
        set(
            entry.lane(),
            new Count(
                before.entries() + sign,
                before.dueOnArrival() + (task.placement() == Task.Placement.DUE ? sign : 0)));
        uncommitted.add(entry.lane());
      }
    }
  }

  /** What the heir gets of a lane. Its floor and ceiling stay, since they are only bounds. */
  public LaneState heirsPart(LaneKey lane, LaneState whole) {
    return lane instanceof LaneKey.Tray
        ? whole
        : part(whole, of(lane).entries(), of(lane).dueOnArrival());
  }

  /** What the parent keeps of a lane. */
  public LaneState parentsPart(LaneKey lane, LaneState whole) {
    Count copied = of(lane);
    return copied.equals(Count.NONE)
        ? whole
        : part(
            whole, whole.count() - copied.entries(), whole.dueOnArrival() - copied.dueOnArrival());
  }

  public void clear() {
    counts.clear();
  }

  /** Takes what changed since the last commit. */
  public void writeChanges(ByteWriter out) {
    write(out, uncommitted);
    uncommitted.clear();
  }

  public void writeAll(ByteWriter out) {
    write(out, counts.keySet());
  }

  public void read(ByteReader in) {
    for (int left = in.smallNumber(); left > 0; left--) {
      set(LaneKey.read(in), new Count(in.number(), in.number()));
    }
  }

  private void write(ByteWriter out, Set<LaneKey> lanes) {
    out.number(lanes.size());
    lanes.forEach(
        lane -> lane.write(out).number(of(lane).entries()).number(of(lane).dueOnArrival()));
  }

  private Count of(LaneKey lane) {
    return counts.getOrDefault(lane, Count.NONE);
  }

  private void set(LaneKey lane, Count count) {
    counts.compute(lane, (key, before) -> count.entries() > 0 ? count : null);
  }

  private static LaneState part(LaneState whole, long entries, long dueOnArrival) {
    return entries <= 0
        ? LaneState.EMPTY
        : new LaneState(entries, Math.max(0, dueOnArrival), whole.floor(), whole.ceilingMs(), null);
  }
}
