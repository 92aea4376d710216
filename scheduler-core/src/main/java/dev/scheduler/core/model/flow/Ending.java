package dev.scheduler.core.model.flow;

import dev.scheduler.core.bytes.ByteReader;
import dev.scheduler.core.bytes.ByteWriter;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.State;
import dev.scheduler.core.model.task.Task;
import org.jspecify.annotations.Nullable;

/** How a task ended, as those who wait for it hear. */
public record Ending(State state, @Nullable Bytes result, @Nullable String error) {
  /** Stands in for the end of a child that is known to have been made, and is not there. */
  public static final Ending LOST =
      new Ending(
          State.DEAD,
          null,
          "the task is no longer stored, and its end was not heard; was the database restored?");

  public static Ending of(Task task) {
    return new Ending(task.state(), task.result(), task.error());
  }

  public static Ending read(ByteReader in) {
    return new Ending(in.oneOf(State.BY_CODE), in.optionalBytes(), in.optionalText());
  }

  public ByteWriter write(ByteWriter out) {
    return out.tag(state.code).optionalBytes(result).optionalText(error);
  }

  public boolean succeeded() {
    return state == State.SUCCEEDED;
  }
}
