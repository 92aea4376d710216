package dev.scheduler.core.partition.log;

import static java.util.Objects.requireNonNull;

import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.bytes.FormatGate;
import dev.scheduler.core.model.task.RunningAttempt;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskCodec;
import dev.scheduler.core.partition.memory.Lane;
import dev.scheduler.core.partition.memory.Memory;
import dev.scheduler.core.partition.memory.Unsaved;
import dev.scheduler.core.partition.tables.LaneKey;
import dev.scheduler.core.partition.tables.LaneState;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of commits and snapshots. Both hold resulting state, never a difference, so
 * replay needs nothing from the tables (rule 2).
 */
final class LogCodec {

  // The bits of the byte that follows a task's key. Format 1 has only the first.
  static final int WITH_SPEC = 1;
  static final int COPIED = 2;

  private LogCodec() {}

  /** Takes what changed since the last commit. */
  static Bytes commit(PartitionState state, long stamp, @Nullable Bytes inheritance) {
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
      state.memory().copied().writeChanges(out);
      out.flag(state.territory().changed());
      if (state.territory().changed()) {
        state.territory().write(out);
        state.territory().committed();
        out.optionalBytes(inheritance);
      }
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
      state.finished().census.write(out);
      state.memory().copied().writeAll(out);
      state.territory().write(out);
    }
    return out.toBytes();
  }

  /**
   * The heir's half of all that is not in the tables.
   *
   * @param stamp no write to the heir's tables has a higher one
   * @param cutSerial the tasks that ended after it are not yet in any page of finished ones
   */
  static Bytes bequest(PartitionState state, long stamp, long cutSerial) {
    Memory memory = state.memory();
    ByteWriter out = new ByteWriter(1024).tag(FormatGate.NEWEST).number(stamp).number(cutSerial);
    out.number(state.clock().lastSerial()).number(state.intake().lastImmediateMs());
    Map<LaneKey, LaneState> lanes = new LinkedHashMap<>();
    memory
        .lanes()
        .forEach(
            lane -> lanes.put(lane.key(), memory.copied().heirsPart(lane.key(), lane.state())));
    lanes.values().removeIf(LaneState::empty);
    memory.linesOfHeir().forEach(line -> lanes.put(line.key(), line.state()));
    out.number(lanes.size());
    lanes.forEach((key, lane) -> lane.write(key.write(out)));
    out.list(
        memory.running().all().stream()
            .filter(attempt -> state.territory().bequeaths(attempt.token().key()))
            .toList(),
        RunningAttempt::write);
    out.list(memory.unsavedOfHeir(), (changed, to) -> write(to, changed, FormatGate.NEWEST));
    state.finished().census.write(out);
    return out.toBytes();
  }

  private static void write(ByteWriter out, Unsaved.ChangedTask changed, int version) {
    Task task = changed.task();
    task.key()
        .write(out)
        .tag((changed.specKnown() ? 0 : WITH_SPEC) | (changed.copied() ? COPIED : 0));
    if (!changed.specKnown()) {
      TaskCodec.writeSpec(out, task.spec());
      if (version >= 2) {
        out.flag(changed.stored().large()).number(changed.stored().entries().size());
        changed.stored().entries().forEach(entry -> entry.write(out));
      }
    }
    TaskCodec.writeProgress(out, task);
  }
}
