package dev.scheduler.core.partition.tables;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.model.task.Notes;
import dev.scheduler.core.model.task.Position;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.Wait;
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
    if (task == null || !task.open() || task.state() == State.RUNNING) {
      return List.of();
    }
    if (task.key().hidden()) {
      LaneKey lane = laneOfHidden(task);
      return lane == null
          ? List.of()
          : List.of(new Entry(lane, new Position(task.dueAtMs(), task.serial())));
    }
    List<Entry> entries = new ArrayList<>(3);
    if (task.state() == State.SUSPENDED) {
      entries.add(new Entry(new LaneKey.Parked(task.queue(), true), Position.byRunAt(task)));
      Wait wait = task.waiting();
      if (wait != null && wait.gathers()) {
        entries.add(
            new Entry(new LaneKey.Gatherers(), new Position(wait.sinceMs(), task.serial())));
      }
    } else if (task.placement() == Task.Placement.BEHIND) {
      entries.add(new Entry(LaneKey.Line.of(task.key()), Position.byRunAt(task)));
      entries.add(new Entry(new LaneKey.Behind(task.queue()), Position.byRunAt(task)));
    } else {
      entries.add(
          new Entry(new LaneKey.Due(task.queue()), new Position(task.dueAtMs(), task.serial())));
    }
    if (task.state() == State.RETRYING) {
      entries.add(new Entry(new LaneKey.Retrying(task.queue()), Position.byRunAt(task)));
    } else if (task.state() == State.RESUMED) {
      entries.add(new Entry(new LaneKey.Parked(task.queue(), false), Position.byRunAt(task)));
    }
    if (task.lapsesAfterMs() != Long.MAX_VALUE) {
      entries.add(
          new Entry(new LaneKey.Expiry(), new Position(task.lapsesAfterMs(), task.serial())));
    }
    return entries;
  }

  private static @Nullable LaneKey laneOfHidden(Task task) {
    if (task.key().timer()) {
      return new LaneKey.Timers();
    } else if (Notes.isLetter(task.key())) {
      return new LaneKey.Tray(Notes.tray(task));
    }
    return Notes.isWatcher(task.key()) ? new LaneKey.Watchers(Notes.watched(task)) : null;
  }
}
