package dev.scheduler.core.partition.memory;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** When each due lane must be looked at again. */
public final class LaneAlarms {
  private final NavigableSet<Lane> lanes =
      new TreeSet<>(
          Comparator.<Lane>comparingLong(lane -> lane.alarmAtMs)
              .thenComparingLong(lane -> lane.alarmNumber));
  private long alarms;

  /** Replaces the lane's alarm; {@link Long#MAX_VALUE} sets none. */
  public void set(Lane lane, long atMs) {
    if (atMs == lane.alarmAtMs) {
      return;
    }
    lanes.remove(lane);
    lane.alarmAtMs = atMs;
    lane.alarmNumber = ++alarms;
    if (atMs != Long.MAX_VALUE) {
      lanes.add(lane);
    }
  }

  public long nextMs() {
    return lanes.isEmpty() ? Long.MAX_VALUE : lanes.first().alarmAtMs;
  }

  public void ring(long nowMs, Consumer<Lane> due) {
    while (nextMs() <= nowMs) {
      Lane lane = lanes.first();
      set(lane, Long.MAX_VALUE);
      due.accept(lane);
    }
  }
}
