package dev.scheduler.core.model.record;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.scheduler.core.bytes.Bytes;
import dev.scheduler.core.model.task.Task;
import dev.scheduler.core.model.task.TaskKey;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The JSON that the service itself writes for flows. Values go into it as they were written. */
public final class FlowJson {
  public static final Bytes BY_TIME = Bytes.utf8("{\"by\":\"time\"}");

  private FlowJson() {}

  public static Bytes byTasks(int succeeded, int failed) {
    return Bytes.utf8(
        "{\"by\":\"tasks\",\"succeeded\":" + succeeded + ",\"failed\":" + failed + "}");
  }

  public static Bytes bySignal(String name, Bytes payload) {
    return Bytes.utf8(
        "{\"by\":\"signal\",\"signal\":" + quote(name) + ",\"payload\":" + payload.text() + "}");
  }

  /**
   * The event for a task's end.
   *
   * @param whole false to leave the result and the error out, and say so
   */
  public static Bytes outcome(String event, Task task, boolean whole) {
    TaskKey key = task.key();
    return Bytes.utf8(
        "{\"event\":%s,\"id\":%s,\"tenant\":%s,\"orderingKey\":%s,\"type\":%s,\"pool\":%s,\"state\":%s,\"result\":%s,\"error\":%s,\"attempts\":%s,\"at\":%s%s}"
            .formatted(
                quote(event),
                quote(key.id()),
                quote(key.tenant()),
                quote(key.ordered() ? key.orderingKey() : null),
                quote(task.spec().type()),
                quote(task.spec().pool()),
                quote(task.state().name().toLowerCase(Locale.ROOT)),
                whole && task.result() != null ? task.result().text() : "null",
                quote(whole ? task.error() : null),
                task.attempts(),
                quote(Times.format(task.endedAtMs())),
                whole ? "" : ",\"cut\":true"));
  }

  private static String quote(@Nullable String text) {
    return text == null
        ? "null"
        : '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
