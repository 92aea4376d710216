package dev.scheduler.core.model.task;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import java.util.List;

/**
 * The wait that made a task.
 *
 * @param above the parent's own ancestors, the topmost first
 * @param dropped whether that wait has said that it is over
 */
public record Parent(Watch watch, List<TaskKey> above, boolean dropped) {
  public static Parent read(ByteReader in) {
    return new Parent(Watch.read(in), in.list(TaskKey::read), in.flag());
  }

  public ByteWriter write(ByteWriter out) {
    return watch.write(out).list(above, TaskKey::write).flag(dropped);
  }

  public TaskKey key() {
    return watch.waiter();
  }
}
