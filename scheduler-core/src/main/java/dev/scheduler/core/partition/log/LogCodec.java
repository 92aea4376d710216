package dev.scheduler.core.partition.log;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.port.store.Writes;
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

  private LogCodec() {}

  /** Takes what changed since the last commit. */
  static Bytes commit(PartitionState state, long stamp) {
    Unsaved unsaved = state.memory().unsaved();
    ByteWriter out = new ByteWriter((int) unsaved.uncommittedBytes() + 256);
    int version = state.format().version();
    out.tag(version)
        .number(stamp)
        .number(state.clock().lastSerial())
        .flag(state.intake().changed());
    if (state.intake().changed()) {
      state.intake().write(out, version);
      state.intake().committed();
    }
    Unsaved.Changes changes = unsaved.takeUncommitted();
    out.number(changes.lanes().size());
    changes.lanes().forEach((key, lane) -> lane.write(key.write(out)));
    out.number(changes.tasks().size());
    changes.tasks().forEach(changed -> write(out, changed, version));
    if (version >= 2) {
      state.fingerprints().writeChanges(out);
    }
    return out.toBytes();
  }

  /** All that is not in the tables. */
  static Bytes snapshot(PartitionState state, Unsaved.Cut cut) {
    int version = state.format().version();
    ByteWriter out = new ByteWriter(1024).tag(version).number(state.clock().lastSerial());
    state.intake().write(out, version);
    // A line must be in memory whenever a task behind its head is.
    Stream<Lane> lines =
        cut.carried.stream()
            .map(Unsaved.ChangedTask::task)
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
    out.number(cut.carried.size());
    cut.carried.forEach(changed -> write(out, changed, version));
    if (version >= 2) {
      state.fingerprints().writeNewest(out);
      cut.deletes.writeDeletes(out);
      out.number(state.finished().byDue.afterSerial());
    }
    return out.toBytes();
  }

  private static void write(ByteWriter out, Unsaved.ChangedTask changed, int version) {
    Task task = changed.task();
    task.key().write(out).flag(!changed.specKnown());
    if (!changed.specKnown()) {
      TaskCodec.writeSpec(out, task.spec());
      if (version >= 2) {
        out.flag(changed.stored().large()).number(changed.stored().entries().size());
        changed.stored().entries().forEach(entry -> entry.write(out));
      }
    }
    TaskCodec.writeProgress(out, task);
  }

  /** Rebuilds a partition from a snapshot and the commits after it. */
  static final class Replay {
    private final PartitionState state;
    private final Map<LaneKey, LaneState> lanes = new LinkedHashMap<>();
    private final Map<TaskKey, Unsaved.ChangedTask> tasks = new LinkedHashMap<>();
    long stamp;
    long snapshotSerial;
    long logBytes;

    /** The deletes that were to follow the snapshot, and may not have been made. */
    Writes deletes = new Writes();

    Replay(PartitionState state) {
      this.state = state;
    }

    void snapshot(Bytes bytes, long snapshotStamp) {
      ByteReader in = new ByteReader(bytes);
      int version = version(in);
      stamp = snapshotStamp;
      snapshotSerial = in.number();
      state.clock().resumeAfter(snapshotSerial);
      state.intake().read(in, version);
      readLanes(in);
      for (int left = in.smallNumber(); left > 0; left--) {
        state.memory().running().put(RunningAttempt.read(state.partition(), in));
      }
      state.finished().readDirectory(in);
      readTasks(in, version);
      if (version >= 2) {
        state.fingerprints().read(in);
        deletes = Writes.readDeletes(state.partition(), in);
        state.finished().byDue.coversAfter(in.number());
      }
    }

    void commit(Bytes bytes) {
      ByteReader in = new ByteReader(bytes);
      int version = version(in);
      logBytes += bytes.length();
      stamp = in.number();
      state.clock().resumeAfter(in.number());
      if (in.flag()) {
        state.intake().read(in, version);
      }
      readLanes(in);
      readTasks(in, version);
      if (version >= 2) {
        state.fingerprints().read(in);
      }
    }

    /**
     * Reads a format version and raises the gate to it. This owner may write any version that an
     * earlier owner has written.
     */
    private int version(ByteReader in) {
      int version = in.versionUpTo(FormatGate.NEWEST);
      state.format().raiseTo(version);
      return version;
    }

    private void readTasks(ByteReader in, int version) {
      for (int left = in.smallNumber(); left > 0; left--) {
        TaskKey key = TaskKey.read(in);
        Unsaved.ChangedTask earlier = tasks.get(key);
        Unsaved.Stored stored = earlier == null ? Unsaved.Stored.NOTHING : earlier.stored();
        TaskSpec spec;
        if (in.flag()) {
          spec = TaskCodec.readSpec(in);
          stored = version >= 2 ? stored.and(readStored(in)) : stored;
        } else {
          spec = requireNonNull(earlier, "the log lacks a task's spec").task().spec();
        }
        tasks.put(
            key,
            new Unsaved.ChangedTask(
                TaskCodec.readProgress(in, key, spec), /* specKnown= */ false, stored));
      }
    }

    private static Unsaved.Stored readStored(ByteReader in) {
      boolean large = in.flag();
      return new Unsaved.Stored(
          Stream.generate(() -> Entry.read(in)).limit(in.smallNumber()).toList(), large);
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
