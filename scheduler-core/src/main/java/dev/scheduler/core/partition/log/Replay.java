package dev.scheduler.core.partition.log;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.model.task.TaskKey;
import dev.scheduler.core.model.task.TaskSpec;
import dev.scheduler.core.partition.memory.CopiedCounts;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.partition.tables.Entry;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import dev.scheduler.core.partition.tables.TaskTables;
import dev.scheduler.core.partition.tables.Territory;
import dev.scheduler.core.port.store.Writes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Rebuilds a partition from a snapshot and the commits after it. */
final class Replay {
  private final PartitionState state;
  private final Map<LaneKey, LaneState> lanes = new LinkedHashMap<>();
  private final Map<TaskKey, Unsaved.ChangedTask> tasks = new LinkedHashMap<>();
  long stamp;
  long snapshotSerial;
  long logBytes;

  /** An heir's stamps must be above those with which its parent wrote its tables. */
  private long stampFloor;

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
    readRunning(in);
    state.finished().readDirectory(in);
    readTasks(in, version);
    if (version >= 2) {
      state.fingerprints().read(in);
      deletes = Writes.readDeletes(in);
      state.finished().byDue.coversAfter(in.number());
      state.finished().census.read(in);
      state.memory().copied().read(in);
      state.territory().read(in);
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
      state.memory().copied().read(in);
      if (in.flag()) {
        readTerritory(in);
      }
    }
  }

  private void readTerritory(ByteReader in) {
    int before = state.territory().count();
    state.territory().read(in);
    Bytes inheritance = in.optionalBytes();
    if (inheritance != null) {
      inherit(new ByteReader(inheritance));
    } else if (state.territory().count() > before) {
      split();
    }
  }

  /** Takes on what {@link LogCodec#bequest} wrote. */
  private void inherit(ByteReader in) {
    int version = version(in);
    stampFloor = in.number();
    snapshotSerial = in.number();
    state.clock().resumeAfter(in.number());
    state.intake().tookImmediate(in.number());
    readLanes(in);
    readRunning(in);
    readTasks(in, version);
    state.finished().census.read(in);
    state.finished().census.halve();
    tasks.replaceAll((key, changed) -> uncopied(changed.task(), changed.stored()));
  }

  /**
   * Lets go of the heir's half. Its unsaved tasks and lines become empty ones, so that the next
   * checkpoint deletes what the tables have of them.
   */
  private void split() {
    Territory territory = state.territory();
    CopiedCounts copied = state.memory().copied();
    lanes.replaceAll(
        (key, lane) ->
            key instanceof LaneKey.Line line && !territory.has(line)
                ? LaneState.EMPTY
                : copied.parentsPart(key, lane));
    copied.clear();
    state.finished().census.halve();
    List.copyOf(state.memory().running().all()).stream()
        .map(attempt -> attempt.token().key())
        .filter(key -> !territory.has(key))
        .forEach(state.memory().running()::remove);
    tasks.replaceAll(
        (key, changed) -> {
          Task task = changed.task();
          if (territory.has(key)) {
            return uncopied(task, changed.stored());
          } else if (key.ordered()) {
            lanes.put(LaneKey.Line.of(key), LaneState.EMPTY);
          }
          return uncopied(
              Task.absent(key, task.serial(), null),
              changed.stored().and(new Unsaved.Stored(Entry.of(task), TaskTables.isLarge(task))));
        });
  }

  private static Unsaved.ChangedTask uncopied(Task task, Unsaved.Stored stored) {
    return new Unsaved.ChangedTask(task, /* specKnown= */ false, stored, /* copied= */ false);
  }

  private void readRunning(ByteReader in) {
    in.list(from -> RunningAttempt.read(state.territory().root(), from))
        .forEach(state.memory().running()::put);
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
      int bits = in.tag();
      TaskSpec spec;
      if ((bits & LogCodec.WITH_SPEC) != 0) {
        spec = TaskCodec.readSpec(in);
        stored = version >= 2 ? stored.and(readStored(in)) : stored;
      } else {
        spec = requireNonNull(earlier, "the log lacks a task's spec").task().spec();
      }
      tasks.put(
          key,
          new Unsaved.ChangedTask(
              TaskCodec.readProgress(in, key, spec),
              /* specKnown= */ false,
              stored,
              (bits & LogCodec.COPIED) != 0));
    }
  }

  private static Unsaved.Stored readStored(ByteReader in) {
    boolean large = in.flag();
    return new Unsaved.Stored(
        Stream.generate(() -> Entry.read(in)).limit(in.smallNumber()).toList(), large);
  }

  void finish() {
    stamp = Math.max(stamp, stampFloor);
    state.memory().restore(lanes, tasks.values());
  }

  private void readLanes(ByteReader in) {
    for (int left = in.smallNumber(); left > 0; left--) {
      lanes.put(LaneKey.read(in), LaneState.read(in));
    }
  }
}
