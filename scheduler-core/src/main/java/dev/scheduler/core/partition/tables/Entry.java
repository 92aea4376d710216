package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A task's place in one lane. Entries follow from a task's state alone, so none is logged. */
public record Entry(LaneKey lane, Position position) {
  public static Entry read(ByteReader in) {
    return new Entry(LaneKey.read(in), Position.read(in));
  }

  public void write(ByteWriter out) {
    position.write(lane.write(out));
  }

  public static List<Entry> of(@Nullable Task task) {
    if (task == null || !task.pending()) {
      return List.of();
    }
    if (task.key().timer()) {
      return List.of(new Entry(new LaneKey.Timers(), new Position(task.dueAtMs(), task.serial())));
    }
    List<Entry> entries = new ArrayList<>(3);
    if (task.placement() == Task.Placement.BEHIND) {
      entries.add(new Entry(LaneKey.Line.of(task.key()), Position.byRunAt(task)));
      entries.add(new Entry(new LaneKey.Behind(task.queue()), Position.byRunAt(task)));
    } else {
      entries.add(
          new Entry(new LaneKey.Due(task.queue()), new Position(task.dueAtMs(), task.serial())));
    }
    if (task.state() == State.RETRYING) {
      entries.add(new Entry(new LaneKey.Retrying(task.queue()), Position.byRunAt(task)));
    }
    if (task.spec().expireAfterMs() != null) {
      entries.add(
          new Entry(new LaneKey.Expiry(), new Position(task.spec().expiresAtMs(), task.serial())));
    }
    return entries;
  }
}
