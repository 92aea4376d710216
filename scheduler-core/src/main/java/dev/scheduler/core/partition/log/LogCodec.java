package dev.scheduler.core.partition.log;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The stored form of commits and snapshots. Both hold resulting state, never a difference, so
 * replay needs nothing from the tables (rule 2).
 */
final class LogCodec {
  private static final int VERSION = 1;

  private LogCodec() {}

  /** Takes what changed since the last commit. */
  static Bytes commit(PartitionState state, long stamp) {
    Unsaved unsaved = state.memory().unsaved();
    ByteWriter out = new ByteWriter((int) unsaved.uncommittedBytes() + 256);
    out.tag(VERSION)
        .number(stamp)
        .number(state.clock().lastSerial())
        .flag(state.intake().changed());
    if (state.intake().changed()) {
      state.intake().write(out);
      state.intake().committed();
    }
    Unsaved.Changes changes = unsaved.takeUncommitted();
    out.number(changes.lanes().size());
    changes.lanes().forEach((key, lane) -> lane.write(key.write(out)));
    out.number(changes.tasks().size());
    changes.tasks().forEach(changed -> write(out, changed.task(), changed.specKnown()));
    return out.toBytes();
  }

  /** All that is not in the tables. */
  static Bytes snapshot(PartitionState state, List<Task> carried) {
    ByteWriter out = new ByteWriter(1024).tag(VERSION).number(state.clock().lastSerial());
    state.intake().write(out);
    // A line must be in memory whenever a task behind its head is.
    Stream<Lane> lines =
        carried.stream()
            .filter(task -> task.placement() == Task.Placement.BEHIND && task.pending())
            .map(task -> requireNonNull(state.memory().lane(LaneKey.Line.of(task.key()))))
            .distinct();
    List<Lane> lanes =
        Stream.concat(state.memory().lanes().stream().filter(lane -> lane.count() > 0), lines)
            .toList();
    out.number(lanes.size());
    lanes.forEach(lane -> lane.state().write(lane.key().write(out)));
    Collection<RunningAttempt> running = state.memory().running().all();
    out.number(running.size());
    running.forEach(attempt -> attempt.write(out));
    state.finished().writeDirectory(out);
    out.number(carried.size());
    carried.forEach(task -> write(out, task, /* specKnown= */ false));
    return out.toBytes();
  }

  private static void write(ByteWriter out, Task task, boolean specKnown) {
    task.key().write(out).flag(!specKnown);
    if (!specKnown) {
      TaskCodec.writeSpec(out, task.spec());
    }
    TaskCodec.writeProgress(out, task);
  }

  /** Rebuilds a partition from a snapshot and the commits after it. */
  static final class Replay {
    private final PartitionState state;
    private final Map<LaneKey, LaneState> lanes = new LinkedHashMap<>();
    private final Map<TaskKey, Task> tasks = new LinkedHashMap<>();
    long stamp;
    long snapshotSerial;
    long logBytes;

    Replay(PartitionState state) {
      this.state = state;
    }

    void snapshot(Bytes bytes, long snapshotStamp) {
      ByteReader in = new ByteReader(bytes).version(VERSION);
      stamp = snapshotStamp;
      snapshotSerial = in.number();
      state.clock().resumeAfter(snapshotSerial);
      state.intake().read(in);
      readLanes(in);
      for (int left = in.smallNumber(); left > 0; left--) {
        state.memory().running().put(RunningAttempt.read(state.partition(), in));
      }
      state.finished().readDirectory(in);
      readTasks(in);
    }

    void commit(Bytes bytes) {
      ByteReader in = new ByteReader(bytes).version(VERSION);
      logBytes += bytes.length();
      stamp = in.number();
      state.clock().resumeAfter(in.number());
      if (in.flag()) {
        state.intake().read(in);
      }
      readLanes(in);
      readTasks(in);
    }

    private void readTasks(ByteReader in) {
      for (int left = in.smallNumber(); left > 0; left--) {
        TaskKey key = TaskKey.read(in);
        TaskSpec spec =
            in.flag()
                ? TaskCodec.readSpec(in)
                : requireNonNull(tasks.get(key), "the log lacks a task's spec").spec();
        tasks.put(key, TaskCodec.readProgress(in, key, spec));
      }
    }

    void finish() {
      state.memory().restore(lanes, tasks.values());
    }

    private void readLanes(ByteReader in) {
      for (int left = in.smallNumber(); left > 0; left--) {
        lanes.put(LaneKey.read(in), LaneState.read(in));
      }
    }
  }
}
