package dev.scheduler.core.partition;

import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.LaneAlarms;
import dev.scheduler.core.partition.tables.LaneKey;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Offers each queue's tasks as they fall due, and loads them shortly before. */
final class Queues {
  static final long LOAD_AHEAD_MS = 2_000;

  /**
   * How long a new owner may read Kafka before it starts tasks, in case their cancels wait there.
   */
  private static final long LONGEST_HOLD_MS = 10_000;

  private final PartitionContext context;
  private final LaneAlarms alarms = new LaneAlarms();
  private final Set<Lane> toLoad = new LinkedHashSet<>();
  private final long holdUntilSteadyMs;
  private boolean held = true;
  private long reviewedAtMs;

  Queues(PartitionContext context) {
    this.context = context;
    holdUntilSteadyMs = context.steadyMs() + LONGEST_HOLD_MS;
  }

  boolean held() {
    return held;
  }

  void release() {
    if (held) {
      held = false;
      context.memory().lanes().forEach(context.memory()::review);
    }
  }

  long ready(Lane lane) {
    return held ? 0 : lane.due(context.nowMs());
  }

  long nextMs() {
    return held
        ? Math.min(alarms.nextMs(), context.nowMs() + holdUntilSteadyMs - context.steadyMs())
        : alarms.nextMs();
  }

  /** Looks at the lanes that changed or whose time has come. */
  void review(PoolLinks links) {
    long nowMs = context.nowMs();
    if (context.steadyMs() >= holdUntilSteadyMs) {
      release();
    }
    if (nowMs < reviewedAtMs) {
      // The clock stepped back, so tasks that were due, and had no alarm, may be ahead again.
      context.memory().lanes().forEach(context.memory()::review);
    }
    reviewedAtMs = nowMs;
    alarms.ring(nowMs, context.memory()::review);
    for (Lane lane : context.memory().takeUnreviewed()) {
      links.offer(((LaneKey.Due) lane.key()).queue());
      long loadAtMs =
          lane.gap().equals(Position.END) ? Long.MAX_VALUE : lane.gap().atMs() - LOAD_AHEAD_MS;
      alarms.set(
          lane,
          loadAtMs > nowMs ? Math.min(loadAtMs, lane.nextDueMs(nowMs)) : lane.nextDueMs(nowMs));
      // A backlog that no worker takes stays on disk.
      if (loadAtMs <= nowMs && (lane.floor().atMs() > nowMs || context.memory().hot(lane))) {
        toLoad.add(lane);
      }
    }
  }

  void prefetch() {
    for (Iterator<Lane> lanes = toLoad.iterator();
        lanes.hasNext() && context.loader().hasRoom();
        lanes.remove()) {
      context.loader().prefetch(lanes.next());
    }
  }
}
